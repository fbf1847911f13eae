"""An encoder's own tokeniser, from its tokenizer.json."""

import json
from collections.abc import Callable
from typing import Any

from termkernel.errors import TermKernelError

Tokenise = Callable[[str], list[int]]  # with the marks of a text's start and end


def load_tokeniser(content: bytes, max_tokens: int) -> Tokenise:
    from tokenizers import Tokenizer

    cut = {"max_length": max_tokens, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
    try:
        unpadded = json.loads(content) | {"padding": None, "truncation": cut}
        loaded: Any = Tokenizer.from_str(json.dumps(unpadded))
        # From version 1 on, `tokenizers` encodes only after compiling.
        loaded = loaded.compile() if hasattr(loaded, "compile") else loaded
    except Exception as error:
        raise TermKernelError(f"The encoder's tokeniser cannot be loaded: {error}") from None
    return lambda text: list(loaded.encode(text).ids)
