"""The blast radius, as stable JSON."""

from collections import Counter

from nodevet.check.secrecy import safe_text
from nodevet.describe.diff.model import BlastRadius, Cause, Effect, Impact, Pace, Software
from nodevet.discover.bases import Base
from nodevet.engine.places import Places
from nodevet.report.escaping import encodable, json_text
from nodevet.report.json_format import place_fields, skipped_fields
from nodevet.report.style import Style
from nodevet.resolve.inventory.matching import Hit

_Data = dict[str, object]


def render(radius: BlastRadius, base: Base, places: Places, style: Style) -> str:
    counts = Counter(pool.effect for pool in radius.pools)
    report = {
        "version": 1,
        "revision": encodable(base.revision),
        "base": base.id,
        "pools": [_pool(pool, places) for pool in radius.pools],
        "classes": [_subject(one, places) for one in radius.classes],
        "skipped": skipped_fields(radius.unread, places),
        "summary": {effect: counts[effect] for effect in Effect},
    }
    return json_text(report)


def _pool(pool: Impact, places: Places) -> _Data:
    return _subject(pool, places) | {
        "instance_types": {"gained": pool.types_gained, "lost": pool.types_lost},
        "pace": pool.pace and _pace(pool.pace),
    }


def _subject(one: Impact, places: Places) -> _Data:
    software = one.software or Software([], [], [], comparable=True)
    return {
        "name": encodable(safe_text(one.name)),
        "kind": one.object.kind,
        **place_fields(one.object.span, places),
        "deployment": encodable(safe_text(one.object.deployment.name)),
        "effect": one.effect,
        "causes": [_cause(cause, places) for cause in one.causes],
        "packages": [package._asdict() for package in software.packages],
        "advisories": {
            "gained": [_advisory(hit) for hit in software.gained],
            "lost": [_advisory(hit) for hit in software.lost],
            "comparable": software.comparable,
        },
    }


def _cause(cause: Cause, places: Places) -> _Data:
    return {
        "effect": Effect.of(cause.extent),
        "object": encodable(cause.owner.replace("`", "")),
        "field": encodable(cause.field) or None,
        "change": encodable(cause.change),
        **place_fields(cause.span, places),
        "in_revision": cause.in_revision,
    }


def _pace(pace: Pace) -> _Data:
    allowances = [
        {"limits": [*map(str, one.limits)], "minutes_a_week": minutes, "certain": one.certain}
        for one, minutes in pace.minutes.items()
    ]
    return {"summary": pace.summary, "allowances": allowances}


def _advisory(hit: Hit) -> _Data:
    one = hit.advisory
    return {"id": one.id, "kind": one.kind, "symptom": one.symptom, "every_node": hit.everywhere}
