"""Finds who installs each chart: releases, values files, or nobody."""

import posixpath
from collections.abc import Collection, Iterator
from functools import partial

from nodevet.catalogue import KINDS, NODES, Kind, holds
from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import (
    DEFAULTS,
    DESCRIPTION,
    REQUIREMENTS,
    is_chart_template,
    template_paths,
    values_paths,
    within,
)
from nodevet.expand.helm import installing
from nodevet.expand.model import Expansion, Release, TargetKind
from nodevet.expand.targets import EVERYTHING, Files, Rank, Target

_NAME = regex(rb"""(?m)^(?:\xef\xbb\xbf)?["']?name["']?: *["']?([\w.-]+)""")
_LOCAL_DEPENDENCY = regex(rb"""file://([^\n"',}#]*[^\s"',}#])""")
_FEW_FILES = 4
_MOST_BYTES = 1_500_000  # of a chart's templates, counted once for each values file in a subfolder


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    index = files.index
    for folder in _in_order(files):
        entry, name = posixpath.join(folder, DESCRIPTION), folder or "."
        target = partial(Target, TargetKind.CHART, rank=Rank.CHART, may_read=_bound(index, folder))
        if files.values_files:
            expand = partial(installing.by_flag, folder)
            yield target(name, entry, expand=expand, answers=lambda _: True, even_if_used=True)
        surplus = _surplus(index, folder, paths := _values_files(files, folder))
        for path in paths:
            install = installing.past_the_limit if path in surplus else installing.by_values_file
            yield target(path, path, expand=partial(install, folder, path), anchors=(path, entry))
        yield target(name, entry, expand=partial(installing.by_itself, folder))
        if files.query is NODES:
            name, expand = f"{name} (switched on)", partial(installing.switched_on, folder)
            yield target(name, entry, expand=expand, rank=Rank.SWITCHED_ON, even_if_used=True)


def release_target(index: Index, release: Release, folder: str, parent: Expansion) -> Target:
    name = f"{parent.name}:{release.name or names.name_of(folder)}".removeprefix(".:")
    expand, bound = partial(installing.by_release, folder, release, parent), _bound(index, folder)
    answers = partial(_values_speak_of, release)
    entry = release.span.path
    anchors = (entry, posixpath.join(folder, DESCRIPTION))
    return Target(
        TargetKind.CHART, name, entry, Rank.RELEASE, bound, expand, answers, anchors=anchors
    )


def _values_speak_of(release: Release, query: Kind) -> bool:
    texts = (one.text for node in release.values.walk() for one in (node, node.key) if one)
    written = "\n".join(text.value for text in texts if text).encode(errors="replace")
    return bool(release.post_render or release.post_renderers) or holds(written, query.words)


def _in_order(project: Project) -> list[str]:
    """Put first the charts that may install others, since those then have a user."""
    folders = [names.folder_of(path) for path in project.named(DESCRIPTION)]
    installers = [one for one in folders if EVERYTHING in _bound(project.index, one)]
    contents = {one: project.files_in(one, recursive=True) for one in installers}

    def mentions_of(folder: str) -> int:
        others = (paths for one, paths in contents.items() if one != folder)
        return sum(bool(project.holding([names.name_of(folder)], paths)) for paths in others)

    return list(dict.fromkeys([*sorted(installers, key=mentions_of), *folders]))


def _bound(index: Index, folder: str) -> frozenset[str]:
    return index.once(_reachable, folder)


def _reachable(index: Index, folder: str) -> frozenset[str]:
    """Its own files, and those of the charts that it refers to. An installer may name any."""
    project = Project(index)
    paths = project.files_in(folder, recursive=True)
    kinds = {kind for path in paths for kind in index.kinds.get(path, ())}
    listings = (one for one in paths if names.name_of(one) in (DESCRIPTION, REQUIREMENTS))
    others = {
        project.find(names.folder_of(path), reference.decode(errors="replace"))
        for path in listings
        for reference in _LOCAL_DEPENDENCY.findall(project.searchable(path))
    }
    others.update(index.follow(path) for path in paths if index.leads_through_link(path))
    applies = "Kustomization" in kinds and project.holding(KINDS["applier"].words, paths)
    others.update([""] * bool(applies or kinds & {*KINDS["release"].names}))
    found = (one for one in (folder, *others) if one is not None)
    return frozenset(one if one in index.listed else names.all_below(one) for one in found)


def _surplus(index: Index, folder: str, paths: list[str]) -> set[str]:
    """A large chart with many values files would use up the scan."""
    below = [one for one in paths if one.startswith(folder) and "/" in within(folder, one)]
    if len(below) <= _FEW_FILES:
        return set()
    size = sum(len(index.searchable(one)) for one in template_paths(Project(index), folder))
    return set(below[max(_FEW_FILES, _MOST_BYTES // (size or 1)) :])


def _values_files(project: Project, folder: str) -> list[str]:
    """List its other `values*.yaml`, and each `<chart name>.yaml`."""
    own = [one for one in values_paths(project, folder) if within(folder, one) != DEFAULTS]
    description = project.searchable(posixpath.join(folder, DESCRIPTION))
    written = _NAME.search(description)
    name = written[1].decode(errors="replace") if written else names.name_of(folder)
    namesakes = project.named(f"{name}.yaml", f"{name}.yml")
    free = (one for one in namesakes if ".github/" not in one)
    found = dict.fromkeys([*own, *(one for one in free if not is_chart_template(project, one))])
    return [path for path in found if not project.index.is_excluded(path)]
