"""Compares nodevet's builds with `kustomize build`, on every overlay that has node objects.

    python tools/compare_kustomize.py REPOSITORY...

Kustomize is never run on an overlay that would make it fetch something.
"""

from __future__ import annotations

import argparse
import difflib
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Plain, Sequence, Value
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.listing import list_files
from nodevet.discover.stores import DiskStore
from nodevet.expand.gitops.build import Build
from nodevet.expand.gitops.inputs import is_remote
from nodevet.expand.gitops.loader import KustomizationLoader
from nodevet.expand.model import Document
from nodevet.expand.references import KUSTOMIZATION_NAMES
from nodevet.plan.plan import Plan
from nodevet.read.yaml import read_yaml

NODE_KINDS = (
    *("NodePool", "Provisioner", "NodeClaim", "NodeOverlay"),
    *("EC2NodeClass", "AWSNodeTemplate", "NodeClass"),
)
_SECONDS_FOR_A_BUILD = 120


class Verdict(StrEnum):
    EQUAL = "equal"
    DIFFERENT = "different"
    NOT_LOCAL = "not run: it needs remote or missing resources"
    REFUSED = "refused by Kustomize"


class Comparison(NamedTuple):
    folder: str
    verdict: Verdict
    objects: int
    detail: str = ""


def compare(
    root: Path, kinds: tuple[str, ...] = NODE_KINDS, only: str | None = None
) -> Iterator[Comparison]:
    """Compare every overlay of a repository, or the one in the folder `only`."""
    project = Plan(Index(DiskStore(root, list_files(root, [root], Diagnostics())))).files
    loader = KustomizationLoader(project)
    for folder in [only] if only else map(names.folder_of, project.named(*KUSTOMIZATION_NAMES)):
        base = loader.build_of(folder)
        build = loader.finished(base)
        ours = [one.document for kind in kinds for one in build.objects(loader.wants.of_kind(kind))]
        ours = [one for one in ours if not one.patch]
        if may_fetch(build):
            if ours:
                yield Comparison(folder, Verdict.NOT_LOCAL, len(ours))
        elif not base.is_component and (ours or _mentions_any(build, kinds)):
            yield from _compared(root, folder, ours, kinds)


def _mentions_any(build: Build, kinds: tuple[str, ...]) -> bool:
    """Objects that nodevet lost must not keep their overlay from being compared."""
    files = {path for one in build.tree for path in one.resources}
    return not files.isdisjoint(build.files.of_kind(*kinds))


def may_fetch(build: Build) -> bool:
    if any(one.is_partial or one.charts for one in build.tree):
        return True
    streams = filter(None, map(build.files.stream, build.instructions))
    roots = (root for stream in streams for root in stream.documents if _gives_paths(root))
    fields = (value for root in roots for name, value in root.pairs() if name != "apiVersion")
    return any(is_remote(node.string or "") for field in fields for node in field.walk())


def _gives_paths(root: Value) -> bool:
    is_kustomization = names.name_of(root.span.path) in KUSTOMIZATION_NAMES
    return is_kustomization or root.get("apiVersion").string == "builtin"


def kustomize_build(folder: Path) -> subprocess.CompletedProcess[str]:
    # Flux lets a kustomization list files outside its folder.
    command = ["kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", str(folder)]
    return subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS_FOR_A_BUILD)


def _compared(
    root: Path, folder: str, ours: list[Document], kinds: tuple[str, ...]
) -> Iterator[Comparison]:
    done = kustomize_build(root / folder)
    if done.returncode:
        yield Comparison(folder, Verdict.REFUSED, len(ours), done.stderr.strip())
        return
    stream = read_yaml(Text.of(SourceFile("output", done.stdout)), placeholders=False)
    theirs = [one for one in map(Document, stream.documents) if one.kind in kinds]
    difference = "\n".join(
        difflib.unified_diff(_lines(theirs), _lines(ours), "kustomize", "nodevet")
    )
    if ours or theirs:
        verdict = Verdict.DIFFERENT if difference else Verdict.EQUAL
        yield Comparison(folder, verdict, len(theirs), difference)


def _lines(documents: list[Document]) -> list[str]:
    dumps = (json.dumps(_as_written(one.root), indent=1, sort_keys=True) for one in documents)
    return "\n".join(sorted(dumps)).splitlines()


def _as_written(node: Value) -> Plain:
    """To Kustomize a placeholder is text."""
    if isinstance(node, Mapping):
        return {name: _as_written(value) for name, value in node.entries.items()}
    if isinstance(node, Sequence):
        return [_as_written(item) for item in node.items]
    return node.text.value if node.unknown and node.text else node.plain()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--kinds", default=",".join(NODE_KINDS), help="the kinds to compare")
    arguments = parser.parse_args()
    overlays: Counter[Verdict] = Counter()
    objects: Counter[Verdict] = Counter()
    for root in arguments.repositories:
        for one in compare(root.resolve(), tuple(arguments.kinds.split(","))):
            overlays[one.verdict] += 1
            objects[one.verdict] += one.objects
            if one.verdict is not Verdict.EQUAL:
                print(f"{root / one.folder}: {one.verdict}\n{one.detail}".rstrip())
    for verdict in Verdict:
        print(f"{verdict}: {overlays[verdict]} overlays, {objects[verdict]} objects")
    return 1 if overlays[Verdict.DIFFERENT] else 0


if __name__ == "__main__":
    sys.exit(main())
