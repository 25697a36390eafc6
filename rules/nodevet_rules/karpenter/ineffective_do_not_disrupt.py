from collections.abc import Sequence
from typing import NamedTuple

from nodevet.api import (
    Finding,
    Findings,
    Pool,
    Related,
    Rule,
    Scan,
    Severity,
    Value,
    Version,
    duration_seconds,
)
from nodevet.api.lifecycle import DO_NOT_DISRUPT, blockers_of, karpenters_around
from nodevet.api.wording import quoted

RULE = Rule(
    "ineffective-do-not-disrupt", Severity.WARNING, "A mark against disruption protects nothing"
)

_RETIRED = ("karpenter.sh/do-not-evict", "karpenter.sh/do-not-consolidate")
_RETIRED_IN = (1, 0)
_DURATIONS_SINCE = (1, 12)


class _Owner(NamedTuple):
    label: str
    makes: str  # "pod" or "node"
    inner: Value  # the `metadata` that Karpenter reads
    outer: Sequence[Value]  # `metadata` that it does not
    karpenters: Sequence[Version]  # those that may manage it; none means the newest
    among_provisioners: bool = False  # only a Karpenter older than 0.33 has those

    @property
    def help(self) -> str:
        effect = "restarts the pods" if self.makes == "pod" else "replaces the pool's nodes"
        holder = f"{self.makes} template's" if self.outer else "pod's"
        return f'Put `{DO_NOT_DISRUPT}: "true"` in the {holder} annotations. This {effect}.'


@RULE.on(Pool)
def check_pool(pool: Pool) -> Findings:
    if not pool.is_provisioner:
        karpenters = [pool.karpenter] if pool.karpenter else []
        outer = [pool.root.get("metadata")]
        yield from _findings(_Owner(pool.label, "node", pool.node_metadata, outer, karpenters))


@RULE.on(Scan)
def check_workloads(scan: Scan) -> Findings:
    alpha = bool(scan.pools) and all(pool.is_provisioner for pool in scan.pools)
    for one in blockers_of(scan).marked:
        if one.pod.get("metadata", "annotations", DO_NOT_DISRUPT).string == "true":
            continue
        inner, karpenters = one.pod.get("metadata"), karpenters_around(scan, one.path)
        owner = _Owner(one.label, "pod", inner, one.outer_metadata, karpenters, alpha)
        pins = filter(None, (karpenter.inferred_from for karpenter in karpenters))
        related = [*one.document.shaped_by, *(Related(pin, "Karpenter's version") for pin in pins)]
        yield from (finding._replace(related=related) for finding in _findings(owner))


def _findings(owner: _Owner) -> Findings:
    mark = owner.inner.get("annotations", DO_NOT_DISRUPT)
    if mark.absent:
        yield from _retired(owner)
        yield from _misplaced(owner)
    elif not mark.unknown and (fault := _fault_in(mark, owner)):
        written = quoted(mark.text.value if mark.text else mark.plain())
        message = f"{owner.label} sets `{DO_NOT_DISRUPT}` to {written}, {fault}."
        yield Finding(mark.span, message, owner.help)


def _retired(owner: _Owner) -> Findings:
    older = [karpenter.minor < _RETIRED_IN for karpenter in owner.karpenters]
    if any(older or [owner.among_provisioners]):
        return
    for metadata in (owner.inner, *owner.outer):
        annotations = metadata.get("annotations")
        for name in _RETIRED if annotations.get(DO_NOT_DISRUPT).absent else ():
            if _asks_for_protection(mark := annotations.get(name)):
                yield Finding(
                    mark.key_span,
                    f"{owner.label} relies on `{name}`, which Karpenter has ignored since 1.0, so "
                    f"its {owner.makes}s can be disrupted.",
                    owner.help,
                )


def _misplaced(owner: _Owner) -> Findings:
    places = [("as a label", one.get("labels")) for one in (owner.inner, *owner.outer)]
    outside = f"outside its {owner.makes} template"
    places += [(outside, one.get("annotations")) for one in owner.outer]
    for where, holder in places:
        if _asks_for_protection(mark := holder.get(DO_NOT_DISRUPT)):
            yield Finding(
                mark.key_span,
                f"{owner.label} has `{DO_NOT_DISRUPT}` {where}, which Karpenter does not read, so "
                f"its {owner.makes}s can be disrupted.",
                owner.help,
            )


def _asks_for_protection(mark: Value) -> bool:
    return mark.present and not mark.unknown and str(mark.plain()).lower() not in ("false", "")


def _fault_in(mark: Value, owner: _Owner) -> str | None:
    if mark.string == "true" or not _asks_for_protection(mark):
        return None
    if mark.string is None:
        return "which is no string, so the API server refuses the object"
    effect = f"so its {owner.makes}s can be disrupted"
    if owner.makes == "node":
        return f"but on a node only `true` counts, {effect}"
    if (duration_seconds(mark.string) or 0) <= 0:
        return f"which is neither `true` nor a positive Go duration such as `30m`, {effect}"
    newest = max(owner.karpenters, key=lambda one: one.numbers, default=None)
    if newest and newest.minor < _DURATIONS_SINCE:
        return f"but Karpenter {newest.described} reads no duration there (1.12 does), {effect}"
    return None
