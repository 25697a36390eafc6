"""Compares nodevet with a real tool, which must be on the PATH, on generated projects.

python -m tools.oracles TOOL [--seed TEXT] [--projects N] [--keep FOLDER]

With `fixes` for TOOL, it judges what a plain `--fix` does to projects with planted faults.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tools.oracles.comparison import compare, write_project
from tools.oracles.fixes.judging import compare_fixes

_TOTALS = {
    "projects": ("built", "refused", "excused", "disagreeing"),
    "values": ("equal", "unknown"),
}
_TOTALS_OF_FIXES = {
    "faults": ("harmless", "harmful"),
    "targets": ("built",),
    "projects": ("disagreeing",),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["helm", "kustomize", "tofu", "fixes"])
    parser.add_argument("--seed", default="1")
    parser.add_argument("--projects", type=int, default=3000)
    parser.add_argument("--jobs", type=int, help="the default is one for each processor")
    parser.add_argument("--keep", type=Path, help="where to write the projects that disagree")
    arguments = parser.parse_args()
    seeds = [f"{arguments.seed}-{number}" for number in range(arguments.projects)]
    counts: Counter[str] = Counter()
    of_fixes = arguments.tool == "fixes"
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = pool.map(compare_fixes if of_fixes else partial(compare, arguments.tool), seeds)
        for seed, result in zip(seeds, results, strict=True):
            counts.update(result.counts)
            counts["disagreeing"] += bool(result.disagreements)
            for line in result.disagreements:
                print(f"{seed}: {line}", flush=True)
            if result.disagreements and arguments.keep:
                write_project(arguments.keep / seed, result.files)
    for title, names in (_TOTALS_OF_FIXES if of_fixes else _TOTALS).items():
        print(f"{title}: " + ", ".join(f"{counts[name]} {name}" for name in names))
    return 1 if counts["disagreeing"] else 0


if __name__ == "__main__":
    sys.exit(main())
