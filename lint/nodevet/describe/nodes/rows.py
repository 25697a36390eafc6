"""A node as labelled lines, for the formats that people read. The text is not yet escaped."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from nodevet.check.secrecy import safe_text
from nodevet.check.subjects import builder_of
from nodevet.core.groups import grouped
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.wording import counted, listed
from nodevet.describe.nodes.survey import redactor_of
from nodevet.describe.nodes.week import Grid, grid_of
from nodevet.report.escaping import clipped
from nodevet.resolve.disruption.budgets import Reason
from nodevet.resolve.nodes.changes import Changes
from nodevet.resolve.nodes.facts import Fact, Listing, Source
from nodevet.resolve.nodes.instances import Instances
from nodevet.resolve.nodes.limits import Limits
from nodevet.resolve.nodes.model import ResolvedNode
from nodevet.resolve.nodes.software import ImageFacts
from nodevet.resolve.nodes.timing import Disruption, Period, periods_of
from nodevet.resolve.pools import Pool, Provider

_MOST_NAMED = 6
_MOST_ENTRIES = 8
_LONGEST_VALUE = 100
_UNIT_LIMITS = ("LimitNPROC", "LimitNOFILE", "TasksMax")


class Row(NamedTuple):
    label: str  # empty if it continues the row above
    text: str
    origin: str
    is_unknown: bool = False
    grid: Grid | None = None


class Card(NamedTuple):
    title: str
    place: str
    rows: tuple[Row, ...]


def cards_of(nodes: Iterable[ResolvedNode], name: Callable[[str], str]) -> list[Card]:
    """Deployments that make the same node share a card. `name` turns a path into the one shown."""
    deployments: dict[Card, dict[str, None]] = {}
    for node in nodes:
        span, deployment = node.owner.span, node.owner.deployment
        safe = redactor_of(node)
        title = safe(f"{node.kind} {node.name or '(unnamed)'}")
        rows = tuple(_Writer(name, span.path, safe).rows(node))
        names = deployments.setdefault(Card(title, f"{name(span.path)}:{span.line}", rows), {})
        if builder_of(deployment):
            names[f"{deployment.name} ({deployment.kind})"] = None
    return [_deployed_by(card, list(names)) for card, names in deployments.items()]


def _deployed_by(card: Card, names: list[str]) -> Card:
    row = Row("deployed by", safe_text(listed(names, most=_MOST_NAMED)), "")
    return card._replace(rows=(row, *card.rows)) if names else card


class _Writer:
    def __init__(
        self, name: Callable[[str], str], own_path: str, safe: Callable[[str], str]
    ) -> None:
        self._name = name
        self._own_path = own_path
        self._safe = safe

    def place(self, span: Span) -> str:
        is_own = span.path == self._own_path
        return f"line {span.line}" if is_own else f"{self._name(span.path)}:{span.line}"

    def rows(self, node: ResolvedNode) -> Iterator[Row]:
        yield from self._launcher(node)
        if node.image and node.packages and node.advisories and node.user_data:
            yield from self._image(node.image)
            yield from self._facts("packages", node.packages._asdict().items())
            yield from self._advisories(node.advisories)
            yield from self._changes(node.user_data)
        if node.limits:
            yield from self._limits(node.limits)
        if node.instances:
            yield from self._instances(node.instances, is_pool=node.pool is not None)
        if node.lifetime and node.drain_deadline:
            yield from self._facts("lifetime", [("", node.lifetime)])
            yield from self._facts("drain deadline", [("", node.drain_deadline)])
        if node.pool and node.disruption:
            yield from self._disruption(node.pool, node.disruption)

    def _origin(self, fact: Fact) -> str:
        where = self.place(fact.span) if fact.span else ""
        note = self._safe(fact.note)
        if fact.source is Source.UNKNOWN:
            return f"unknown: {note}" + (f" ({where})" if where else "")
        origin = where if fact.source is Source.FILE else str(fact.source)
        return f"{origin}, {note}" if note else origin

    def _facts(self, label: str, facts: Iterable[tuple[str, Fact]]) -> Iterator[Row]:
        """Neighbours from one place share a line. A caption may say where the value goes: `{}`."""
        facts = list(facts)
        if len(facts) > 1 and all(one == facts[0][1] and not one.shown for _, one in facts):
            facts = [("", facts[0][1])]
        for origin, alike in groupby(facts, lambda pair: self._origin(pair[1])):
            pairs = list(alike)
            text = ", ".join(_captioned(caption, fact, self._safe) for caption, fact in pairs)
            yield Row(label, self._safe(text), origin, pairs[0][1].source is Source.UNKNOWN)
            label = ""

    def _launcher(self, node: ResolvedNode) -> Iterator[Row]:
        pool, launch = node.pool, node.launch
        if pool and pool.document.conditional:
            yield Row("variant", "one outcome of a condition that cannot be decided", "")
        if launch and launch.node_class:
            name = launch.node_class.written.get("metadata", "name").text
            text = f"{launch.node_class.kind} {name.value if name else ''}"
            yield Row("class", self._safe(text), self.place(launch.span))
        elif launch:
            yield Row("launched as", launch.launcher.value, "")
        elif pool:
            why = {
                Provider.AUTO_MODE: "EKS Auto Mode chooses the image",
                Provider.FOREIGN: "its class is not EC2's",
            }.get(pool.provider, "its class is out of sight, or one of several")
            fact = Fact.unknown(why, pool.class_ref.key_span)
            yield from self._facts("image", [("", fact)])

    def _image(self, image: ImageFacts) -> Iterator[Row]:
        facts = [("" if image.os.shown else "system", image.os)]
        if image.selectors.value == []:
            facts.append(("no release pinned", image.selectors))
        elif image.selectors.shown:
            facts.append(("AMI" if image.selectors.value is None else "", image.selectors))
        if image.floating.value and image.floating.span:
            facts.append(("floating", image.floating._replace(value=None)))
        yield from self._facts("image", facts)
        yield from self._facts("Kubernetes", [("", image.kubernetes)])

    def _advisories(self, advisories: Listing) -> Iterator[Row]:
        label = "advisories"
        if advisories.complete and not advisories.entries:
            yield Row(label, "none known", "image")
        by_origin = grouped(advisories.entries, lambda id: self._origin(advisories.entries[id]))
        for origin, ids in by_origin.items():
            is_unknown = advisories.entries[ids[0]].source is Source.UNKNOWN
            yield Row(label, listed(ids, most=_MOST_NAMED), origin, is_unknown)
            label = ""

    def _changes(self, changes: Changes) -> Iterator[Row]:
        rows = [
            *self._names("runs", changes.commands),
            *self._entries(changes.files, lambda name: f"{name} {{}}"),
            *self._entries(changes.sysctls, lambda name: f"sysctl {name}={{}}"),
            *self._entries(changes.kubelet, lambda name: f"kubelet {name}={{}}"),
            *self._names("sets", changes.settings),
        ]
        if not all(listing.complete for listing in changes):
            text = "perhaps more" if rows else "?"
            rows.append(Row("", text, "unknown: some of it is out of sight", True))
        first, *rest = rows or [Row("", "changes nothing", "")]
        yield from (first._replace(label="user data"), *rest)

    def _names(self, verb: str, listing: Listing) -> Iterator[Row]:
        for first in [*listing.entries.values()][:1]:
            names = listed(listing.entries, most=_MOST_ENTRIES)
            yield Row("", self._safe(f"{verb} {names}"), self._origin(first))

    def _entries(self, listing: Listing, caption: Callable[[str], str]) -> Iterator[Row]:
        entries = list(listing.entries.items())
        for name, fact in entries[:_MOST_ENTRIES]:
            yield from self._facts("", [(caption(name), fact)])
        if more := entries[_MOST_ENTRIES:]:
            yield Row("", f"and {len(more):,} more, which --format json lists", "")

    def _limits(self, limits: Limits) -> Iterator[Row]:
        yield from self._facts("containerd", zip(_UNIT_LIMITS, limits.containerd, strict=True))
        yield from self._facts("kubelet", zip(_UNIT_LIMITS, limits.kubelet, strict=True))
        captions = ("processes", "open files", "podPidsLimit")
        yield from self._facts("pods", zip(captions, limits.pods, strict=True))
        yield from self._facts("kernel", [("pid_max", limits.pid_max)])

    def _instances(self, instances: Instances, *, is_pool: bool) -> Iterator[Row]:
        total, smallest = instances.total, instances.smallest
        facts = [("{} type" if total.shown == "1" else "{} types", total)]
        kinds = (instances.architectures, instances.capacity_types)
        known = (one for one in kinds if one.shown)
        facts += (("", one._replace(text=one.shown.replace(", ", "/"))) for one in known)
        yield from self._facts("instances", facts)
        if smallest.name.shown:
            yield from self._facts("smallest", zip(("", "{} vCPU", ""), smallest[:3], strict=True))
            room = zip(("{} CPU", "{} memory", "{} pods"), smallest[3:], strict=True)
            if is_pool:
                yield from self._facts("allocatable", room)

    def _disruption(self, pool: Pool, disruption: Disruption) -> Iterator[Row]:
        alike: dict[tuple[tuple[Period, ...], str, bool], list[str]] = {}
        for reason, (hours, _) in zip(Reason, disruption, strict=True):
            key = (tuple(periods_of(pool, reason)), self._origin(hours), hours.value is None)
            alike.setdefault(key, []).append(reason)
        label = "disruption"
        for (periods, origin, is_unknown), reasons in alike.items():
            grid = grid_of(periods) if len(periods) > 1 else None
            text = f"{', '.join(reasons)}: {_pace(periods)}{'?' * is_unknown}"
            yield Row(label, text, origin, is_unknown, grid)
            label = ""


def _captioned(caption: str, fact: Fact, safe: Callable[[str], str]) -> str:
    value = clipped(safe(fact.shown), _LONGEST_VALUE) + "?" * (fact.source is Source.UNKNOWN)
    before, slot, after = caption.rpartition("{}")
    return f"{before}{value}{after}" if slot else f"{caption} {value}".strip()


def _pace(periods: tuple[Period, ...]) -> str:
    if not any(one.allowance.limits or one.allowance.certain for one in periods):
        return ""
    if len(periods) == 1:
        return "never" if periods[0].is_blocked else f"{periods[0].nodes} at once, at any time"
    hours, minutes = divmod(sum(one.end - one.start for one in periods if not one.is_blocked), 60)
    return f"{counted(hours, 'hour')}{f' {minutes} min' if minutes else ''} a week"
