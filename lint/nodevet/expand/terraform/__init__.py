"""Terraform and OpenTofu, evaluated as far as the files allow."""

from collections.abc import Collection, Iterator
from functools import partial
from importlib import import_module

from nodevet.catalogue import NODES
from nodevet.discover import names
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.targets import Files, Rank, Target, is_for_nodes, never


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    written = files.with_suffix("tf", "tofu", "hcl")
    if not (
        written or any(one.endswith(names.CONFIGURATION_SUFFIXES) for one in files.index.paths)
    ):
        return
    from nodevet.expand.terraform.layout import Layout, has_signs, mentions_nodes
    from nodevet.expand.terraform.variable_files import variable_sets

    index, kind = files.index, TargetKind.TERRAFORM
    layout = index.once(Layout)

    def target(name: str, entry: str, bound: set[str], shows: bool, *given: str) -> Target:
        rank = Rank.TERRAGRUNT if entry.endswith(".hcl") else Rank.TERRAFORM
        expand = partial(_expand, name, entry, frozenset(bound), shows, given)
        answers, anchors = is_for_nodes if shows else never, (*filter(None, given[:1]), entry)
        return Target(kind, name, entry, rank, bound, expand, answers, anchors=anchors)

    # A unit that others include is none by itself, so they come first.
    units = sorted(files.named("terragrunt.hcl"), key=lambda one: -one.count("/"))
    for path in sorted(units, key=lambda one: b"include" not in files.searchable(one)):
        yield target(names.folder_of(path) or ".", path, *layout.bound_of_unit(path))
    linked = {path for one in layout.folders.values() for path in one.linked}
    for folder, root in sorted(layout.folders.items()):
        # A folder whose files are all linked into others is a store of parts.
        if linked.issuperset(root.paths) or all(map(index.is_excluded, root.paths)):
            continue
        shows = any(one.has_signs for one in layout.with_modules([folder]))
        for own, paths in index.once(variable_sets)[folder]:
            name = (folder or ".") + (f" with {own.removeprefix(f'{folder}/')}" if own else "")
            is_shown = shows or any(has_signs(index.searchable(path)) for path in paths)
            yield target(name, root.entry, layout.bound_of(folder, paths), is_shown, own, *paths)
    for path in filter(names.is_template, written if files.query is NODES else ()):
        if names.suffix_of(path) != "hcl" and mentions_nodes(index, path):
            yield Target(kind, path, path, Rank.UNUSED, (), partial(_list, path), is_for_nodes)


def is_for_other_hosts(files: Files, script: str) -> bool:
    if not files.with_suffix("tf", "tofu", "hcl"):
        return False
    from nodevet.expand.terraform.layout import Layout

    return files.index.once(Layout).is_for_other_hosts(script)


def _expand(*arguments: object) -> Iterator[Expansion | Target]:
    yield from import_module("nodevet.expand.terraform.roots").expand(*arguments)


def _list(path: str, files: Files) -> list[Expansion]:
    files.diagnostics.skip(path, "it is a template of Terraform; check the files that it generates")
    return []
