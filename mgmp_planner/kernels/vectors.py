"""LLVM vectors as numba values: `Lanes` holds one float32 for each of LANES states, `Vec3` one point in float64.

Both take + - * / with each other or with a scalar. `a < b` on Lanes gives an integer with one bit per lane.
LLVM splits Lanes to fit AVX-512, AVX2 or NEON.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES = 16
ALL_LANES = (1 << LANES) - 1


class VectorType(types.Type):
    def __init__(self, element: types.Type, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"{element}x{count}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


_LANES, _VEC3 = VectorType(types.float32, LANES), VectorType(types.float64, 4)
Lanes: TypeAlias = Annotated[Any, _LANES]
Vec3: TypeAlias = Annotated[Any, _VEC3]
Pose: TypeAlias = Annotated[tuple[Any, Any, Any, Any], types.UniTuple(_VEC3, 4)]  # x, y and z axes, then the origin
_INT32 = ir.IntType(32)


def _shuffle(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(_INT32, len(order)), order))


def _widen(context: Any, builder: Any, value: Any, given: Any, vector: VectorType) -> Any:
    if isinstance(given, VectorType):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, vector.element), _INT32(0))
    return _shuffle(builder, first, [0] * vector.count)


def _common(given: Any) -> VectorType | None:
    vectors = {kind for kind in given if not isinstance(kind, types.Number)}
    return next(iter(vectors)) if len(vectors) == 1 and isinstance(next(iter(vectors)), VectorType) else None


def _elementwise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        vector = _common(sig.args)
        assert vector is not None
        pairs = zip(values, sig.args, strict=True)
        return emit(builder, *(_widen(context, builder, value, given, vector) for value, given in pairs))

    return generate


def _operator(functions: tuple[Any, ...], emit: Callable[..., Any], result: Any = None) -> None:
    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            vector = _common(args)
            return None if vector is None else signature(result or vector, *args)

    mixes = (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType), (VectorType,)
    for function in functions:
        infer_global(function)(Template)
        for mix in mixes:
            lower_builtin(function, *mix)(_elementwise(emit))


def _less_bits(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


_FUSED = ("contract",)
_operator((operator.add, operator.iadd), lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_operator((operator.sub, operator.isub), lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_operator((operator.mul, operator.imul), lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_operator((operator.truediv,), lambda builder, a, b: builder.fdiv(a, b))
_operator((operator.neg,), lambda builder, a: builder.fneg(a))
_operator((operator.lt,), _less_bits, types.int64)


def _llvm_function(name: str) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        full_name = f"llvm.{name}.v{value.type.count}{value.type.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(value.type, [value.type]), full_name)
        return builder.call(function, [value])

    return intrinsic(lambda _, value: (value(value), _elementwise(emit)))


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _pairwise(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a, b: (signature(_common((a, b)), a, b), _elementwise(emit)))


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        while (half := value.type.count // 2) > 0:
            low, high = list(range(half)), list(range(half, 2 * half))
            value = combine(builder, _shuffle(builder, value, low), _shuffle(builder, value, high))
        return builder.extract_element(value, _INT32(0))

    return intrinsic(lambda _, value: (value.element(value), _elementwise(emit)))


vsqrt, vabs, vround = _llvm_function("sqrt"), _llvm_function("fabs"), _llvm_function("rint")
vmin, vmax = _pairwise(_pick("<")), _pairwise(_pick(">"))
least, greatest = _reduction(_pick("<")), _reduction(_pick(">"))


@intrinsic
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return signature(_common((a, b, then, otherwise)), a, b, then, otherwise), _elementwise(emit)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _LANES(value), lambda context, builder, sig, values: _widen(context, builder, values[0], value, _LANES)


@intrinsic
def lane_numbers(_: Any) -> Any:
    return _LANES(), lambda context, *_: ir.Constant(context.get_value_type(_LANES), list(map(float, range(LANES))))


@intrinsic
def item(_: Any, vector: Any, index: Any) -> Any:
    return vector.element(vector, types.int64), lambda context, builder, sig, values: builder.extract_element(*values)


@intrinsic
def with_item(_: Any, vector: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        return builder.insert_element(values[0], values[2], values[1])

    return vector(vector, types.int64, vector.element), generate


@intrinsic
def vec3(_: Any, x: Any, y: Any, z: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        vector = ir.Constant(context.get_value_type(_VEC3), [0.0] * 4)
        for index, value in enumerate(values):
            vector = builder.insert_element(vector, value, _INT32(index))
        return vector

    return _VEC3(types.float64, types.float64, types.float64), generate


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        product = builder.fmul(a, b)
        x, y, z = (builder.extract_element(product, _INT32(index)) for index in range(3))
        return builder.fadd(builder.fadd(x, y), z)

    return types.float64(_VEC3, _VEC3), _elementwise(emit)


@intrinsic
def cross(_: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        def turn(value: Any) -> Any:
            return _shuffle(builder, value, [1, 2, 0, 3])

        return turn(builder.fsub(builder.fmul(a, turn(b)), builder.fmul(turn(a), b)))

    return _VEC3(_VEC3, _VEC3), _elementwise(emit)


@intrinsic
def first_bit(_: Any, mask: Any) -> Any:
    """The index of the lowest bit that is set."""
    return types.int64(types.int64), lambda context, builder, sig, values: builder.cttz(values[0], cgutils.true_bit)
