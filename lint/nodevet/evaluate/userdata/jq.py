"""What a `jq` command assigns, as in `.maxPods = 58` or `. += {"podPidsLimit": 4096}`."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.core.patterns import regex
from nodevet.core.trees import nested
from nodevet.core.values import Unknown, Value
from nodevet.evaluate.userdata.effects import Command
from nodevet.read.yaml import read_yaml

_PATH = regex(r"""\.?(?:\[?"([^"]+)"\]?|(\w+))""")
_ASSIGNMENT = regex(
    r"""(?<![\w\]"])(?P<path>(?:\.\w+|\.?\[?"[^"\n]+"\]?)++|\.)\s*+(?:[|+*]=|=(?!=)|(?<=\. )[+*])"""
    r"""\s*+(?P<value>[^|]*)"""
)


def assignments_of(command: Command) -> Iterator[Value]:
    """Yield each as the map that it merges into the input."""
    for program in command.args:
        for match in _ASSIGNMENT.finditer(program.value):
            written = program.group(match, "value").strip()
            value = Unknown(written) if written.value[:1] == "." else read_yaml(written).first
            path = program.group(match, "path")
            yield nested(
                [quoted or bare for quoted, bare in _PATH.findall(path.value)], value, path
            )
