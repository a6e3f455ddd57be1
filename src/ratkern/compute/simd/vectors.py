"""A vector of lanes as a Numba value, so that a recurrence keeps its state in registers.

These are LLVM's portable vectors: they become AVX2, AVX-512 or NEON as the host allows. A vector
has FLOAT_LANES doubles or INTEGER_LANES integers, supports + - * & | ^ and comparisons with vectors
and scalars, and exists only inside compiled loops. Memory is a C-ordered array of shape
(positions, lanes). Nothing is bounds-checked.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ratkern._base.jit import inlined
from ratkern.compute.costs import on_typical_core

FLOAT_LANES = 16
INTEGER_LANES = 32

Lanes = Any
primitive: Callable[[Callable[..., Any]], Any] = intrinsic


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, width: int | None = None) -> None:
        self.element = element
        self.is_float = isinstance(element, types.Float)
        self.width = width or (FLOAT_LANES if self.is_float else INTEGER_LANES)
        super().__init__(name=f"Vector({element}, {self.width})")


def _model(manager: Any, vector: Vector) -> Any:
    element = manager.lookup(vector.element).get_value_type()
    return models.PrimitiveModel(manager, vector, ir.VectorType(element, vector.width))


register_model(Vector)(_model)


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    blank = ir.Constant(context.get_value_type(wanted), None)
    scalar = context.cast(builder, value, given, wanted.element)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), wanted.width)(None))


def _common_vector(*operands: Any) -> Vector | None:
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _row_pointer(context: Any, builder: Any, vector: Vector, kind: Any, values: Any) -> Any:
    data = context.make_array(kind)(context, builder, values[0]).data
    rows = builder.bitcast(data, context.get_value_type(vector).as_pointer())
    return builder.gep(rows, [values[1]], inbounds=True)


@primitive
def onward(typing: Any, array: Any, start: Any) -> Any:
    """`array[start:]` of a flat array for `load` and `store`, without the checks of a slice.

    It holds no reference, so it must not outlive the call of a `borrowing` function.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved = context.make_array(array)(context, builder, values[0])
        moved.data = builder.gep(moved.data, [values[1]], inbounds=True)
        return moved._getvalue()

    return array(array, types.intp), emit


def loading(vector: Vector, array: Any) -> Any:
    """The body of `load`, for vectors of any width."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_pointer(context, builder, vector, array, values), align=1)

    return vector(array, types.intp), emit


def splatting(vector: Vector, scalar: Any) -> Any:
    """The body of `splat`, for vectors of any width."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], scalar, vector)

    return vector(scalar), emit


@primitive
def load(typing: Any, array: Any, row: Any) -> Any:
    """`array[row]` as a vector."""
    return loading(Vector(array.dtype), array)


@primitive
def splat(typing: Any, scalar: Any) -> Any:
    """The scalar in every lane."""
    return splatting(Vector(types.unliteral(scalar)), scalar)


@primitive
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    """`array[row] = vector`."""
    if vector.element != array.dtype:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row_pointer(context, builder, vector, array, values), align=1)

    return types.void(array, types.intp, vector), emit


@primitive
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Pick lane by lane. A choice may be a scalar, and two scalars give doubles."""
    vector = _common_vector(chosen, otherwise) or Vector(types.float64, mask.width)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        yes = _as_vector(context, builder, values[1], chosen, vector)
        no = _as_vector(context, builder, values[2], otherwise, vector)
        return builder.select(values[0], yes, no)

    return vector(mask, chosen, otherwise), emit


@primitive
def lane_count(typing: Any, vector: Any) -> Any:
    """How many lanes the vector has, as a constant."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_constant(types.intp, vector.width)

    return types.intp(vector), emit


@primitive
def shifted(typing: Any, vector: Any, by: Any, entering: Any) -> Any:
    """Lane k moves to lane k + by, and the lanes below `by` come from `entering`.

    `by` is a power of two. Pass it as a constant, and the other cases are compiled away.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved = filler = _as_vector(context, builder, values[2], entering, vector)
        width = vector.width
        for step in (2**power for power in range(width.bit_length() - 1)):
            sources = [*range(width, width + step), *range(width - step)]
            order = ir.VectorType(ir.IntType(32), width)(sources)
            is_this = builder.icmp_signed("==", values[1], values[1].type(step))
            moved = builder.select(is_this, builder.shuffle_vector(values[0], filler, order), moved)
        return moved

    return vector(vector, types.intp, entering), emit


@primitive
def any_lane(typing: Any, mask: Any) -> Any:
    """Whether a comparison held in some lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(values[0], ir.IntType(mask.width)))

    return types.boolean(mask), emit


@primitive
def lane_bits(typing: Any, mask: Any) -> Any:
    """A word whose bit k says whether a comparison held in lane k."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.uint64(mask), emit


@primitive
def bit_count(typing: Any, word: Any) -> Any:
    """How many bits are set in one 64-bit word, or in each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = values[0].type
        if not isinstance(word, Vector):
            return builder.ctpop(values[0])
        name = f"llvm.ctpop.v{kind.count}{kind.element}"
        count = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(count, values)

    return word(word) if isinstance(word, Vector) else types.uint64(types.uint64), emit


@cache
def has_feature(name: str) -> bool:
    """Whether the processor compiled for has this extension, by LLVM's name for it."""
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return f"+{name}" in features.split(",")


def counts_bits_in_one_step() -> bool:
    """Whether `bit_count` of narrow lanes is one instruction."""
    return on_typical_core.get() or has_feature("avx512bitalg")


def _define(operation: Any, name: str, is_comparison: bool) -> None:
    # An overload would be a function of its own, compiled anew for each pair of types.
    @type_callable(operation)  # type: ignore[untyped-decorator]
    def result(typing: Any) -> Any:
        def of(left: Any, right: Any) -> Vector | None:
            vector = _common_vector(left, right)
            return Vector(types.boolean, vector.width) if vector and is_comparison else vector

        return of

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = signature.args
        vector = left if isinstance(left, Vector) else right
        a = _as_vector(context, builder, values[0], left, vector)
        b = _as_vector(context, builder, values[1], right, vector)
        if is_comparison:
            compare = builder.fcmp_ordered if vector.is_float else builder.icmp_signed
            return compare(name, a, b)
        if vector.is_float:
            return getattr(builder, f"f{name}")(a, b, flags=("contract",))
        return getattr(builder, name)(a, b)

    for scalar in Vector, types.Number, types.Boolean:
        for operands in {(Vector, scalar), (scalar, Vector)}:
            lower_builtin(operation, *operands)(emit)


for _operation, _name in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
}.items():
    _define(_operation, _name, is_comparison=False)
for _operation, _name in {
    operator.eq: "==",
    operator.ne: "!=",
    operator.ge: ">=",
    operator.gt: ">",
    operator.lt: "<",
}.items():
    _define(_operation, _name, is_comparison=True)


@inlined
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def aligned_zeros(rows: int, lanes: int, dtype: Any) -> Any:
    """Scratch rows that start on a cache line; a vector that straddles two loads twice."""
    spare = np.zeros(rows * lanes + 64, dtype)
    skip = np.intp(-np.intp(spare.ctypes.data) % 64) // spare.itemsize
    return spare[skip : skip + rows * lanes].reshape(rows, lanes)
