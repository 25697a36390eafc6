"""Finds the words, in files of any language, that may name a file or a folder that holds it."""

import posixpath
import re
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from nodevet.catalogue import PASSED_OVER
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.index import Index

# What a template, a shell or a format string fills in.
_COMPUTED = regex(
    r"\$?\{\{[^\n]{0,200}?\}\}|[$#]?\{[^\s{}\"']*\}|\$\([^\n()]*\)|\$\w+|%(?:\(\w+\))?[sv]"
)
_WORD = regex(r"[\w.@*?/\\+-]+")
_COMMENT = regex(r"(?m)^[ \t]*(?:#(?![!{])|//(?!go:)).*")
# There the name is that of a running unit, or of a file on the node.
_OF_A_UNIT = regex(r"\b(?:systemctl|journalctl)\b[^;&|]*$|^\W*[A-Z]\w+=[\w.@ -]*$")
_OF_NO_PATH = regex(r"(?i)\b(?!\w*(?:source|src|dir|path|folder|file|uri|code))\w+[\"']?: *[\"']?$")
_INERT = regex(
    r"(?:^|/)(?:\.\w*(?:ignore|attributes|config)|\.(?:nodevet|pre-commit)[^/]*|CODEOWNERS|LICENSE)$"
    r"|\.(?:service|socket|timer|lock|sum|sarif)$"
)
_BUILDER = regex(r"(?:\.pkr(?:vars)?\.(?:hcl|json)|(?:^|/|\.)(?:Docker|Container)file[^/]*)$")
_RUNS_PACKER = regex(rb'(?i)packer\w*[)}"]* +(?:build|validate)\b|"provisioners"')
_USER_DATA = regex(rb"(?i)user[-_]?data|cloud-?init|launch[-_]?template|bootstrapcommand")


class Mentions:
    def __init__(self, index: Index, baked: Container[str]) -> None:
        self.index = index
        self.aliases, self.of, self.code = cache(self._aliases), cache(self._of), cache(self._code)
        self._words = cache(self._words_in)
        self._baked = baked

    @cached_property
    def paths(self) -> list[str]:
        """The files that may do something: all but documents and the settings of other tools."""
        prose = regex(PASSED_OVER["media"])
        paths = (
            one for one in self.index.store.paths if not (prose.search(one) or _INERT.search(one))
        )
        return [one for one in paths if 0 not in self.index.searchable(one)[:1024]]

    def builds_an_image(self, path: str) -> bool:
        data = self.index.searchable(path)
        is_step = path in self._baked or _RUNS_PACKER.search(data)
        return bool(
            _BUILDER.search(path)
            or (is_step and (b'"builders"' in data or not _USER_DATA.search(data)))
        )

    def _aliases(self, path: str) -> list[str]:
        """List a path, and those that lead to it through links."""
        for one in (found := [path]):
            for link, target in self._links.items():
                if f"{one}/".startswith(f"{target}/") and not f"{link}/".startswith(f"{target}/"):
                    found += {link + one[len(target) :]} - {*found}
        return found

    @cached_property
    def _links(self) -> dict[str, str]:
        empty = (one for one in self.index.store.paths if self.index.raw(one) is None)
        return {one: to for one in empty if (to := self.index.follow(one)) and to != one}

    def _code(self, path: str) -> SourceFile:
        """Return a file with its comment lines blanked."""
        content = self.index.searchable(path).decode(errors="replace")
        return SourceFile(path, _COMMENT.sub(lambda comment: " " * len(comment[0]), content))

    def _words_in(self, path: str) -> list[re.Match[str]]:
        content = with_wildcards(written := self.code(path).content)
        return [*_WORD.finditer(content), *(_WORD.finditer(written) if content != written else ())]

    def _of(self, path: str) -> list[Span]:
        return [place for alias in self.aliases(path) for place in self._naming(alias, path)]

    def _naming(self, path: str, own: str) -> Iterator[Span]:
        stem, dot, suffix = names.name_of(path).rpartition(".")
        clues = [*names.folder_of(path).split("/"), stem, dot + suffix]
        clue = re.compile("|".join(re.escape(one) for one in clues if one))
        for other in self.paths:
            if other != own and clue.search(self.code(other).content):
                words = (one for one in self._words(other) if clue.search(one[0]))
                for word in (one for one in words if _may_name(one, other, path)):
                    yield Span(self.code(other), *word.span())
                    break


def with_wildcards(text: str) -> str:
    """Star what is computed. The length stays."""
    return _COMPUTED.sub(lambda part: "*" * len(part[0]), text)


def _may_name(word: re.Match[str], holder: str, path: str) -> bool:
    written = re.sub(r"\*+(?:/\*+(?=/))*", "*", word[0].replace("\\", "/").lstrip("@+-"))
    steps = posixpath.normpath(written).strip("/").split("/")
    is_rooted = written[0] not in "*/" if written else True
    steps = steps[
        next((n for n, one in enumerate(steps) if one not in ("*", ".", "..")), len(steps)) :
    ]
    if not steps:
        return False
    before, after = (
        word.string[: word.start()].rpartition("\n")[2],
        word.string[word.end() : word.end() + 1],
    )
    is_bare = "/" not in written
    if is_bare and (after in (":", "=", "(") or _OF_A_UNIT.search(before)):
        return False
    if written[0] == "." and is_bare and before.endswith(("'", '"')):  # `name + ".service"`
        steps[0] = f"*{steps[0]}"
    tail, near = "/".join(steps), [*names.folders_above(holder)]
    if any(fnmatchcase(path, one) for one in (tail, f"*/{tail}")) or f"/{tail}".endswith(
        f"/{path}"
    ):
        return True
    if is_bare and (names.is_hcl(holder) or _OF_NO_PATH.search(before)):
        return False
    # Whatever lies in a folder names it, as in `cd`. That says nothing about any one file.
    for folder in (one for one in names.folders_above(path) if one not in near):
        is_quoted = after in ("'", '"') and before.endswith(after)
        starts = near if is_bare and is_rooted and not is_quoted else ["", "*"]
        if any(fnmatchcase(folder, posixpath.join(start, tail)) for start in starts):
            return True
    return False
