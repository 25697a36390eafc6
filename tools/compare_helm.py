"""Compare nodevet's rendering of charts with that of `helm template`.

    python tools/compare_helm.py FOLDER_OF_REPOSITORIES [--all-charts] [--values FILE]

Each chart is rendered with its defaults, and with each of its values files. Nothing is fetched,
so Helm cannot build a chart whose remote dependencies are not in the repository.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nodevet.catalogue import NODES
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.source import SourceFile
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Absent, Mapping, Plain, Sequence, Value
from nodevet.core.versions import Version, Versions
from nodevet.discover.decoding import decode
from nodevet.discover.index import Index
from nodevet.discover.listing import list_files
from nodevet.discover.names import folder_of, name_of
from nodevet.discover.stores import DiskStore
from nodevet.expand.chart_layout import DEFAULTS, DESCRIPTION, holds_node_object, values_paths
from nodevet.expand.helm.charts import Chart, Installation, chart_at, values_file
from nodevet.expand.helm.documents import Collector, is_node_object
from nodevet.expand.helm.rendering import Renderer
from nodevet.expand.manifests import objects_in
from nodevet.expand.model import Document, Release
from nodevet.expand.targets import Context, Files
from nodevet.read.yaml import read_yaml

KUBERNETES = "1.34.0"
RELEASE = "compared"


class Comparison(NamedTuple):
    name: str
    verdicts: list[tuple[Document, str]]  # `equal`, `equal where known`, or what differs
    refusal: str | None = None  # why it is not compared


def compare_repository(
    root: Path, extra_values: Iterable[Path] = (), *, all_charts: bool = False
) -> Iterator[Comparison]:
    given = [decode(str(path.resolve()), path.read_bytes()) for path in extra_values]
    files = files_of(root, given)
    for chart in charts_in(files):
        templates = [file for member in chart.family for file in member.templates.values()]
        if chart.is_library or not (all_charts or any(map(holds_node_object, templates))):
            continue
        nothing = Mapping({}, Text.at("", chart.span))
        yield _compare(root, files, Installation(chart, chart.name, chart.span, nothing), [])
        for file in (*filter(None, map(files.read, other_values(files, chart))), *given):
            user = Installation(chart, chart.name, chart.span, values_file(files, file).values)
            yield _compare(root, files, user, ["--values", str(root / file.path)])


def files_of(root: Path, given: Iterable[SourceFile] = ()) -> Files:
    index = Index(DiskStore(root, list_files(root, [root], Diagnostics())))
    versions = Versions(Version.parse(KUBERNETES))
    return Files(index, Context(NODES, None, {}, lambda _: versions, list(given)))


def charts_in(files: Files) -> Iterator[Chart]:
    return filter(None, (chart_at(files, folder_of(one)) for one in files.named(DESCRIPTION)))


def other_values(files: Files, chart: Chart) -> list[str]:
    return [one for one in values_paths(files, chart.folder) if name_of(one) != DEFAULTS]


def _compare(root: Path, files: Files, user: Installation, options: list[str]) -> Comparison:
    name = " ".join([user.chart.folder, *(Path(option).name for option in options)])
    holders = (f"{chart.folder}/charts".lstrip("/") for chart in user.chart.family)
    if any(path.endswith(".tgz") for holder in holders for path in files.files_in(holder)):
        return Comparison(name, [], "nodevet does not unpack its subcharts")
    done = helm_template(root, user.chart, options)
    if done.returncode:
        return Comparison(name, [], " ".join(done.stderr.split())[:200])
    stream = read_yaml(Text.of(SourceFile("helm", done.stdout)), placeholders=False)
    version = Absent(user.values.source)
    release = Release(RELEASE, user.span, user.values, version, namespace=RELEASE)
    renderer = Renderer(files, user._replace(release=release))
    ours = Collector(renderer, files).documents(NODES)
    theirs = [Document(found) for found in objects_in(stream.documents)]
    return Comparison(name, list(_verdicts(ours, theirs)))


def helm_template(root: Path, chart: Chart, options: list[str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as scratch:
        _copy(root, chart, Path(scratch, "chart"))
        command = ["helm", "template", RELEASE, f"{scratch}/chart", "--namespace", RELEASE]
        command += ["--kube-version", KUBERNETES, "--skip-schema-validation", *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def _copy(root: Path, chart: Chart, target: Path) -> None:
    """Do what `helm dependency build` does for `file://` dependencies."""
    shutil.copytree(root / chart.folder, target, ignore_dangling_symlinks=True)
    for dependency in chart.dependencies:
        inner, place = dependency.chart, target / "charts" / dependency.name
        if inner and chart not in inner.family and not place.exists():
            _copy(root, inner, place)


def _verdicts(ours: list[Document], theirs: list[Document]) -> Iterator[tuple[Document, str]]:
    unmatched = list(ours)
    for real in theirs:
        alike = [one for one in unmatched if one.kind == real.kind]
        tried = [(list(_differences(one.root, real.root.plain(), "")), one) for one in alike]
        if not tried:
            yield real, "nodevet does not render it"
            continue
        found, best = min(tried, key=lambda pair: (len(set(pair[0]) - {HOLE}), len(pair[0])))
        unmatched.remove(best)
        wrong = [difference for difference in found if difference != HOLE]
        yield real, "; ".join(wrong) or ("equal where known" if found else "equal")
    yield from ((one, "Helm does not render it") for one in unmatched if not one.conditional)


def _differences(ours: Value, real: Plain, path: str) -> Iterator[str]:
    """Yield HOLE for each place that nodevet leaves unknown, and that may be what Helm has."""
    if isinstance(ours, Mapping) and isinstance(real, dict):
        names = {*real, *(name for name, _ in ours.pairs())}
        for name in sorted(names):
            yield from _differences(ours.get(name), real.get(name), f"{path}.{name}")
    elif isinstance(ours, Sequence) and isinstance(real, list) and len(ours.items) == len(real):
        for index, (item, other) in enumerate(zip(ours.items, real, strict=True)):
            yield from _differences(item, other, f"{path}[{index}]")
    elif isinstance(ours, Sequence) and ours.open:
        yield HOLE
    elif ours.unknown:
        yield from _text_differences(HOLE if ours.text is None else ours.text.value, real, path)
    elif ours.plain() != real or isinstance(ours.plain(), bool) != isinstance(real, bool):
        yield f"{path} is {ours.plain()!r}, not {real!r}"


def _text_differences(written: str, real: Plain, path: str) -> Iterator[str]:
    if written != real:
        pattern = ".*".join(re.escape(part.strip()) for part in written.split(HOLE))
        is_possible = re.fullmatch(pattern, str(real).strip(), re.DOTALL)
        yield HOLE if is_possible else f"{path} is {written!r}, not {real!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one repository in each subfolder")
    parser.add_argument("--all-charts", action="store_true", help="also those without node objects")
    parser.add_argument(
        "--values", type=Path, action="append", default=[], help="one more rendering"
    )
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for root in sorted(path for path in arguments.folder.resolve().iterdir() if path.is_dir()):
        for comparison in compare_repository(
            root, arguments.values, all_charts=arguments.all_charts
        ):
            counts[f"renderings {'left out' if comparison.refusal else 'compared'}"] += 1
            if comparison.refusal:
                print(f"{root.name}/{comparison.name}: {comparison.refusal}")
            for document, verdict in comparison.verdicts:
                sort = "node objects" if is_node_object(document) else "other objects"
                is_equal = verdict.startswith("equal")
                counts[f"{sort}, {verdict if is_equal else 'different'}"] += 1
                if not is_equal:
                    print(
                        f"{root.name}/{comparison.name}: {document.kind} {document.name}: {verdict}"
                    )
    for label, count in sorted(counts.items()):
        print(f"{count:6} {label}")
    return int(any(label.endswith("different") for label in counts))


if __name__ == "__main__":
    sys.exit(main())
