"""Eight float32s as one value inside a kernel, which LLVM maps to any processor's SIMD registers.

Numba vectorises long loops, but not a short one inside a walk over a sparse row.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # Its declared type counts the first, hidden argument.

N_LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), N_LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType()
_TABLE = types.float32[:, ::1]  # Rows of N_LANES numbers. Row numbers are not checked.


def _address(context: Any, builder: Any, table: Any, row: Any) -> Any:
    first = context.make_array(_TABLE)(context, builder, table).data
    number = builder.gep(first, [builder.mul(row, row.type(N_LANES))])
    return builder.bitcast(number, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4, typ=_VECTOR)

    return _LANES(_TABLE, types.int64), emit


@intrinsic
def store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, *arguments[:2]), align=4)

    return types.none(_TABLE, types.int64, _LANES), emit


@intrinsic
def add_scaled(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor * lanes, for one number `factor`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        total, factor, lanes = arguments
        factors = _VECTOR(None)
        for lane in range(N_LANES):
            factors = builder.insert_element(factors, factor, ir.IntType(32)(lane))
        return builder.fadd(total, builder.fmul(factors, lanes))

    return _LANES(_LANES, types.float32, _LANES), emit


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, _, pair: builder.fmul(*pair)
