"""Prints the table of docs/performance.md. Exits 1 if a target is missed, 2 if a run fails."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools.benchmark.rows import AGAINST_PEERS, HEADER, ROWS, Benchmark
from tools.benchmark.timing import BenchmarkError
from tools.measure import add_nodevet_option, checkouts


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.benchmark", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}, or growth (default: all)"
    )
    add_nodevet_option(parser)
    parser.add_argument(
        "--repositories", type=checkouts, default=[], help="for `real`: one checkout in each entry"
    )
    parser.add_argument("--rounds", type=int, default=5, help="the median of these is shown")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs here")
    options = parser.parse_args(arguments)
    if unknown := set(options.rows) - {*ROWS, "growth"}:
        parser.error(f"there is no row `{min(unknown)}`")
    if "real" in options.rows and not options.repositories:
        parser.error("the row `real` needs --repositories")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    wanted = set(options.rows or ROWS)
    options.rows = [name for name in ROWS if wanted & {name, name.partition("-")[0]}]
    peers = {peer for name, (peer, _) in AGAINST_PEERS.items() if name in options.rows}
    if "conftest" in peers and not shutil.which("conftest"):
        parser.error("conftest is not on the PATH")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options, status = parse(arguments), 0
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.keep or Path(temporary)) / f"seed-{options.seed}"
        benchmark = Benchmark(
            options.nodevet, work, options.rounds, options.seed, options.repositories
        )
        print(HEADER)
        for name in options.rows:
            try:
                for row in ROWS[name](benchmark):
                    print(row, flush=True)
                    status = max(status, int(not row.met))
            except BenchmarkError as error:
                print(f"{name}: {error}", file=sys.stderr)
                status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
