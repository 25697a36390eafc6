"""Generate manifests, and compare nodevet's verdicts on them with a real API server's.

Each folder holds the CRDs of one Karpenter release, and is named after it (`1.14.1`). nodevet
judges each manifest twice: by its own schemas for that release, and by the CRDs with `--crd`.
"""

from __future__ import annotations

import argparse
import json
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tools.apiserver.generator import Json, apis_of, manifests, read_crds
from tools.apiserver.server import api_server

_RULES = ("schema-violation", "unknown-field")
_LONGEST_SHOWN = 1500


def nodevet_objections(samples: Sequence[Json], arguments: list[str]) -> dict[int, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for number, manifest in enumerate(samples):
            Path(folder, f"{number}.json").write_text(json.dumps(manifest, indent=1))
        command = [sys.executable, "-m", "nodevet", "check", "--format", "json", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"nodevet failed: {done.stderr}")
    found = defaultdict(list)
    for finding in json.loads(done.stdout)["findings"]:
        if finding["rule"] in _RULES and finding["severity"] == "error":
            found[int(Path(finding["path"]).stem)].append(finding["message"])
    return found


def count_disagreements(folder: Path, count: int, seed: str) -> int:
    crds = read_crds(folder)
    samples = manifests(apis_of(crds), count, f"{seed} {folder.name}")
    with api_server(crds) as server:
        theirs = [server.objection(manifest) for manifest in samples]
    ways = {
        "own schemas": ["--karpenter-version", folder.name],
        "--crd": [f"--crd={file.resolve()}" for file in sorted(folder.glob("*.yaml"))],
    }
    total = 0
    for way, arguments in ways.items():
        ours = nodevet_objections(samples, arguments)
        differing = [at for at, reason in enumerate(theirs) if (at in ours) != bool(reason)]
        for at in differing:
            print(f"  manifest: {json.dumps(samples[at])[:_LONGEST_SHOWN]}")
            print(
                f"    server: {theirs[at] or 'accepted'}\n    nodevet: {ours.get(at, 'accepted')}"
            )
        rejected = sum(map(bool, theirs))
        print(
            f"{folder.name}, {way}: {count} manifests, {rejected} rejected, {len(differing)} differ"
        )
        total += len(differing)
    return total


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.apiserver", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--count", type=int, default=2000, help="manifests for each release")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    counts = [count_disagreements(one, options.count, options.seed) for one in options.folders]
    return int(any(counts))


if __name__ == "__main__":
    sys.exit(main())
