"""Compares nodevet with a real tool, which must be on the PATH, on generated projects.

python -m tools.oracles TOOL [--seed TEXT] [--projects N] [--keep FOLDER]
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tools.oracles.comparison import compare, write_project


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["helm", "kustomize", "tofu"])
    parser.add_argument("--seed", default="1")
    parser.add_argument("--projects", type=int, default=3000)
    parser.add_argument("--jobs", type=int, help="the default is one for each processor")
    parser.add_argument("--keep", type=Path, help="where to write the projects that disagree")
    arguments = parser.parse_args()
    seeds = [f"{arguments.seed}-{number}" for number in range(arguments.projects)]
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = pool.map(partial(compare, arguments.tool), seeds)
        for seed, result in zip(seeds, results, strict=True):
            counts.update(result.counts)
            counts["disagreeing"] += bool(result.disagreements)
            for line in result.disagreements:
                print(f"{seed}: {line}", flush=True)
            if result.disagreements and arguments.keep:
                write_project(arguments.keep / seed, result.files)
    for title, names in (
        ("projects", ("built", "refused", "excused", "disagreeing")),
        ("values", ("equal", "unknown")),
    ):
        print(f"{title}: " + ", ".join(f"{counts[name]} {name}" for name in names))
    return 1 if counts["disagreeing"] else 0


if __name__ == "__main__":
    sys.exit(main())
