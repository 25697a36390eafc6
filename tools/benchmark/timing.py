"""Times commands in alternating runs, and makes sure that each did its job."""

import json
import sys
from collections.abc import Sequence, Set
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tools.measure import Run, measure

HERE = Path(__file__).resolve().parent
FLOOR = (sys.executable, "-P", str(HERE / "floor.py"))
CONFTEST = ("conftest", "test", "--no-color", "-p", str(HERE / "four_checks.rego"), ".")


class BenchmarkError(Exception):
    """A run did not do its job, so its time would mean nothing."""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


class Command(NamedTuple):
    words: Sequence[str]
    folder: Path

    def run(self) -> Run:
        run = measure(self.words, self.folder)
        # Findings exit with 1, but so does a crash, which prints no report.
        if run.status not in (0, 1) or not run.output:
            raise BenchmarkError(f"`{' '.join(self.words)}` failed in {self.folder}: {run.errors}")
        return run


def verified(scan: Command, planted: Set[tuple[str, str]]) -> Command:
    """Run a scan once, which also warms the caches, and look for the planted findings."""
    report = json.loads(Command([*scan.words, "--format", "json"], scan.folder).run().output)
    if missed := planted - {(one["rule"], one["path"]) for one in report["findings"]}:
        rule, path = min(missed)
        raise BenchmarkError(
            f"{len(missed)} planted in {scan.folder.name} not reported, such as {rule} in {path}"
        )
    return scan


def side_by_side(rounds: int, *commands: Command) -> list[Cost]:
    """Alternate the runs, so that a change in the machine's load hits all alike."""
    runs = [[command.run() for command in commands] for _ in range(rounds)]
    return [
        Cost(median(one.seconds for one in same), max(one.mebibytes for one in same))
        for same in zip(*runs, strict=True)
    ]
