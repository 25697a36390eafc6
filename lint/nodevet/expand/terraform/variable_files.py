"""Which `.tfvars` files belong to which root, and the values that they give."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable

from nodevet.core.diagnostics import Skipped
from nodevet.core.text import Text
from nodevet.core.values import Absent, Value
from nodevet.discover import names
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import Opaque
from nodevet.expand.terraform.configuration import Configuration, Library
from nodevet.expand.terraform.modules import Inputs
from nodevet.read.hcl import Attribute

_SUFFIXES = (".tfvars", ".tfvars.json")


def automatic_files(library: Library, folder: str) -> list[str]:
    """List the files that Terraform loads by itself, in its order."""
    paths = sorted(library.project.files_in(folder))
    return [path for path in paths if is_main_file(path)] + [
        path for path in paths if path.removesuffix(".json").endswith(".auto.tfvars")
    ]


def is_main_file(path: str) -> bool:
    return names.name_of(path).removesuffix(".json") == "terraform.tfvars"


def named_files(
    library: Library, roots: list[Configuration], folders: Collection[str]
) -> dict[str, list[str]]:
    """Give each root the files that are passed to it with `-var-file`.

    `folders` are all that hold a configuration.
    """
    found = defaultdict(list)
    for path in library.project.with_suffix("tfvars", "json"):
        root = _root_of(library, path, roots, folders) if path.endswith(_SUFFIXES) else None
        if root and path not in automatic_files(library, root.folder):
            found[root.folder].append(path)
    return found


def inputs_from(library: Library, paths: Iterable[str], scope: Scope, at: Text) -> Inputs:
    """Later files win. After one that does not parse, no default can be trusted."""
    attributes: dict[str, Attribute] = {}
    has_unread = False
    for path in paths:
        body = library.body(path)
        if isinstance(body, Skipped):
            library.project.diagnostics.skip(*body)
            attributes, has_unread = {}, True
        else:
            attributes.update(body.attributes)

    def given(name: str) -> Value:
        if name in attributes:
            return value_of(attributes[name], scope)
        return Opaque(at, f"var.{name}") if has_unread else Absent(at)

    return given


def _root_of(
    library: Library, path: str, roots: list[Configuration], folders: Collection[str]
) -> Configuration | None:
    """Find the root above a file, else the nearest that it is named after or wholly fits."""
    home, stem = names.folder_of(path), names.name_of(path).partition(".")[0]
    while home and home not in folders:
        home = names.folder_of(home)
    above = next((root for root in roots if root.folder == home), None)
    # Below another configuration, only its name can tie a file to a root.
    candidates = [r for r in roots if home not in folders or stem == names.name_of(r.folder)]
    if not above and not candidates:
        return None
    body = library.body(path)
    if isinstance(body, Skipped):
        return above
    keys = {("variable", name) for name in body.attributes}
    if above:
        return above if keys & above.blocks.keys() else None
    nearness = {
        root: len(posixpath.commonpath([root.folder, path]))
        for root in candidates
        if keys & root.blocks.keys()
        and (keys <= root.blocks.keys() or stem == names.name_of(root.folder))
    }
    nearest = [root for root, near in nearness.items() if near == max(nearness.values())]
    return nearest[0] if len(nearest) == 1 else None
