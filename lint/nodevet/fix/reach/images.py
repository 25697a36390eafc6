"""Finds the nodes that take up the next image of a Packer build, with no edit of theirs."""

import re
from collections.abc import Iterator
from itertools import product

from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.text import HOLE, Text
from nodevet.discover import names
from nodevet.fix.reach.mentions import with_wildcards
from nodevet.fix.reach.scopes import Scope, Scopes, attributes_in
from nodevet.read.hcl.syntax import Block
from nodevet.read.yaml import read_yaml
from nodevet.resolve.images import AWS_OWNERS
from nodevet.resolve.scan import Scan

_LOOKUPS = ("aws_ami", "aws_ami_ids")
_AWS_PARAMETERS = "/aws/service/"
_IMAGE_WORD = regex(r"(?i)(?<![a-z])ami|image")


def selector_of_built_image(scan: Scan, scopes: Scopes) -> Span | None:
    """Packer gives each image a new name and the same tags, so only an id or a whole name pins."""
    files = scopes.files
    templates = [one for one in files.index.store.paths if one.endswith((".pkr.hcl", ".json"))]
    templates = files.holding(["ami_name"], templates)
    built = {*_names_built(scopes, templates)}
    texts = [files.searchable(one).decode(errors="replace") for one in templates]
    for place, wanted, tags in _selectors(scan, scopes) if built else ():
        has_tags = tags and any(all(tag in text for tag in tags) for text in texts)
        if has_tags or any(_may_agree(*pair) for pair in product(wanted, built)):
            return place
    return None


def _names_built(scopes: Scopes, templates: list[str]) -> Iterator[str]:
    for folder, paths in grouped(templates, names.folder_of).items():
        beside = [one for one in scopes.files.files_in(folder) if one.endswith(".pkr.hcl")]
        scope = Scope(scopes, folder, beside, is_module=False)
        for attribute in (one for body in scope.bodies for one in attributes_in(body)):
            yield from scope.strings_of(attribute, {}) if attribute.name.value == "ami_name" else ()
        for file in filter(None, (scopes.files.read(one) for one in paths if one not in beside)):
            for node in read_yaml(Text.of(file), placeholders=False).first.get("builders").items:
                yield with_wildcards(node.get("ami_name").string or "*")


def _selectors(scan: Scan, scopes: Scopes) -> Iterator[tuple[Span, set[str], list[str]]]:
    """Yield each with the names and the keys of the tags that it asks for."""
    for image in (one for each in scan.classes for one in each.images):
        tags = [key for key, _ in image.node.get("tags").pairs()]
        if image.form == "name" and not image.is_public:
            yield image.node.span, {image.text.value.replace(HOLE, "*")}, []
        elif image.form == "ssm" and not image.text.value.startswith(_AWS_PARAMETERS):
            yield image.node.span, {"*"}, []  # a pipeline may publish each build there
        elif image.form == "tags":
            yield image.node.span, set(), tags or [(image.node.key or image.node).string or ""]
    for scope in scopes.modules.values():
        for block in (one for one in scope.blocks if one.kind == "data" and one.labels):
            if block.labels[0] == "aws_ssm_parameter" and _may_publish_image(scope, block):
                yield block.header.span(), {"*"}, []
            asked = attributes_in(block.body) if block.labels[0] in _LOOKUPS else ()
            strings = {text for one in asked for text in scope.strings_of(one, {})}
            if strings and ("self" in strings or strings.isdisjoint(AWS_OWNERS)):
                tags = [one[4:] for one in strings if one.startswith("tag:")]
                globs = map(_as_glob, scope.argument(block.body, "name_regex"))
                yield block.header.span(), strings.union(globs), tags


def _may_publish_image(scope: Scope, parameter: Block) -> bool:
    paths = scope.argument(parameter.body, "name")
    own = [one for one in paths if not one.startswith(_AWS_PARAMETERS)]
    return bool(own) and any(map(_IMAGE_WORD.search, (*own, *parameter.labels[1:])))


def _as_glob(expression: str) -> str:
    """Keep only what every name that a regular expression finds begins with."""
    start = re.match(r"\^([\w-]*)[^|]*$", expression)
    return f"{start[1]}*" if start else "*"


def _may_agree(wanted: str, built: str) -> bool:
    """Whether a pattern may match a name of which parts are not known."""
    starts = sorted((one.partition("*")[0] for one in (wanted, built)), key=len)
    return (wanted == built or "*" in wanted) and starts[1].startswith(starts[0])
