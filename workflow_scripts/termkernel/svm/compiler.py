"""From a loop to an object file that needs neither Numba nor Python."""

import types as python_types
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic, models, register_model

from termkernel.svm.jit import ENTRY, Loop, Packed
from termkernel.svm.loops import LANES

# Fused multiply-add is the only liberty taken with arithmetic. Sums keep their order, so a
# document's result does not depend on which others are computed with it.
OPTIONS: dict[str, Any] = {
    "fastmath": {"contract"},
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": True,  # a call would copy every array's description
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_NAMESPACES: dict[str, dict[str, Any]] = {}


def machine_code(loop: Loop, arguments: tuple[Any, ...], target: Any) -> bytes:
    """The entry takes the address of arguments of these types, as `jit` packs them."""
    inner, given = _namespace(loop)[loop.function.__name__], _type_of(arguments)
    inner.compile(given.types)
    compiled = inner.overloads[given.types]
    context, signature = compiled.target_context, compiled.signature

    # Numba's own entries would report errors to Python, and these loops raise none.
    module = ir.Module()
    pointer = context.get_value_type(given).as_pointer()
    entry = ir.Function(module, ir.FunctionType(ir.IntType(64), [pointer]), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    packed = builder.load(entry.args[0])
    values = [builder.extract_value(packed, place) for place in range(len(given))]
    callee = context.declare_function(module, compiled.fndesc)
    _, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, values
    )
    nothing = signature.return_type == types.none
    builder.ret(
        ir.IntType(64)(0)
        if nothing
        else context.cast(builder, result, signature.return_type, types.int64)
    )

    whole = binding.parse_assembly(compiled.library.get_llvm_str())
    whole.link_in(binding.parse_assembly(str(module)))
    return target.emit_object(whole)


def _namespace(loop: Loop) -> dict[str, Any]:
    """The loop's module once more, with Numba's functions in place of the loops."""
    if (module := loop.function.__module__) not in _NAMESPACES:
        names = _NAMESPACES[module] = dict(loop.function.__globals__)
        for name, item in list(names.items()):
            if isinstance(item, Loop):
                again = python_types.FunctionType(item.function.__code__, names)
                names[name] = VECTOR_OPERATIONS.get(name) or numba.njit(**OPTIONS)(again)
    return _NAMESPACES[module]


def _type_of(value: Any) -> Any:
    if isinstance(value, Packed):
        return _type_of(value.value)
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        members = list(map(_type_of, value))
        named = hasattr(value, "_fields")
        return types.BaseTuple.from_types(members, type(value)) if named else types.Tuple(members)
    return types.float64 if isinstance(value, float) else types.int64


# Numba keeps no array in registers, which a quick matrix product needs.
class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _address(context: Any, builder: Any, line: Any, value: Any) -> Any:
    data = context.make_array(line)(context, builder, value).data
    return builder.bitcast(data, context.get_value_type(Vector(line.dtype)).as_pointer())


@intrinsic
def _load(typing: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, line, values[0]), align=4)

    return Vector(line.dtype)(line), emit


@intrinsic
def _store(typing: Any, line: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[1], _address(context, builder, line, values[0]), align=4)
        return context.get_dummy_value()

    return types.none(line, vector), emit


@intrinsic
def _add_scaled(typing: Any, total: Any, factor: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(values[0], values[1], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        product = builder.fmul(spread, values[2], flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract"])

    return total(total, total.dtype, vector), emit


VECTOR_OPERATIONS = {"_load": _load, "_store": _store, "_add_scaled": _add_scaled}
