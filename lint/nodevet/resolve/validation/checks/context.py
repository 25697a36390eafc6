"""What a check is given."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from nodevet.core.values import Mapping
from nodevet.resolve.validation.schema import Tree
from nodevet.resolve.validation.violation import Place, Suggestion, Violation


class CheckContext:
    """A value, its schema, and the check's entry in it. The value may be of any type."""

    __slots__ = ("node", "options", "place", "tree")

    def __init__(self, place: Place, tree: Tree, options: Tree) -> None:
        self.place = place
        self.node = place.node
        self.tree = tree
        self.options = options

    def __getitem__(self, option: str) -> Any:
        return self.options[option]

    def names(self) -> list[tuple[str, Place]]:
        """The keys of a map, or the text itself."""
        if self.tree["type"] == "object":
            return self.place.entries()
        return [] if self.node.string is None else [(self.node.string, self.place)]

    def fault(self, at: Place, problem: str, help: str, *suggestions: Suggestion) -> Violation:
        return at.violates(self["check"], problem, help, *suggestions)

    def fault_in_name(
        self, at: Place, problem: str, help: str, *suggestions: Suggestion
    ) -> Violation:
        """Report one of `names`."""
        return self.fault(at, problem, help, *suggestions)._replace(at_key=at is not self.place)


Check: TypeAlias = Callable[[CheckContext], Iterable[Violation]]


def is_set(place: Place, field: str) -> bool:
    """Whether a field is certainly there: a placeholder may turn out to be nothing."""
    value = place.node.entries.get(field) if isinstance(place.node, Mapping) else None
    return value is not None and not (value.absent or value.unknown)


def on_map(check: Check) -> Check:
    """Leave a value of another type to the schema, which reports it once."""
    return lambda site: check(site) if isinstance(site.node, Mapping) else ()
