"""Tells the few releases that bear on nodes from the many that do not, mostly without parsing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import KARPENTER
from nodevet.read.yaml import YamlStream

RELEASE_KINDS = ("HelmRelease", "Application", "ApplicationSet")
NODE_KEYS = ("amiSelectorTerms", "expireAfter")
POD_BUDGET = "PodDisruptionBudget"

_BUDGET_FIELDS = {"maxUnavailable": "0", "minAvailable": "100%"}  # with the value that blocks
_BUDGET_VALUE = regex(r"(maxUnavailable|minAvailable): *\"?\{\{[^}\n]*?Values[\w.]*\.(\w+)")


def may_block_drains(text: str) -> bool:
    """Whether a chart's templates and values may make a budget that allows no eviction."""
    if POD_BUDGET not in text:
        return False
    keys = {(key, _BUDGET_FIELDS[field]) for field, key in _BUDGET_VALUE.findall(text)}
    settings = (
        rf"""{key}["']?: *["']?{value}(?![\w.])"""
        for key, value in (*keys, *_BUDGET_FIELDS.items())
    )
    return any(re.search(setting, text) for setting in settings)


def matters(release: Release, streams: Iterable[YamlStream]) -> bool:
    """`streams` are its layers of values, which count even if they do not parse."""
    if release.chart == KARPENTER or release.local_chart is not None:
        return True
    if any(key in stream.source.value for stream in streams for key in NODE_KEYS):
        return True
    return any(name in NODE_KEYS for node in release.values.walk() for name, _ in node.pairs())


def with_node_keys(project: Project, among: Iterable[str]) -> list[str]:
    paths = list(among)
    return sorted({path for key in NODE_KEYS for path in project.mentioning(key, paths)})


def node_charts(project: Project) -> set[str]:
    """Return the folders of the local charts that may install Karpenter or its objects."""
    descriptions = project.named("Chart.yaml")
    if not descriptions:
        return set()
    folders, found = set(map(names.folder_of, descriptions)), set()
    for path in {*project.mentioning(KARPENTER), *with_node_keys(project, project.without_kind)}:
        found |= folders.intersection(names.folders_above(path))
    if project.mentioning(KARPENTER):
        found.update(_with_blocking_budgets(project, folders))
    if found:
        found.update(map(names.folder_of, project.mentioning("file://", descriptions)))
    return found


def _with_blocking_budgets(project: Project, charts: set[str]) -> Iterator[str]:
    for path in project.of_kind(POD_BUDGET):
        folder = f"/{path}".rpartition("/templates/")[0][1:]
        if folder in charts and "templates/" in path:
            texts = map(project.searchable, (path, *project.files_in(folder)))
            if may_block_drains(b"\n".join(texts).decode("latin-1")):
                yield folder


def may_hold_releases(project: Project, candidates: list[str]) -> list[str]:
    """Keep the files that name Karpenter, a node setting, or a chart or file that has one."""
    if not candidates:
        return []
    words = {KARPENTER, *NODE_KEYS}
    if charts := node_charts(project):
        words.update(names.name_of(folder) or "path" for folder in charts)
        words.add("ApplicationSet")  # its paths may be computed
    if values_files := with_node_keys(project, project.without_kind):
        words.update(map(names.name_of, values_files))
        words.update(("ApplicationSet", "environments:", ".Environment"))  # computed file names
    if values_files or with_node_keys(project, project.of_kind("ConfigMap")):
        words.add("valuesFrom")
    needles = [word.encode() for word in words]
    return [path for path in candidates if any(map(project.searchable(path).__contains__, needles))]
