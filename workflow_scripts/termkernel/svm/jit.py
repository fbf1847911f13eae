"""Inner loops as machine code, which is kept in the user's cache.

Numba compiles a loop on its first use. After that the code is loaded without Numba, whose start
would take longer than most jobs. A loop takes numbers, contiguous arrays and tuples of them. It
allocates nothing, checks no bounds, and returns a whole number or nothing.
"""

import ctypes
import hashlib
import struct
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.storage.atomic import atomic_path
from termkernel.storage.cache import cache_folder

ENTRY = "entry"
Native = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)  # a call releases the GIL
_LOADING = threading.Lock()
_ENGINES: list[Any] = []  # they own the loaded code


class Loop:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self._by_types = function, dict[tuple[Any, ...], Any]()

    def __call__(self, *arguments: Any) -> Any:
        types: list[Any] = []
        packed = _packed(arguments, types)
        if (key := tuple(types)) not in self._by_types:
            with _LOADING:
                self._by_types[key] = self._by_types.get(key) or self._load(arguments, key)
        return self._by_types[key](packed)

    def _load(self, arguments: tuple[Any, ...], types: tuple[Any, ...]) -> Any:
        from llvmlite import binding

        sources = (
            Path(self.function.__code__.co_filename),
            Path(__file__),
            Path(__file__).with_name("compiler.py"),
        )
        known = [self.function.__name__, types, _processor(), binding.llvm_version_info]
        name = hashlib.sha256(b"".join([repr(known).encode(), *map(Path.read_bytes, sources)]))
        file = cache_folder() / "loops" / name.hexdigest()[:32]
        code = _cached(file) or self._compiled(arguments, file)
        _ENGINES.append(
            engine := binding.create_mcjit_compiler(binding.parse_assembly(""), _target())
        )
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        return Native(engine.get_function_address(ENTRY))

    def _compiled(self, arguments: tuple[Any, ...], file: Path) -> bytes:
        """Jobs that start together wait for one of them. A faulty cache only costs time."""
        from filelock import FileLock

        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):
                held.enter_context(FileLock(f"{file}.lock", timeout=60, fallback_to_soft=False))
            if code := _cached(file):
                return code
            from termkernel.svm.compiler import machine_code

            code = machine_code(self, arguments, _target())
            with suppress(OSError), atomic_path(file) as scratch:
                scratch.write_bytes(hashlib.sha256(code).digest() + code)
            return code


def _cached(file: Path) -> bytes | None:
    with suppress(OSError):
        content = file.read_bytes()
        return content[32:] if hashlib.sha256(content[32:]).digest() == content[:32] else None
    return None


def compiled(function: Callable[..., Any]) -> Any:
    return Loop(function)


class Packed:
    """An argument that many calls share."""

    def __init__(self, value: Any) -> None:
        self.value, self.types = value, list[Any]()
        self.words = _packed((value,), self.types)


def _packed(values: tuple[Any, ...], types: list[Any]) -> bytes:
    """The arguments as Numba lays them out in memory, in words of eight bytes."""
    parts = []
    for value in values:
        if isinstance(value, Packed):
            parts.append(value.words)
            types += value.types
        elif isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise ValueError("A loop takes only contiguous arrays.")
            words = (
                0,
                0,
                value.size,
                value.itemsize,
                value.ctypes.data,
                *value.shape,
                *value.strides,
            )
            parts.append(struct.pack(f"{len(words)}q", *words))
            types += (value.dtype.str, value.ndim)
        elif isinstance(value, tuple):
            parts.append(_packed(value, types))
        else:
            types.append(kind := "d" if isinstance(value, float) else "q")
            parts.append(struct.pack(kind, value))
    return b"".join(parts)


@cache
def _processor() -> tuple[str, str]:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # some systems do not tell
        features = binding.get_host_cpu_features().flatten()
    return binding.get_host_cpu_name(), features


def _target() -> Any:
    from llvmlite import binding

    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, codemodel="jitdefault", jit=True)
