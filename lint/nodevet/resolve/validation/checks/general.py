"""Which fields need or exclude each other."""

from collections.abc import Iterator

from nodevet.core.values import Scalar, Sequence
from nodevet.core.wording import listed, quoted
from nodevet.resolve.validation.checks.context import CheckContext, is_set, on_map
from nodevet.resolve.validation.violation import Place, Violation, named


def check_not_empty(site: CheckContext) -> Iterator[Violation]:
    node = site.node
    if site.tree["type"] == "array":
        is_empty = isinstance(node, Sequence) and not node.items and not node.open
    else:
        is_empty = node.string == ""
    if is_empty:
        help = "Fill it in, or remove it if it is optional."
        yield site.fault(site.place, f"{site.place.name} is empty", help)


@on_map
def check_at_least_one(site: CheckContext) -> Iterator[Violation]:
    if all(site.node.get(field).absent for field in site["fields"]):
        offered = [field for field in site["fields"] if field in site.tree["properties"]]
        problem = f"{site.place.name} needs {listed(map(quoted, offered), 'or')}"
        yield site.fault(site.place, problem, "Set one of them.")


def check_at_most_one(site: CheckContext) -> Iterator[Violation]:
    fields = [field for field in site["fields"] if is_set(site.place, field)]
    if len(fields) > 1:
        problem = f"{site.place.name} sets both {listed(map(quoted, fields))}"
        yield site.fault(site.place.child(fields[-1]), problem, "Keep one of them.")


def _companions(term: Place, site: CheckContext) -> list[str]:
    """List the fields that a term must not set beside the check's own, and does."""
    if not is_set(term, site["field"]):
        return []
    return [field for field in site["without"] if is_set(term, field)]


def _mixed(term: Place, site: CheckContext) -> Violation:
    field, others = site["field"], listed(map(quoted, _companions(term, site)))
    problem = f"{term.name} combines {quoted(field)} with {others}"
    return site.fault(term.child(field), problem, f"Remove {quoted(field)} or {others}.")


def check_alone(site: CheckContext) -> Iterator[Violation]:
    if _companions(site.place, site):
        yield _mixed(site.place, site)


def check_alone_in_some_term(site: CheckContext) -> Iterator[Violation]:
    """The CRDs refuse such a mix only when every term has it."""
    terms = site.place.items()
    is_closed = isinstance(site.node, Sequence) and not site.node.open
    if is_closed and terms and all(_companions(term, site) for term in terms):
        yield _mixed(terms[0], site)


def check_needs(site: CheckContext) -> Iterator[Violation]:
    field, value = site["field"], site.options.get("value")
    if not is_set(site.place, field) or value not in (None, site.node.get(field).string):
        return
    other = site.node.get(site["other"])
    if other.absent or (site.options.get("filled") and other.string == ""):
        setting = quoted(f"{field}: {value}" if value else field)
        problem = f"{site.place.name} sets {setting} without {quoted(site['other'])}"
        help = f"Set {quoted(site['other'])} too, or do without {setting}."
        yield site.fault(site.place.child(field), problem, help)


def check_greater(site: CheckContext) -> Iterator[Violation]:
    place = site.place.child(site["field"])
    high, low = place.node.integer, site.node.get(site["than"]).integer
    if high is not None and low is not None and high <= low:
        than = quoted(site["than"])
        problem = f"{place.name} is {high}, but must be above {than}, which is {low}"
        yield site.fault(place, problem, "Raise the one or lower the other.")


def check_same_keys(site: CheckContext) -> Iterator[Violation]:
    for field, other in (site["fields"], reversed(site["fields"])):
        if not site.node.get(field).absent:
            for key, entry in site.place.child(field).entries():
                if not entry.node.unknown and site.node.get(other, key).absent:
                    problem = f"{entry.name} has no counterpart in {quoted(other)}"
                    yield site.fault_in_name(entry, problem, "Give both maps the same keys.")


def check_at_most_one_true(site: CheckContext) -> Iterator[Violation]:
    flags = [item.child(site["field"]) for item in site.place.items()]
    raised = [flag for flag in flags if flag.node.boolean]
    for flag in raised[1:]:
        problem = f"{flag.name} is true, and so is {raised[0].name}"
        yield site.fault(flag, problem, "Keep it on one item only.")


def check_unique_by(site: CheckContext) -> Iterator[Violation]:
    seen: dict[tuple[object, ...], Place] = {}
    only = site.options.get("only", {}).items()
    for item in site.place.items():
        parts = [item.node.get(field) for field in site["fields"]]
        is_meant = all(item.node.get(field).string == value for field, value in only)
        if is_meant and all(isinstance(part, Scalar) for part in parts):
            first = seen.setdefault(tuple(part.plain() for part in parts), item)
            if first is not item:
                fields = listed(map(quoted, site["fields"]))
                problem = f"{item.name} has the same {fields} as {named(first.path)}"
                yield site.fault(item, problem, "Change or remove one of the two.")
