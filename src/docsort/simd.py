"""Processor instructions for kernels. This is the only file that uses LLVM.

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
_TABLE = types.float32[:, ::1]


def _address(context: Any, builder: Any, table: Any, row: Any, column: Any) -> Any:
    array = context.make_array(_TABLE)(context, builder, table)
    place = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.bitcast(builder.gep(array.data, [place]), _LLVM_VECTOR.as_pointer())


def _repeated(builder: Any, number: Any) -> Any:
    vector = _LLVM_VECTOR(None)
    for place in range(VECTOR_WIDTH):
        vector = builder.insert_element(vector, number, ir.IntType(32)(place))
    return vector


@intrinsic
def zeros(_: Any) -> Any:
    return _VECTOR(), lambda *_: _LLVM_VECTOR(None)


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """table[row, column : column + VECTOR_WIDTH]. No bound is checked, here or in `store`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4, typ=_LLVM_VECTOR)

    return _VECTOR(_TABLE, types.int64, types.int64), emit


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, *arguments[:3]), align=4)

    return types.none(_TABLE, types.int64, types.int64, _VECTOR), emit


@intrinsic
def add_scaled(_: Any, total: Any, factor: Any, vector: Any) -> Any:
    """total + factor * vector, for one number `factor`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        total, factor, vector = arguments
        return builder.fadd(total, builder.fmul(_repeated(builder, factor), vector))

    return _VECTOR(_VECTOR, types.float32, _VECTOR), emit


@intrinsic
def above(_: Any, vector: Any, limit: Any) -> Any:
    """A bit for each of the vector's numbers that exceeds `limit`, the first number's lowest."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        holds = builder.fcmp_ordered(">", arguments[0], _repeated(builder, arguments[1]))
        return builder.zext(builder.bitcast(holds, ir.IntType(VECTOR_WIDTH)), ir.IntType(64))

    return types.int64(_VECTOR, types.float32), emit


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, _, pair: builder.fmul(*pair)


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Ask the processor to start loading an address into its cache. Any address is safe."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        for_reading, keep_close, is_data = integer(0), integer(3), integer(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, for_reading, keep_close, is_data])

    return types.void(types.uint64), emit


@intrinsic
def trailing_zeros(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return bits(bits), lambda context, builder, _, one: builder.cttz(*one, ir.IntType(1)(0))
