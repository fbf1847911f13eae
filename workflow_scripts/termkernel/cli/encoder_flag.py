"""What `--encoder` means for the method of a command."""

from typing import Any

from termkernel.config.automatic import MOST_ACCURATE_METHOD
from termkernel.config.schema import Settings
from termkernel.errors import TermKernelError
from termkernel.methods.definitions import define_method


def method_for(name: str | None, flags: dict[str, Any], settings: Settings) -> str | None:
    """The flag alone asks for AUTO-MAX, and a method that would ignore it is refused."""
    if "encoder" not in flags:
        return name
    name = name or MOST_ACCURATE_METHOD
    used = {encoder["model"] for encoder in define_method(name, settings).encoders}
    if not used.issuperset(settings.encoder.models):
        raise TermKernelError(
            f"{name} has no view that would use --encoder. Leave out --method, or choose "
            f"{MOST_ACCURATE_METHOD}."
        )
    return name
