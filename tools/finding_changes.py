"""Shows which findings a change to nodevet adds or removes on a folder of repositories.

python -m tools.finding_changes REPOSITORIES before.json    # on the old code: records
python -m tools.finding_changes REPOSITORIES before.json    # on the new code: compares
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def findings_in(repository: Path) -> list[str]:
    command = [sys.executable, "-m", "nodevet", "check", ".", "--format", "json"]
    done = subprocess.run(command, cwd=repository, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return [f"crash {repository.name}: {done.stderr.strip()}"]
    return [
        f"{one['severity']} {one['rule']} {repository.name}/{one['path']}:{one['line']}: "
        + one["message"]
        for one in json.loads(done.stdout)["findings"]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", type=Path, help="a folder with one checkout in each entry")
    parser.add_argument("record", type=Path, help="written if it does not exist, else compared")
    options = parser.parse_args()
    folders = sorted(path for path in options.repositories.iterdir() if path.is_dir())
    now = Counter(line for folder in folders for line in findings_in(folder))
    totals = Counter(line.partition(" ")[0] for line in now.elements())
    print(f"{len(folders)} repositories:", ", ".join(f"{n} {kind}" for kind, n in totals.items()))
    if not options.record.exists():
        options.record.write_text(json.dumps(now, indent=1), encoding="utf-8")
        return 0
    before = Counter(json.loads(options.record.read_text(encoding="utf-8")))
    for sign, lines in (("-", before - now), ("+", now - before)):
        for line in sorted(lines.elements()):
            print(sign, line)
    return int(before != now)


if __name__ == "__main__":
    sys.exit(main())
