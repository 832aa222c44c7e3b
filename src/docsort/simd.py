"""Processor instructions for kernels. This is the only file that uses LLVM or Numba's internals.

A vector is eight float32s as one value, which LLVM maps to any processor's SIMD registers. Numba
vectorises long loops by itself, but not a short one inside a walk over a sparse row.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # Its declared type counts the first, hidden argument.

VECTOR_WIDTH = 8
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), VECTOR_WIDTH)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Float32x8")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_VECTOR = _VectorType()
_TABLE = types.float32[:, ::1]  # Rows of VECTOR_WIDTH numbers. Row numbers are not checked.


def _address(context: Any, builder: Any, table: Any, row: Any) -> Any:
    first = context.make_array(_TABLE)(context, builder, table).data
    number = builder.gep(first, [builder.mul(row, row.type(VECTOR_WIDTH))])
    return builder.bitcast(number, _LLVM_VECTOR.as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4, typ=_LLVM_VECTOR)

    return _VECTOR(_TABLE, types.int64), emit


@intrinsic
def store(_: Any, table: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, *arguments[:2]), align=4)

    return types.none(_TABLE, types.int64, _VECTOR), emit


@intrinsic
def add_scaled(_: Any, total: Any, factor: Any, vector: Any) -> Any:
    """total + factor * vector, for one number `factor`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        total, factor, vector = arguments
        factors = _LLVM_VECTOR(None)
        for place in range(VECTOR_WIDTH):
            factors = builder.insert_element(factors, factor, ir.IntType(32)(place))
        return builder.fadd(total, builder.fmul(factors, vector))

    return _VECTOR(_VECTOR, types.float32, _VECTOR), emit


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, _, pair: builder.fmul(*pair)


@intrinsic
def trailing_zeros(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return bits(bits), lambda context, builder, _, one: builder.cttz(*one, ir.IntType(1)(0))
