"""Run `python -m tools.benchmark`, with conftest on the PATH. It needs Linux or macOS."""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import nodevet
import nodevet_rules
from tools.benchmark import growth
from tools.benchmark.repositories import write_repository

HERE = Path(__file__).resolve().parent
NODEVET = [sys.executable, "-m", "nodevet", "check", "."]
FLOOR = [sys.executable, str(HERE / "floor.py"), "."]
STAGES = [sys.executable, str(HERE / "stages.py")]
CONFTEST = ["conftest", "test", "--no-color", "-p", str(HERE / "four_checks.rego"), "."]
RSS_UNITS_A_MIB = 1024 * 1024 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run_once(command: list[str], folder: Path) -> Cost:
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{' '.join(command)} failed in {folder}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / RSS_UNITS_A_MIB)


def side_by_side(rounds: int, *runs: tuple[list[str], Path]) -> list[Cost]:
    """Alternate the runs, so that a change in the machine's load hits all alike."""
    costs = [[run_once(*run) for run in runs] for _ in range(rounds)]
    return [
        Cost(median(one.seconds for one in same), max(one.mebibytes for one in same))
        for same in zip(*costs, strict=True)
    ]


def row(name: str, ours: Cost, other: Cost, against: str, target: float) -> str:
    ratio = ours.seconds / other.seconds
    return (
        f"| {name} | {ours.seconds:.2f} s, {ours.mebibytes:.0f} MiB "
        f"| {against}: {other.seconds:.2f} s | {ratio:.2f} | {target} |"
    )


def write_inputs(work: Path) -> tuple[Path, Path, Path]:
    dense = write_repository(work / "dense", 2000, dense=True)
    mixed = write_repository(work / "mixed", 5000)
    (one := work / "one").mkdir()
    shutil.copy(min(dense.rglob("*-class.yaml")), one)
    return one, mixed, dense


def profile_rows(work: Path, rounds: int) -> Iterator[str]:
    profiles = [
        [json.loads(subprocess.check_output(STAGES, cwd=folder)) for _ in range(rounds)]
        for folder in write_inputs(work)
    ]
    yield "| Stage | One class | 5,000 mixed | 2,000 Karpenter |\n|---|---|---|---|"
    for stage in profiles[0][0]:
        shares = (median(one[stage] / sum(one.values()) for one in same) for same in profiles)
        yield f"| {stage} | {' | '.join(f'{share:.0%}' for share in shares)} |"


def rows(work: Path, rounds: int) -> Iterator[str]:
    one, mixed, dense = write_inputs(work)
    yield "| Input | nodevet | Beside | Ratio | Target |\n|---|---|---|---|---|"
    ours, floor = side_by_side(rounds * 3, (NODEVET, one), (FLOOR, one))
    yield row("One class with user data", ours, floor, "floor", 1.8)
    for name, folder, target in (
        ("5,000 mixed files", mixed, 0.15),
        ("2,000 Karpenter files", dense, 1.0),
    ):
        ours, peer = side_by_side(rounds, (NODEVET, folder), (CONFTEST, folder))
        yield row(name, ours, peer, "conftest", target)
    large = write_repository(work / "large", 50_000)
    ours, small = side_by_side(rounds, (NODEVET, large), (NODEVET, mixed))
    yield row("50,000 mixed files", ours, small, "5,000", 11)
    yield growth_row(work, rounds, growth.overlays, 200)
    yield growth_row(work, rounds, growth.releases, 200)
    yield growth_row(work, rounds, growth.user_data_lines, 3000)


def growth_row(work: Path, rounds: int, write: Callable[[Path, int], Path], count: int) -> str:
    """The time of a project of size one is taken off, as start-up would hide faster growth."""
    folders = [write(work / f"{write.__name__}-{size}", size) for size in (count * 4, count, 1)]
    refusals = [*NODEVET, "--select", "unreadable-input"]
    if subprocess.run(refusals, cwd=folders[0], check=False, capture_output=True).returncode:
        sys.exit(f"{folders[0].name} is past a limit, so its time would mean nothing")
    *costs, start = side_by_side(rounds, *((NODEVET, folder) for folder in folders))
    whole, quarter = (one._replace(seconds=one.seconds - start.seconds) for one in costs)
    name = f"{count * 4:,} {write.__name__.replace('_', ' ')}, less start-up"
    return row(name, whole, quarter, f"{count:,}", 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the median of these is shown")
    parser.add_argument("--profile", action="store_true", help="show each stage's share instead")
    options = parser.parse_args()
    if not options.profile and not shutil.which("conftest"):
        parser.error("conftest is not on the PATH")
    for package in (nodevet, nodevet_rules):  # an installation has byte code
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as work:
        for line in (profile_rows if options.profile else rows)(Path(work), options.rounds):
            print(line, flush=True)


main()
