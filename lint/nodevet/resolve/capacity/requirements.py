"""A pool's requirements: those that it lists, its template labels, and those that it gains."""

from collections.abc import Iterator
from functools import lru_cache

from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.wording import quoted
from nodevet.resolve.capacity import labels
from nodevet.resolve.capacity.allowed import ANYTHING, Allowed, as_integer

COMPARISONS = ("Gt", "Gte", "Lt", "Lte")
_LATER_NEURON_NAMES = ("inferentia2", "trainium")


class Term(NamedTuple):
    """What a requirement says, apart from where. Pools with equal terms are solved once."""

    key: str  # an alias is replaced by the usual key
    operator: str | None
    values: tuple[str, ...] = ()  # the known ones
    unknowns: tuple[str, ...] = ()  # the other values, as they are written

    @property
    def allowed(self) -> Allowed | None:
        """None if that cannot be told: a part is unknown, or is for the schema to reject."""
        return _allowed_by(self)


class Requirement(NamedTuple):
    term: Term
    entry: Value  # the list item or the label's value; for an implied one, the whole list
    key: Value | None = None  # None: it is implied
    values: tuple[Value, ...] = ()  # one for each of `term.values`
    is_label: bool = False
    implied_by: str | None = None  # names the reason: "a Provisioner's default"

    @property
    def span(self) -> Span:
        """Its key, unless the values come from another file: that is then the one to edit."""
        if self.key is None:
            return self.entry.key_span
        span = self.key.span
        first = self.values[0].span if self.values else span
        return span if first.path == span.path else first

    @property
    def described(self) -> str:
        key, operator, values, _ = self.term
        key = (self.key and self.key.string) or key
        if self.is_label:
            return f"the label {quoted(f'{key}: ' + ''.join(values))}"
        shown = ", ".join(values if len(values) < 5 else (*values[:3], "…"))
        operand = f"[{shown}]" if operator in ("In", "NotIn") else shown
        text = quoted(f"{key} {operator} {operand}")
        return f"{text} ({self.implied_by})" if self.implied_by else text

    def pairs(self) -> Iterator[tuple[str, Value]]:
        """Yield each known value that is written out, with its node."""
        return zip(self.term.values, self.values, strict=False)


def listed_requirements(entries: Value) -> tuple[list[Requirement], set[str]]:
    """Return those whose key is known, and the text of whatever else is or may be there."""
    read = [(entry, _listed(entry)) for entry in entries.items]
    unread = {_as_written(entry) for entry, found in read if found is None}
    if not _is_whole_list(entries):
        unread.add(_as_written(entries))
    return [found for _, found in read if found], unread


def label_requirements(written: Value) -> tuple[list[Requirement], bool]:
    """Return template labels as `In` requirements, and whether these are all."""
    found = [
        _requirement(key, "In", [value], value, value.key or value)._replace(is_label=True)
        for key, value in written.pairs()
    ]
    return found, written.absent or (isinstance(written, Mapping) and not written.open)


def provisioner_defaults(keys: set[str], place: Value) -> list[Requirement]:
    """Return what the v1alpha5 webhook adds to requirements with these keys."""
    category, generation = labels.EC2_PREFIX + "category", labels.EC2_PREFIX + "generation"
    terms = [
        Term(labels.NODE_OS, "In", ("linux",)),
        Term(labels.ARCH, "In", ("amd64",)),
        Term(labels.CAPACITY_TYPE, "In", ("on-demand",)),
    ]
    if keys.isdisjoint((labels.INSTANCE_TYPE, category, labels.EC2_PREFIX + "family", generation)):
        terms += [Term(category, "In", ("c", "m", "r")), Term(generation, "Gt", ("2",))]
    reason = "a Provisioner's default"
    return [Requirement(term, place, implied_by=reason) for term in terms if term.key not in keys]


def auto_mode_floor(place: Value) -> list[Requirement]:
    terms = (
        Term(labels.NODE_OS, "In", ("linux",)),
        Term(labels.AUTO_MODE_PREFIX + "cpu", "Gt", ("1",)),
        Term(labels.AUTO_MODE_PREFIX + "size", "NotIn", (*labels.TINY_SIZES, "small")),
    )
    return [Requirement(term, place, implied_by="a limit of EKS Auto Mode") for term in terms]


def with_former_neuron_names(term: Term) -> Term:
    """Before Karpenter 1.1, every Neuron accelerator was named `inferentia`."""
    if term.key != labels.EC2_PREFIX + "accelerator-name":
        return term
    # In capitals, a name that did not exist yet matches no type.
    values = [one.upper() if one in _LATER_NEURON_NAMES else one for one in term.values]
    meant = _LATER_NEURON_NAMES if "inferentia" in values else ()
    return term._replace(values=(*values, *meant))


def _listed(entry: Value) -> Requirement | None:
    key, values = entry.get("key"), entry.get("values")
    if key.string is None:
        return None
    items = list(values.items)
    if not _is_whole_list(values):
        items.append(Value(values.source, values.start, values.end))  # stands for the unseen rest
    return _requirement(key.string, entry.get("operator").string, items, entry, key)


def _requirement(
    name: str, operator: str | None, items: list[Value], entry: Value, key: Value
) -> Requirement:
    values, nodes, unknowns = [], [], []
    for item in items:
        value = _as_label_value(item)
        if value is None:
            unknowns.append(_as_written(item))
        else:
            values.append(value)
            nodes.append(item)
    term = Term(labels.ALIASES.get(name, name), operator, tuple(values), tuple(unknowns))
    return Requirement(term, entry, key, tuple(nodes))


def _is_whole_list(node: Value) -> bool:
    return node.absent or (isinstance(node, Sequence) and not node.open)


def _as_written(node: Value) -> str:
    return (node.text or node.place).value


def _as_label_value(node: Value) -> str | None:
    """Read a bare number or boolean as the text that was meant."""
    if node.string is not None:
        return node.string
    if node.boolean is not None:
        return str(node.boolean).lower()
    return None if node.integer is None else str(node.integer)


@lru_cache(maxsize=4096)
def _allowed_by(term: Term) -> Allowed | None:
    _, operator, values, unknowns = term
    if operator in ("Exists", "DoesNotExist"):
        return ANYTHING if operator == "Exists" else Allowed.of()
    if unknowns:
        return None
    if operator == "In":
        return Allowed.of(*values) if values else None
    if operator == "NotIn":
        return Allowed(excluded=frozenset(values))
    bound = as_integer(values[0]) if len(values) == 1 else None
    if bound is None or operator not in COMPARISONS:
        return None
    if operator in ("Gt", "Gte"):
        return Allowed(low=bound + (operator == "Gt"))
    return Allowed(high=bound - (operator == "Lt"))
