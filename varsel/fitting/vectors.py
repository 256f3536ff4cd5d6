"""A vector of LANES doubles for kernels, with arithmetic operators and a few functions.

The bitwise operators treat the same vector as LANES words of 64 bits.

Spelling the vectors out, instead of hoping that loops vectorise under `fastmath`, fixes the order of every
sum. Equal inputs therefore give equal bits, wherever they stand in a batch.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from varsel.model.arrays import Floats

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 8 if "+avx512f" in _FEATURES else 4

Vector: TypeAlias = Any

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Vector{LANES}")


_vector = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line; a vector that straddles two lines loads at half speed."""
    size = math.prod(shape)
    spare = np.zeros(size + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)


def padded(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _vector:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`; plain numbers are copied to every lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, value, kind) for value, kind in pairs))

    return lower


def _unary(emit: Callable[..., Any], returns: Any = _vector) -> Any:
    return intrinsic(lambda _, a: (returns(a), _lowering(emit)))


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a, b: (_vector(a, b), _lowering(emit)))


def _llvm(builder: Any, name: str, returns: Any, *values: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, values, **flags)


def _reduction(name: str, neutral: float) -> Any:
    def emit(builder: Any, a: Any) -> Any:
        start = ir.DoubleType()(neutral)
        return _llvm(builder, f"vector.reduce.{name}", ir.DoubleType(), start, a, fastmath=("reassoc",))

    return _unary(emit, types.float64)


def _low_bits_to_exponent(builder: Any, a: Any) -> Any:
    return builder.bitcast(builder.shl(builder.bitcast(a, _INTEGERS), _INTEGERS([52] * LANES)), _DOUBLES)


def _count_bits(builder: Any, a: Any) -> Any:
    kind = ir.FunctionType(_INTEGERS, [_INTEGERS])
    count = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i64")
    return builder.sitofp(builder.call(count, [builder.bitcast(a, _INTEGERS)]), _DOUBLES)


count_bits = _unary(_count_bits)
splat = _unary(lambda builder, a: a)
magnitude = _unary(lambda builder, a: _llvm(builder, "fabs", _DOUBLES, a))
root = _unary(lambda builder, a: _llvm(builder, "sqrt", _DOUBLES, a))
low_bits_to_exponent = _unary(_low_bits_to_exponent)
smaller = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
total = _reduction("fadd", -0.0)
product = _reduction("fmul", 1.0)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""
    return _vector(a, b, c), _lowering(lambda builder, *abc: _llvm(builder, "fmuladd", _DOUBLES, *abc))


@intrinsic
def if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, `otherwise` in the rest."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _vector(a, b, then, otherwise), _lowering(emit)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Where the vector at `array[index]` starts. An index that is one short means the whole last axis."""
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    else:
        parts = [(values[1], index_type)]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    array = context.make_array(array_type)(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _DOUBLES.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8, typ=_DOUBLES)

    return _vector(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=8)
        return context.get_dummy_value()

    return types.none(array, index, _vector), lower


def _define_operator(symbol: Any, instruction: str, lanes: Any = _DOUBLES) -> None:
    def emit(builder: Any, *operands: Any) -> Any:
        result = getattr(builder, instruction)(*(builder.bitcast(operand, lanes) for operand in operands))
        return builder.bitcast(result, _DOUBLES)

    operation = _binary(emit)

    @overload(symbol, jit_options={"_nrt": False, "forceinline": True})
    def resolve(a, b):  # type: ignore[no-untyped-def]  # numba wants the two signatures equal
        return (lambda a, b: operation(a, b)) if _vector in (a, b) else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
_define_operator(operator.and_, "and_", _INTEGERS)
_define_operator(operator.or_, "or_", _INTEGERS)
_define_operator(operator.xor, "xor", _INTEGERS)
