"""Scripts that no node is seen to use whole, and that something may join to others."""

import re

from nodevet.core.patterns import regex
from nodevet.core.platforms import Launcher
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.pipelines import command_lines
from nodevet.resolve.launch_configs import LaunchConfig

_NAMED_AS_PIECE = regex(
    r"(?i)(?<![a-z])(?:head(?:er)?|tail|footer|prefix|suffix|pr(?:eamble|ologue)|epilogue|begin"
    r"|end|top|bottom|(?:part(?:ial)?|frag(?:ment)?|snippet|piece)s?)(?![a-z])"
)
_JOINS = regex(rb"\bcat(?: +[^\s<>|;&-][^\s<>|;&]*){2,}|\bcat +\S+ *>>")


def may_be_a_piece(launch: LaunchConfig) -> bool:
    if launch.launcher is not Launcher.UNSEEN:
        return False
    index, path = launch.deployment.scan.project.index, launch.span.path
    if _NAMED_AS_PIECE.search("/".join(path.split("/")[-2:])):
        return True
    return index.once(_is_joined, path) or index.once(_is_completed, path)


def _is_joined(index: Index, path: str) -> bool:
    name = names.name_of(path)
    own = re.compile(rb"(?<![\w.-])" + re.escape(name.encode(errors="replace")) + rb"(?![\w.-])")
    commands = (one for line in command_lines(index, name) for one in _JOINS.findall(line))
    return any(map(own.search, commands))


def _is_completed(index: Index, path: str) -> bool:
    """Whether a file beside it closes what it opens, or opens what it closes."""
    from nodevet.read.shell.nesting import first_flaw

    suffix, beside = index.suffix_of(path), index.folders.get(names.folder_of(path), ([], []))[0]
    alike = (one for one in beside if index.suffix_of(one) == suffix)
    codes = {one: index.searchable(one).decode(errors="replace") for one in alike}
    own = codes.pop(path, "")
    pairs = (pair for other in codes.values() for pair in ((own, other), (other, own)))
    return any(
        not tail.startswith("#!")
        and first_flaw(head)
        and first_flaw(tail)
        and not first_flaw(f"{head}\n{tail}")
        for head, tail in pairs
    )
