"""What stands behind the values that Terraform works out only when it is applied."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.read.hcl import Body, HclError, parse_body
from nodevet.read.hcl.syntax import Call, ObjectOf

# `local.name`, `var.name`, or a template's own `name`. Resources and functions end a trail.
_REFERENCE = re.compile(r"(?<![\w.\"-])(?:(?:local|var)\.[\w-]+|[A-Za-z_][\w-]*(?![\w.(\"-]))")


def definitions(expressions: Iterable[str], paths: Iterable[str], project: Project) -> set[str]:
    """Follow expressions through the locals, module arguments and template variables near paths."""
    near = (one for folder in set(map(names.folder_of, paths)) for one in project.files_in(folder))
    files = [project.read(path) for path in near if names.suffix_of(path) in ("tf", "tofu")]
    tables = [_defined_in(file) for file in files if file]
    pending, found = list(expressions), set()
    while pending:
        for name in _REFERENCE.findall(pending.pop()):
            for written in (one for table in tables for one in table.get(name, ())):
                if (definition := f"{name}={''.join(written.split())}") not in found:
                    found.add(definition)
                    pending.append(written)
    return found


@lru_cache(maxsize=256)
def _defined_in(file: SourceFile) -> dict[str, list[str]]:
    table = defaultdict(list)
    try:
        for name, written in _definitions(parse_body(Text.of(file))):
            table[name].append(written.value)
    except HclError:  # the scan has already listed it as unread
        return {}
    return table


def _definitions(body: Body) -> Iterator[tuple[str, Text]]:
    for block in body.blocks:
        prefix = {"locals": "local", "module": "var"}.get(block.kind)
        for name, attribute in block.body.attributes.items():
            if prefix:
                yield f"{prefix}.{name}", attribute.written
            if name == "vars" or "templatefile" in attribute.written.value:
                yield from _template_variables(attribute.expression, are_given=name == "vars")


def _template_variables(part: object, *, are_given: bool) -> Iterator[tuple[str, Text]]:
    if isinstance(part, ObjectOf) and are_given:
        yield from ((key.at.value.strip('"'), value.at) for key, value in part.entries)
    elif isinstance(part, tuple):  # every expression is one, and so is each list of them
        are_given |= isinstance(part, Call) and part.name == "templatefile"
        for inner in part:
            yield from _template_variables(inner, are_given=are_given)
