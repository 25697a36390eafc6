"""The paths that a Packer template in JSON names. A `*` stands for what is not known."""

import re
from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.discover.project import Project
from nodevet.read.yaml import read_yaml

PATH_FIELDS = ("script", "scripts", "source", "sources")
BUILDER_FIELD = "user_data_file"  # it boots the machine on which the image is baked

_EXPRESSION = regex(r"\{\{\s*([^{}]*?)\s*\}\}|\$\{([^{}]*)\}")
_VARIABLE = regex(r"""user\s+[`"]([\w-]+)[`"]|var\.([\w-]+)""")
_FOLDERS = ("template_dir", "pwd", "path.root", "path.cwd")


def paths_in_json(project: Project, path: str) -> set[str]:
    data = project.searchable(path)
    file = project.read(path) if b'"builders"' in data or path.endswith(".pkr.json") else None
    if file is None:
        return set()
    stream = read_yaml(Text.of(file), placeholders=False)
    for problem in stream.failures:
        reason = f"line {problem.span.line} of the Packer template does not parse"
        project.diagnostics.skip(path, f"{reason} ({problem.cause})")
    root = stream.first

    def filled(expression: re.Match[str]) -> str:
        written = expression[1] or expression[2] or ""
        variable = _VARIABLE.fullmatch(written)
        name = variable[1] or variable[2] if variable else ""
        default = root.get("variables", name).string or root.get("variable", name, "default").string
        return "." if written in _FOLDERS else default or "*"

    # A default may hold expressions of its own.
    return {_EXPRESSION.sub(filled, _EXPRESSION.sub(filled, one)) for one in _written_paths(root)}


def _written_paths(root: Value) -> Iterator[str]:
    for node in root.walk():
        if builder_script := node.get(BUILDER_FIELD).string:
            yield builder_script
        for inner in (*node.get("provisioners").walk(), *node.get("provisioner").walk()):
            values = (value for field in PATH_FIELDS for value in inner.get(field).walk())
            yield from (value.string for value in values if value.string)
