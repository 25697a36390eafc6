"""The file that records the findings that a team has accepted for now."""

import json
import os
from collections.abc import Iterable

from nodevet.core.errors import RunError
from nodevet.core.findings import Pinned
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.discover.conflicts import conflicts_in
from nodevet.read.yaml import read_yaml
from nodevet.settings.model import SEVERITIES
from nodevet.suppress.identity import Judgement, KnownFinding, Occurrence

BASELINE_FILE = ".nodevet-baseline.json"

_VERSION = 1
_FIELDS = (*Occurrence._fields, "severity", "context")
_OPTIONAL = ("pinned", "field", "words")


def baseline_text(known_findings: Iterable[KnownFinding]) -> str:
    """One sorted entry a line, so that diffs are small and merges easy."""
    entries = sorted((one[:3], _entry(one)) for one in known_findings)
    lines = ",\n".join(f"    {entry}" for _, entry in entries)
    findings = f"[\n{lines}\n  ]" if lines else "[]"
    return f'{{\n  "version": {_VERSION},\n  "findings": {findings}\n}}\n'


def _entry(known: KnownFinding) -> str:
    fields = {**known.occurrence._asdict(), "severity": str(known.severity)}
    optional = {
        "advisories": sorted(known.advisories),
        "pinned": known.pinned and str(known.pinned),
        "field": known.field,
        "words": known.words,
        "judged": sorted(map(_written, known.judged), key=json.dumps),
    }
    present = {name: value for name, value in optional.items() if value}
    return json.dumps({**fields, "context": known.context, **present})


def _written(judgement: Judgement) -> dict[str, object]:
    parts = {
        "given": dict(sorted(judgement.given)),
        "via": sorted(judgement.deployers),
        "needs": sorted(judgement.needs - judgement.deployers),
        "gaps": " ".join(sorted(judgement.gaps)),
    }
    return {name: value for name, value in parts.items() if value}


def read_baseline(file: SourceFile) -> list[KnownFinding]:
    try:
        data = json.loads(file.content)
    except (ValueError, RecursionError) as error:
        if conflict := next(conflicts_in(file.content), None):
            line = file.position(conflict.marker[0])[0]
            raise RunError(
                f"{file.path}:{line}: the baseline has a merge conflict; keep the entries of both "
                "sides, with commas between them, and run `nodevet baseline` to drop spare ones"
            ) from None
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too large")
        raise _damaged(file, line, f"it is not JSON ({cause})") from None
    if not isinstance(data, dict) or type(data.get("version")) is not int:
        raise _damaged(file, 1, "it has no `version`")
    if data["version"] != _VERSION:
        raise RunError(
            f"{file.path}:{_tree(file).get('version').span.line}: this nodevet reads baselines "
            f"of version {_VERSION}, not {data['version']}; upgrade it"
        )
    if not isinstance(data.get("findings"), list):
        raise _damaged(file, 1, "it has no list of `findings`")
    return [_known_finding(file, index, entry) for index, entry in enumerate(data["findings"])]


def _known_finding(file: SourceFile, index: int, entry: object) -> KnownFinding:
    fields = entry if isinstance(entry, dict) else {}
    wrong = [name for name in _FIELDS if not isinstance(fields.get(name), str)]
    wrong += (name for name in _OPTIONAL if not isinstance(fields.get(name, ""), str))
    advisories = fields.get("advisories", [])
    if not _are_strings(advisories):
        wrong.append("advisories")
    if not _are_paths([fields.get("path")]):
        wrong.append("path")
    listed = fields.get("judged", [])
    judged = {*map(_judgement, listed)} if isinstance(listed, list) else {None}
    if None in judged:
        wrong.append("judged")
    if wrong or fields["severity"] not in SEVERITIES:
        written = _tree(file).get("findings").items
        line = written[index].span.line if index < len(written) else 1
        name = wrong[0] if wrong else "severity"
        raise _damaged(file, line, f"entry {index + 1} has no valid `{name}`")
    occurrence = Occurrence(*(fields[name] for name in Occurrence._fields))
    name, _, version = fields.get("pinned", "").partition("@")
    return KnownFinding(
        occurrence,
        SEVERITIES[fields["severity"]],
        fields["context"],
        frozenset(advisories),
        Pinned(name, version) if name else None,
        fields.get("field", ""),
        fields.get("words", ""),
        frozenset(filter(None, judged)),
    )


def _judgement(written: object) -> Judgement | None:
    if not isinstance(written, dict):
        return None
    given, gaps = written.get("given", {}), written.get("gaps", "")
    via, needs = written.get("via", []), written.get("needs", [])
    texts = [*given.values(), gaps] if isinstance(given, dict) else None
    if not (_are_strings(texts) and _are_paths(via) and _are_paths(needs)):
        return None
    return Judgement(*map(frozenset, (given.items(), via + needs, via, gaps.split())))


def _are_paths(items: object) -> bool:
    try:
        return isinstance(items, list) and not any(0 in os.fsencode(one) for one in items)
    except (TypeError, ValueError):
        return False


def _are_strings(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(one, str) for one in items)


def _tree(file: SourceFile) -> Value:
    """Read it again, with positions."""
    return read_yaml(Text.of(file), placeholders=False).first


def _damaged(file: SourceFile, line: int, cause: str) -> RunError:
    return RunError(
        f"{file.path}:{line}: the baseline is damaged: {cause}; "
        "mend it or restore it, as a new one would lack what other runs accepted"
    )
