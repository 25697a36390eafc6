"""`typing.NamedTuple`, without its cost at start-up: it compiles source for each class."""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any


class _Record(tuple[Any, ...]):
    __slots__ = ()
    _fields = tuple[str, ...]()  # not annotated, or it would count among the fields

    @classmethod
    def _make(cls, values: Iterable[Any]) -> Any:
        return cls(*values)

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self, **changes: Any) -> Any:
        changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise TypeError(f"{type(self).__name__} has no field {min(changes)}")
        return changed

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)


@cache
def _model(size: int) -> Any:
    """One real named tuple of each size lends its constructor and getters to all others."""
    return namedtuple("Model", ["_"] * size, rename=True)


class _Maker(type):
    def __new__(cls, name: str, _: object, body: dict[str, Any]) -> Any:
        # Since Python 3.14, only a finished class shows annotations that are not postponed.
        fields = tuple(body.get("__annotations__") or type(name, (), body).__annotations__)
        model = _model(len(fields))
        code = model.__new__.__code__.replace(co_varnames=("cls", *fields))
        defaults = tuple(body[field] for field in fields if field in body)
        body["__new__"] = FunctionType(code, model.__new__.__globals__, name, defaults)
        body |= {field: getattr(model, f"_{index}") for index, field in enumerate(fields)}
        body |= {"__slots__": (), "_fields": fields, "__match_args__": fields}
        return type(name, (_Record,), body)


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:
    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
