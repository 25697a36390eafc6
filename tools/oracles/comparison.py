"""Judges what nodevet makes of a project by what the real tool makes of it."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from nodevet.core.diagnostics import Diagnostics, Fault
from nodevet.core.values import Value
from nodevet.discover.index import Index
from nodevet.discover.listing import list_files
from nodevet.discover.stores import DiskStore
from nodevet.plan.plan import Plan


class Built(NamedTuple):
    objects: list[dict[str, Any]]  # the pools and classes, as the API server would get them


class Refused(NamedTuple):
    message: str


class Excused(NamedTuple):
    """No answer is right: versions of the tool differ, or another way to run it succeeds."""

    reason: str


Answer = Built | Refused | Excused


@dataclass
class Comparison:
    files: Mapping[str, str | bytes]
    counts: Counter[str] = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)


def compare(tool: str, seed: str) -> Comparison:
    """A tool's module has `generate(Random) -> files` and `build(folder) -> Answer`."""
    oracle = import_module(f"tools.oracles.{tool}")
    result = Comparison(oracle.generate(Random(f"{tool} {seed}")))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_project(folder, result.files)
        plan = Plan(Index(DiskStore(folder, list_files(folder, [folder], Diagnostics()))))
        plan.expand_nodes()
        answer = oracle.build(folder)
    result.counts[type(answer).__name__.lower()] += 1
    result.disagreements += _disagreements(plan, answer, result.counts)
    return result


def write_project(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def _disagreements(plan: Plan, answer: Answer, counts: Counter[str]) -> Iterator[str]:
    problems = [one for one in plan.diagnostics.problems if one.fault is not Fault.DORMANT]
    yield from (f"nodevet crashed: {one.error!r}" for one in plan.diagnostics.crashes)
    if isinstance(answer, Refused):
        if not problems:
            yield f"nodevet gives no error, but the tool does: {answer.message}"
        return
    on_purpose = (Fault.DUPLICATE_KEY, Fault.CONFLICT)  # errors even where the tool goes on
    for problem in (one for one in problems if one.fault not in on_purpose):
        yield f"only nodevet refuses {problem.span}: {problem.cause}"
    if isinstance(answer, Built):
        yield from _compared_objects(plan, answer.objects, counts)


def _compared_objects(
    plan: Plan, objects: list[dict[str, Any]], counts: Counter[str]
) -> Iterator[str]:
    """What comes from an undecided or switched-on arm need not be built; if it is, one must fit."""
    ours = [one for made in plan.deployments for one in made.documents if not one.patch]
    unmatched = [one for one in ours if not one.conditional]
    for theirs in objects:
        kind, name = theirs["kind"], theirs.get("metadata", {}).get("name")
        trials = []
        for document in (one for one in ours if one.kind == kind):
            tally: Counter[str] = Counter()
            found = list(_differences(document.root, theirs, f"{kind}/{name}", tally))
            is_taken = document not in unmatched
            trials.append((len(found), is_taken, tally["unknown"], found, tally, document))
        if not trials:
            yield f"nodevet has no {kind}/{name}"
            continue
        *_, found, tally, document = min(trials, key=lambda trial: trial[:3])
        unmatched = [one for one in unmatched if one is not document]
        counts.update(tally)
        yield from found
    yield from (f"only nodevet has {one.kind}/{one.name}" for one in unmatched)


def _differences(ours: Value, theirs: Any, path: str, tally: Counter[str]) -> Iterator[str]:
    if ours.unknown:
        tally["unknown"] += _leaves(theirs)
    elif isinstance(theirs, dict) and isinstance(ours.plain(), dict):
        for key in sorted({*theirs, *dict(ours.pairs())}):
            yield from _differences(ours.get(key), theirs.get(key), f"{path}.{key}", tally)
    elif isinstance(theirs, list) and ours.open:
        tally["unknown"] += _leaves(theirs)
    elif isinstance(theirs, list) and theirs and len(ours.items) == len(theirs):
        for index, (item, other) in enumerate(zip(ours.items, theirs, strict=True)):
            yield from _differences(item, other, f"{path}[{index}]", tally)
    elif ours.plain() == theirs and isinstance(ours.plain(), bool) == isinstance(theirs, bool):
        tally["equal"] += 1
    else:
        yield f"{path} is {ours.plain()!r}, but the tool gives {theirs!r}"


def _leaves(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(map(_leaves, inner)) or 1
