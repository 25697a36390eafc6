"""`.helmignore`, which looks like `.gitignore` and is read otherwise."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from nodevet.core.source import SourceFile
from nodevet.core.text import Text

_RULE = re.compile(r"^[^\S\n]*([^#\s](?:.*\S)?)", re.MULTILINE)
_LITERAL = re.compile(r"[*?/]*([\w.-]*)")


def rules_in(file: SourceFile) -> Iterator[Text]:
    text = Text.of(file)
    return (text.group(found, 1) for found in _RULE.finditer(text.value))


def ignores(rule: str, path: str) -> bool:
    """A file goes with any folder above it. A `!` rule drops all that it does not match."""
    parts = path.split("/")
    is_negated, wants_folder = rule.startswith("!"), rule.endswith("/")
    pattern = rule.removeprefix("!").removesuffix("/").replace("[^", "[!")
    steps = pattern.removeprefix("/").split("/")

    def matches(depth: int) -> bool:
        given = parts[:depth] if "/" in pattern else parts[depth - 1 : depth]
        is_alike = len(given) == len(steps) and all(map(fnmatchcase, given, steps))
        return is_alike and not (wants_folder and depth == len(parts))

    return any(matches(depth) != is_negated for depth in range(1, len(parts) + 1))


@lru_cache(maxsize=256)
def not_ignored(file: SourceFile, prefix: str, *file_names: str) -> list[str]:
    """`prefix` leads from its folder to theirs. If Helm refuses the file, nothing is ignored."""
    if refused_rule(file):
        return list(file_names)
    rules = [rule.value for rule in rules_in(file)]
    # Most rules name what the chart does not have, which their first letters show.
    listing = "\n".join(prefix + name for name in file_names)
    rules = [one for one in rules if one[0] == "!" or _LITERAL.findall(one)[0] in listing]
    return [name for name in file_names if not any(ignores(one, prefix + name) for one in rules)]


@lru_cache(maxsize=256)
def refused_rule(file: SourceFile) -> tuple[Text, str] | None:
    """Return a rule with which Helm loads no chart, and why."""
    for rule in rules_in(file):
        if "**" in rule.value:
            return rule, "Helm knows no `**` in .helmignore"
        if ignores(rule.value, "Chart.yaml"):
            return rule, "this rule makes Helm ignore Chart.yaml"
    return None
