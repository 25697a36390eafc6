"""Shows that pruning changes no answer.

    python -m tools.compare_pruning [--most N] PROJECT...

For each project it compares a scan with an exhaustive one, and `check PATH` with the whole scan
narrowed to PATH. It also holds each target's reads against its bound.
"""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

from typer.testing import CliRunner

from nodevet.catalogue import KINDS, NODES
from nodevet.cli.application import app
from nodevet.discover import names
from nodevet.engine.workspace import Request, Workspace
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.plan.plan import Plan

# These are said of a PATH only because it was named.
_ABOUT_ARGUMENTS = ("the settings exclude it", "it is neither a manifest")

_Report = dict[str, list[dict[str, Any]]]


def differences(project: Path, options: Sequence[str] = (), most: int = 40) -> Iterator[str]:
    """Try up to `most` paths: half of them with findings, where there are so many."""
    with chdir(project):
        whole = _report(options)
        with patch.dict(os.environ, NODEVET_EXHAUSTIVE="1"):
            yield from _unequal("exhaustive", whole, _report(options))
        plan = Workspace(Request()).scan().plan
        yield from _beyond_bounds(plan)
        named = {one["path"] for each in whole["findings"] for one in (each, *each["related"])}
        named.update(one["path"] for one in whole["skipped"])
        others = {*plan.files.index.paths, *map(names.folder_of, named)} - named - {""}
        for paths in (named, others):
            real = sorted(one for one in paths if os.path.exists(one) and not os.path.islink(one))
            for path in Random(0).sample(real, min(len(real), most // 2)):
                yield from _unequal(path, _narrowed(whole, path), _report([*options, "--", path]))


def _report(arguments: Sequence[str]) -> _Report:
    done = CliRunner().invoke(app, ["check", "--format", "json", *arguments])
    if done.exit_code not in (0, 1):
        raise RuntimeError(done.stderr)
    report = json.loads(done.stdout)
    skipped = [one for one in report["skipped"] if not one["reason"].startswith(_ABOUT_ARGUMENTS)]
    return {"findings": report["findings"], "skipped": skipped}


def _narrowed(whole: _Report, path: str) -> _Report:
    def concerns(entry: dict[str, Any]) -> bool:
        places = (entry, *entry.get("related", ()))
        return any(f"{one['path']}/".startswith(f"{path}/") for one in places)

    return {part: list(filter(concerns, entries)) for part, entries in whole.items()}


def _unequal(how: str, expected: _Report, found: _Report) -> Iterator[str]:
    for part in expected:
        yield from (f"{how} lacks {one}" for one in expected[part] if one not in found[part])
        yield from (f"{how} adds {one}" for one in found[part] if one not in expected[part])


def _beyond_bounds(plan: Plan) -> Iterator[str]:
    index, planner = plan.files.index, plan.planner
    for query in (NODES, KINDS["pod-budget"], KINDS["disruption-mark"]):
        graph = planner.choice(query).graph
        for done in planner.run(query).evaluations:
            # Whether a chart lies above a file is asked of the listing alone.
            read = (one for one in done.files.reads if names.name_of(one) != DESCRIPTION)
            for path in filter(index.decoded.get, read):
                reach = graph.above([path])
                if not any(
                    one.target.entry in reach.paths or reach.is_in_bound_of(one.target)
                    for one in done.lineage
                ):
                    yield f"the {done.target.kind} {done.target.name} reads {path} beyond its bound"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--most", type=int, default=40, help="how many paths to try in each")
    arguments, total = parser.parse_args(), 0
    for project in arguments.projects:
        found = list(differences(project.absolute(), most=arguments.most))
        print(f"{project.name}: {len(found)} differences", *found, sep="\n  ", flush=True)
        total += len(found)
    raise SystemExit(total > 0)


if __name__ == "__main__":
    main()
