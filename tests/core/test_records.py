import copy
import pickle
import typing

import pytest

from nodevet.core import records


class Ours(records.NamedTuple):
    name: str
    size: int = 1
    zones: tuple[str, ...] = ()

    @property
    def doubled(self):
        return self.size * 2


class Standard(typing.NamedTuple):
    name: str
    size: int = 1
    zones: tuple[str, ...] = ()


class Empty(records.NamedTuple):
    pass


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: kind("a"),
        lambda kind: kind("a", zones=("b",)),
        lambda kind: kind(size=3, name="a").size,
        lambda kind: kind("a", 2)._replace(name="b"),
        lambda kind: kind("a")._asdict(),
        lambda kind: (kind._fields, kind.__match_args__),
        typing.get_type_hints,
        lambda kind: hash(kind("a")),
        lambda kind: copy.copy(kind("a", 2)),
        lambda kind: pickle.loads(pickle.dumps(kind("a", 2))),
    ],
)
def test_it_behaves_as_the_standard_one_does(use):
    assert use(Ours) == use(Standard)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Ours(),
        lambda: Ours("a", 1, (), 4),
        lambda: Ours("a", colour="red"),
        lambda: Ours("a")._replace(colour="red"),
        lambda: setattr(Ours("a"), "name", "b"),
        lambda: setattr(Ours("a"), "colour", "red"),
    ],
)
def test_a_wrong_field_or_a_change_is_refused(misuse):
    with pytest.raises((TypeError, AttributeError)):
        misuse()


def test_a_changed_copy_keeps_its_class_and_members():
    assert Ours("a")._replace(size=4).doubled == 8
    assert isinstance(Empty(), Empty)
