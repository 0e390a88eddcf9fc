"""C-like structs and pointers for numba, so that the inner loops pass one word and count no references.

A `Struct` subclass declares its fields by annotation. Python fills a `Table` of them through NumPy; a kernel that
receives the table sees a pointer to its first row, and reads `table.field` or `table[i].field`.
Nothing checks bounds, and a pointer keeps nothing alive: whoever stores an address also keeps the array.
"""

import operator
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import NativeValue, intrinsic, lower_builtin, models, register_model, unbox
from numba.np.numpy_support import as_dtype

from ..storage import digest
from .vectors import VectorType

T = TypeVar("T")
Single: TypeAlias = Annotated[float, types.float32]
Index: TypeAlias = Annotated[int, types.int32]
_BYTE_POINTER = ir.IntType(8).as_pointer()


class Pointer(Protocol[T]):
    """As a field, an address. `Annotated[Pointer[T], n]` is n values held in the struct itself."""

    def __getitem__(self, index: int) -> T: ...
    def __setitem__(self, index: int, value: T) -> None: ...
    def __add__(self, count: int) -> "Pointer[T]": ...


class PointerType(types.Type):
    """Points at values of `element`, or at structs whose `fields` map a name to (offset, type, held inline)."""

    def __init__(self, name: str, size: int, element: Any = None, fields: dict[str, Any] | None = None) -> None:
        self.size, self.element, self.fields = size, element, fields or {}
        super().__init__(name)


register_model(PointerType)(models.OpaqueModel)


def _storage(kind: Any) -> np.dtype:
    if isinstance(kind, PointerType):
        return np.dtype(np.uint64)
    if isinstance(kind, VectorType):
        return np.dtype((as_dtype(kind.element), (kind.count,)))
    if isinstance(kind, types.UniTuple):
        inner = _storage(kind.dtype)
        return np.dtype((inner.base, (kind.count, *inner.shape)))
    return as_dtype(kind)


def _pointer_to(element: Any) -> PointerType:
    if isinstance(element, PointerType):
        return element  # a struct is always handled by its address
    return PointerType(f"{element}_pointer", _storage(element).itemsize, element)


def numba_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return arguments[1] if isinstance(arguments[1], types.Type) else numba_type(arguments[0])
    if origin is Pointer:
        return _pointer_to(numba_type(arguments[0]))
    return {int: types.int64, bool: types.int64, float: types.float64}.get(annotation) or annotation.pointer_type


class Struct:
    dtype: ClassVar[np.dtype]
    pointer_type: ClassVar[PointerType]

    def __init_subclass__(cls) -> None:
        columns, fields, offset = [], {}, 0
        for name, annotation in cls.__annotations__.items():
            kind, last = numba_type(annotation), (None, *get_args(annotation))[-1]
            inline = isinstance(last, int)
            column = np.dtype((_storage(kind.element), (last,))) if inline else _storage(kind)
            columns.append((name, column))
            fields[name] = (offset, kind, inline)
            offset += column.itemsize
        cls.dtype = np.dtype(columns)
        cls.pointer_type = PointerType(f"{cls.__name__}_{digest(fields)[:8]}", offset, fields=fields)

    @classmethod
    def table(cls, rows: Any, *keep: object) -> Any:
        return Table(cls, np.zeros(rows, cls.dtype) if isinstance(rows, int) else np.asarray(rows, cls.dtype), keep)

    @classmethod
    def one(cls, **values: Any) -> Any:
        """A table of one row. An array or table given for a pointer field is kept alive with it."""
        table = cls.table(1)
        table.set(**values)
        return table


class Table(Generic[T]):
    def __init__(self, struct: type[Struct], rows: Any, keep: object) -> None:
        self.rows, self.address, self._numba_type_ = rows, address_of(rows), struct.pointer_type
        self._kept: dict[str, object] = {"": keep}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Any:
        """A field of the first row."""
        return self.rows[name][0]

    def set(self, **values: Any) -> None:
        """Write fields of the first row."""
        row, fields = self.rows[0], self._numba_type_.fields
        for name, value in values.items():
            _, kind, inline = fields[name]
            if isinstance(kind, PointerType) and not inline:
                self._kept[name] = value
                row[name] = value.address if isinstance(value, Table) else address_of(value)
            else:
                row[name] = value

    def copy(self) -> Any:
        twin = object.__new__(Table)
        twin.rows, twin._kept, twin._numba_type_ = self.rows.copy(), dict(self._kept), self._numba_type_
        twin.address = address_of(twin.rows)
        return twin


def address_of(array: np.ndarray) -> int:
    assert array.flags.c_contiguous
    return int(array.ctypes.data)


@unbox(PointerType)
def _unbox_table(kind: Any, table: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(table, "address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


def _advance(builder: Any, pointer: Any, count: Any, size: int = 1) -> Any:
    count = ir.IntType(64)(count) if isinstance(count, int) else count
    return builder.gep(pointer, [builder.mul(count, count.type(size), flags=["nsw"])], inbounds=True)


def _load(context: Any, builder: Any, pointer: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(pointer, context.get_value_type(kind).as_pointer()), align=4)


def _store(context: Any, builder: Any, pointer: Any, value: Any, given: Any, kind: Any) -> None:
    value = context.cast(builder, value, given, kind)
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=4)


@infer_getattr
class _Fields(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:
        return pointer.fields[name][1] if name in pointer.fields else None


@lower_getattr_generic(PointerType)
def _get_field(context: Any, builder: Any, pointer: PointerType, value: Any, name: str) -> Any:
    offset, kind, inline = pointer.fields[name]
    place = _advance(builder, value, offset)
    return place if inline else _load(context, builder, place, kind)


@lower_setattr_generic(PointerType)
def _set_field(context: Any, builder: Any, sig: Any, values: Any, name: str) -> None:
    offset, kind, _ = sig.args[0].fields[name]
    _store(context, builder, _advance(builder, values[0], offset), values[1], sig.args[1], kind)


def _indexing(function: Any, result: Any, emit: Any, *more: Any) -> None:
    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            if len(args) > 1 and isinstance(args[0], PointerType) and isinstance(args[1], types.Integer):
                return signature(result(args[0]), args[0], types.int64, *args[2:])
            return None

    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        place = _advance(builder, values[0], values[1], sig.args[0].size)
        return emit(context, builder, place, *values[2:], *sig.args[2:], sig.args[0].element)

    infer_global(function)(Template)
    lower_builtin(function, PointerType, types.Integer, *more)(generate)


_indexing(operator.add, lambda pointer: pointer, lambda context, builder, place, element: place)
_indexing(operator.setitem, lambda pointer: types.none, _store, types.Any)
_indexing(
    operator.getitem,
    lambda pointer: pointer.element or pointer,
    lambda context, builder, place, element: _load(context, builder, place, element) if element else place,
)


@intrinsic
def data(_: Any, array: Any) -> Any:
    """A pointer to a contiguous array's first element. A caller's argument outlives it; a local array may not."""

    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        return builder.bitcast(context.make_array(array)(context, builder, values[0]).data, _BYTE_POINTER)

    return (_pointer_to(array.dtype)(array), generate) if array.layout == "C" else None


@intrinsic
def keep_until_here(_: Any, value: Any) -> Any:
    """Numba frees a local array after its last use, which a pointer into it does not count as."""
    return types.none(value), lambda context, *_: context.get_dummy_value()


def reinterpret(annotation: Any) -> Any:
    """Make a function that views a pointer as one to this type."""
    target = numba_type(Pointer[annotation])
    return intrinsic(lambda _, pointer: (target(pointer), lambda context, builder, sig, values: values[0]))


def stack_allocator(annotation: Any) -> Any:
    """Make a function that reserves a constant number of these on its caller's stack."""
    pointer = numba_type(Pointer[annotation])

    def reserve(_: Any, count: Any) -> Any:
        def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
            with builder.goto_entry_block():  # numba's own helper would also zero it
                space = builder.alloca(ir.ArrayType(ir.IntType(8), pointer.size * count.literal_value))
            space.align = 64
            return builder.bitcast(space, _BYTE_POINTER)

        return (pointer(count), generate) if isinstance(count, types.IntegerLiteral) else None

    allocator = intrinsic(prefer_literal=True)(reserve)
    allocator.pointer_type = pointer
    return allocator
