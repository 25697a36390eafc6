"""Runs a plain `--fix` on copies of repositories, and compares what Helm and Kustomize build.

    python -m tools.compare_fixes REPOSITORY... [--typos N] [--seed TEXT]

The output may differ only in pools and classes, only by words that the fixes took out or put in,
and in nothing that replaces nodes. What an edited file can reach is built: overlays, charts with
each of their values files, and loose manifests as Flux builds them. Nothing is fetched.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from nodevet.discover.names import folder_of
from nodevet.expand.chart_layout import holds_node_object
from nodevet.expand.gitops.loader import KustomizationLoader
from nodevet.expand.helm.charts import Chart, values_file
from nodevet.expand.references import KUSTOMIZATION_NAMES
from nodevet.expand.targets import Files
from tools.compare_helm import charts_in, files_of, helm_template, other_values
from tools.compare_kustomize import kustomize_build, may_fetch
from tools.oracles.fixes.building import objects_in
from tools.oracles.fixes.effects import Field, at, differing, dotted, harm, leaves
from tools.oracles.fixes.typos import plant_typos

Builder = Callable[[Path], subprocess.CompletedProcess[str]]  # given a copy of the repository

_WORD = re.compile(r"\w+")


@dataclass
class Comparison:
    counts: Counter[str] = field(default_factory=Counter)
    differences: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def plain_fix(root: Path) -> Counter[str]:
    """Return how many fixes are applied, and how many are left as unsafe or refused."""
    command = [sys.executable, "-m", "nodevet", "check", "--fix"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    said = dict(re.findall(r"(?m)^(Fixed|Left) (\d*)", done.stderr))
    if done.returncode not in (0, 1) or "Fixed" not in said:
        raise RuntimeError(f"nodevet failed in {root}: {done.stderr}")
    applied, left = (int(said.get(verb) or 0) for verb in ("Fixed", "Left"))
    return Counter({"fixes applied": applied, "fixes left": left})


def compare(
    repository: Path,
    typos: int = 0,
    seed: str = "",
    fix: Callable[[Path], Counter[str]] = plain_fix,
) -> Comparison:
    result = Comparison()
    with tempfile.TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old").resolve(), Path(scratch, "new").resolve()
        shutil.copytree(repository, old, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        subprocess.run(["git", "init", "--quiet", old], check=True)
        if typos:
            result.counts["typos planted"] = plant_typos(
                old, typos, Random(f"{seed} {repository.name}")
            )
        shutil.copytree(old, new, symlinks=True)
        result.counts.update(fix(new))
        edited = _edited(old, new)
        result.counts["files edited"] = len(edited)
        unbuilt = set(edited)
        for name, reached, builder in _builds(old, edited):
            before = builder(old)
            if before.returncode:
                result.left_out.append(f"{name}: {' '.join(before.stderr.split())[:200]}")
                continue
            words = {word for path in reached for word in _edited_words(old / path, new / path)}
            found = _differences(before.stdout, builder(new), words, partial(builder, old), result)
            result.differences += (f"{name}: {one}" for one in found)
            result.counts[f"builds compared, {before.args[0]}"] += 1
            unbuilt -= reached
        result.counts["files edited, in no build compared"] = len(unbuilt)
        result.left_out += (
            f"{path}: no build that was compared reads it" for path in sorted(unbuilt)
        )
    return result


def _edited(old: Path, new: Path) -> set[str]:
    files = (
        one.relative_to(old) for one in old.rglob("*") if one.is_file() and not one.is_symlink()
    )
    return {one.as_posix() for one in files if (old / one).read_bytes() != (new / one).read_bytes()}


def _edited_words(old: Path, new: Path) -> Iterator[str]:
    """Yield the words that come or go. If only quotes or indentation change, those of the line."""
    had, has = (one.read_text(errors="replace").splitlines() for one in (old, new))
    for tag, start, end, new_start, new_end in SequenceMatcher(None, had, has, False).get_opcodes():
        gone, come = had[start:end], has[new_start:new_end]
        if tag != "equal" and len(gone) != len(come):
            yield from _WORD.findall(" ".join(gone + come))
        elif tag != "equal":
            for pair in zip(gone, come, strict=True):
                was, now = (Counter(_WORD.findall(line)) for line in pair)
                yield from (was - now) + (now - was) or now


def _builds(root: Path, edited: set[str]) -> Iterator[tuple[str, set[str], Builder]]:
    """Yield each build that an edited file can reach, with those files."""
    if not edited:
        return
    files = files_of(root)
    loose = set(edited)
    for name, reached, builder in (*_overlays(files, edited), *_renderings(files, edited)):
        loose -= reached
        yield name, reached, builder
    for path in sorted(one for one in loose if one.endswith((".yaml", ".yml", ".json"))):
        yield path, {path}, partial(_built_alone, path)


def _overlays(files: Files, edited: set[str]) -> Iterator[tuple[str, set[str], Builder]]:
    loader = KustomizationLoader(files)
    for folder in map(folder_of, files.named(*KUSTOMIZATION_NAMES)):
        base = loader.build_of(folder)
        build = loader.finished(base)
        read = {
            path for one in build.tree for path in (*one.resources, *one.inputs, *one.data_files)
        }
        if edited & read and not (base.is_component or may_fetch(build)):
            yield folder or ".", edited & read, partial(_built_overlay, folder)


def _built_overlay(folder: str, root: Path) -> subprocess.CompletedProcess[str]:
    return kustomize_build(root / folder)


def _built_alone(path: str, root: Path) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kustomization.yaml").write_text(json.dumps({"resources": [str(root / path)]}))
        return kustomize_build(Path(folder))


def _renderings(files: Files, edited: set[str]) -> Iterator[tuple[str, set[str], Builder]]:
    for chart in (one for one in charts_in(files) if not one.is_library):
        folders = tuple(f"{one.folder}/".lstrip("/") for one in chart.family)
        own = other_values(files, chart)
        within = {path for path in edited if path.startswith(folders)}.difference(own)
        elsewhere = [
            one for one in sorted(edited - within - {*own}) if _may_be_values(files, one, chart)
        ]
        for values in ([], *([one] for one in (*own, *elsewhere))):
            if reached := within | edited.intersection(values):
                name = " --values ".join([chart.folder or ".", *values])
                yield name, reached, partial(_rendered, chart, values)


def _may_be_values(files: Files, path: str, chart: Chart) -> bool:
    templates = (file for member in chart.family for file in member.templates.values())
    file = files.read(path) if path.endswith((".yaml", ".yml")) else None
    if not (file and any(map(holds_node_object, templates))):
        return False
    keys = values_file(files, file).values.entries.keys()
    return "kind" not in keys and not keys.isdisjoint(chart.defaults.entries)


def _rendered(chart: Chart, values: list[str], root: Path) -> subprocess.CompletedProcess[str]:
    return helm_template(root, chart, [f"--values={root / one}" for one in values])


def _differences(
    before: str,
    after: subprocess.CompletedProcess[str],
    words: set[str],
    build_again: Callable[[], subprocess.CompletedProcess[str]],
    result: Comparison,
) -> Iterator[str]:
    if after.returncode:
        yield f"it no longer builds: {' '.join(after.stderr.split())[:200]}"
        return
    old, new = objects_in(before), objects_in(after.stdout)
    if len(old) != len(new):
        yield f"it has {len(new)} objects in place of {len(old)}"
        return
    result.counts["objects compared"] += len(old)
    changed = [index for index, one in enumerate(old) if differing(one, new[index])]
    again = objects_in(build_again().stdout) if changed else []
    for index in changed:
        was, now = old[index], new[index]
        random = differing(was, again[index])  # such as a key that the chart draws
        fields = [one for one in differing(was, now) if one not in random]
        strays = [one for one in fields if words.isdisjoint(_words_at(one, was, now))]
        wrongs = [
            *harm(was, now),
            *(f"{dotted(one)} changes, and no fix says so" for one in strays),
        ]
        if fields:
            result.counts["objects changed"] += 1
            yield from (f"{at(was, 'kind')} {at(was, 'metadata', 'name')}: {one}" for one in wrongs)


def _words_at(place: Field, *objects: Any) -> list[str]:
    values = (leaves(one).get(place, "") for one in objects)
    return _WORD.findall(" ".join([dotted(place), *values]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--typos", type=int, default=0, help="the most to plant in each copy first")
    parser.add_argument("--seed", default="1", help="chooses the typos")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for root in map(Path.resolve, arguments.repositories):
        one = compare(root, arguments.typos, arguments.seed)
        counts.update(one.counts, repositories=1, differences=len(one.differences))
        print(f"{root.name}: {one.counts['fixes applied']} fixes applied", flush=True)
        counts["repositories edited"] += bool(one.counts["files edited"])
        for line in (*(f"left out: {line}" for line in one.left_out), *one.differences):
            print(f"{root.name}: {line}", flush=True)
    for label, count in sorted(counts.items()):
        print(f"{count:6} {label}")
    return int(counts["differences"] > 0)


if __name__ == "__main__":
    sys.exit(main())
