"""Rebuild the AMI, Bottlerocket and instance tables from checkouts of the upstream repositories."""

import argparse
import subprocess
import sys
from pathlib import Path

from tools.refresh import amazon, bottlerocket, instances
from tools.refresh.tables import SourceError, differences, read_table, write_table

_BUNDLED = Path(__file__).resolve().parents[2] / "schemas/nodevet_schemas/facts"
_SOURCES = {
    "amazon-eks-ami": ("eks-amis.csv", amazon.rebuilt),
    "bottlerocket-project-website": ("bottlerocket.csv", bottlerocket.rebuilt),
    "karpenter-provider-aws": ("instance-types.csv", instances.rebuilt),
}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.refresh", description=__doc__)
    for repository, (name, _) in _SOURCES.items():
        parser.add_argument(
            f"--{repository}", dest=repository, type=Path, metavar="DIR", help=f"for {name}"
        )
    parser.add_argument("--tables", type=Path, default=_BUNDLED, metavar="DIR")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on a change")
    options = parser.parse_args(arguments)
    checkouts = {one: vars(options)[one] for one in _SOURCES if vars(options)[one]}
    if not checkouts:
        parser.error("name at least one checkout")
    try:
        changed = [_refresh(*pair, options.tables, options.check) for pair in checkouts.items()]
    except (OSError, SourceError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return int(options.check and any(changed))


def _refresh(repository: str, checkout: Path, tables: Path, only_check: bool) -> bool:
    name, rebuilt = _SOURCES[repository]
    columns, before = read_table(tables / name)
    after = [{one: row.get(one, "") for one in columns} for row in rebuilt(checkout, before)]
    changes = differences(before, after)
    print(f"{name}: {len(after):,} rows, {len(changes):,} changed", *changes, sep="\n  ")
    if not only_check:
        write_table(tables / name, columns, after)
    return before != after


if __name__ == "__main__":
    sys.exit(main())
