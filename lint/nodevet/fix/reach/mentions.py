"""Finds the words, in files of any language, that may name a file or a folder that holds it."""

import posixpath
import re
from collections.abc import Container
from functools import cache, cached_property
from itertools import dropwhile

from nodevet.catalogue import PASSED_OVER
from nodevet.core.globs import fits
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile, Span
from nodevet.discover import names
from nodevet.discover.index import Index

# What a template, a shell or a format string fills in.
_COMPUTED = regex(
    r"\$?\{\{[^\n]{0,200}?\}\}|[$#]?\{[^\s{}\"']*\}|\$\([^\n()]*\)|\$\w+|%(?:\(\w+\))?[sv]"
)
_WORD = regex(r"(?:[\w.@*/\\+-]|\?(?!\w+=))+")  # up to the query of a URL
_BETWEEN_WORDS = regex(r"[^\w.@/+-]+")
_STARS = regex(r"\*+(?:/\*+(?=/))*")
_MOST_ALIASES = 2000
_CONTEXT = 200  # characters before a word
_COMMENT = regex(r"(?m)^[ \t]*(?:#(?![!{])|//(?!go:))(?!.*(?:\{[{%]|\$\(|\{[\w.]+\()).*")
# There the name is that of a running unit, or of a file on the node.
_OF_A_UNIT = regex(r"\b(?:systemctl|journalctl)\b[^;&|(<{`]*$|^\W*[A-Z][a-z]\w+=[\w.@ -]*$")
# A word after a key is prose or a name, unless the key asks for a path or a command.
_OF_NO_PATH = regex(
    r"(?i)\b(?!\w*(?:source|src|dir|path|folder|file|uri|code|run|script|command|cmd|args))"
    r"\w+[\"']?: [^:]*$"
)
# As in `tar cz .`, and how a program finds the folder that it lies in.
_EVERYTHING = regex(r"(?<=\w )(?:\./?|\./\*|\*)(?= *(?:[|;)>]|$))", re.MULTILINE)
_OWN_FOLDER = regex(r"__dirname|__file__|import\.meta|dirname\b|PSScriptRoot|[\"']\.[\"']")
# How a template of Helm or Terraform takes in files that it does not name.
_LISTING = regex(r'\.Files\b(?!\.)|\.Glob +"[*/]+"|\bfileset\(')
_TEMPLATE_READS = regex(rb"[$%]\{[^{}\n]*\b(?:template)?file\w*\(")
# These include no other file.
_INERT = regex(
    r"(?:^|/)(?:\.\w*(?:ignore|attributes|config)|\.(?:nodevet|pre-commit)[^/]*|CODEOWNERS|LICENSE)$"
    r"|(?:^|/)(?:dependabot\.ya?ml|renovate\.json5?)$|\.(?:service|socket|timer|lock|sum|sarif)$"
)
_BUILDER = regex(r"(?:\.pkr(?:vars)?\.(?:hcl|json)|(?:^|/|\.)(?:Docker|Container)file[^/]*)$")
_RUNS_PACKER = regex(rb'(?i)packer\w*[)}"]* +(?:build|validate)\b|"provisioners"')
_USER_DATA = regex(rb"(?i)user[-_]?data|cloud-?init|launch[-_]?template|bootstrapcommand")


class Mentions:
    def __init__(self, index: Index, baked: Container[str]) -> None:
        self.index = index
        self.aliases, self.code = cache(self._aliases), cache(self._code)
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
            if len(found) > _MOST_ALIASES:  # links lead in a circle
                raise RecursionError
        return found

    @cached_property
    def _links(self) -> dict[str, str]:
        empty = (one for one in self.index.store.paths if self.index.raw(one) is None)
        return {one: to for one in empty if (to := self.index.follow(one)) and to != one}

    def _code(self, path: str) -> SourceFile:
        """Return a file with its comment lines blanked."""
        content = re.sub(r"\r\n?", "\n", self.index.searchable(path).decode(errors="replace"))
        return SourceFile(path, _COMMENT.sub(lambda comment: " " * len(comment[0]), content))

    def naming(self, holder: str, path: str) -> Span | None:
        """Find the line of one file that may name another."""
        paths = (_BETWEEN_WORDS.sub("/", one) for one in self.aliases(path))
        found = (_line_naming(self.code(holder), one) for one in paths)
        return None if holder == path else next(filter(None, found), None)

    def listing(self, holder: str, path: str) -> Span | None:
        """Find a template that may take in all the files of its chart or module."""
        home = f"/{names.folder_of(holder)}/".partition("/templates/")[0].rstrip("/")
        is_near = f"/{path}".startswith(f"{home}/") and not names.is_hcl(holder)
        found = _LISTING.search(self.code(holder).content) if is_near else None
        return found and Span(self.code(holder), *found.span())

    def embedding(self, path: str) -> Span | None:
        """Find its very name in a program that makes user data, or a template that reads files."""
        name = names.name_of(path).encode()
        holders = (one for one in self.paths if name in self.index.searchable(one))
        return next(filter(None, (self.naming(a, path) for a in holders if self._embeds(a))), None)

    def _embeds(self, path: str) -> bool:
        is_program = names.suffix_of(path) and not names.may_configure_nodes(path)
        sign = _USER_DATA if is_program else _TEMPLATE_READS
        return not names.is_hcl(path) and bool(sign.search(self.index.searchable(path)))

    def gathering(self, holder: str, path: str) -> Span | None:
        """Find a program that makes user data, and may take in all beside or below itself."""
        is_data = names.is_hcl(holder) or names.may_hold_yaml(holder)
        if is_data or holder == path or names.folder_of(holder) not in names.folders_above(path):
            return None
        code = self.code(holder)
        is_beside = names.folder_of(holder) == names.folder_of(path)
        found = _EVERYTHING.search(code.content) or (is_beside and _OWN_FOLDER.search(code.content))
        is_maker = found and _USER_DATA.search(self.index.searchable(holder))
        return Span(code, *found.span()) if found and is_maker else None


def _line_naming(file: SourceFile, path: str) -> Span | None:
    stem, dot, suffix = names.name_of(path).rpartition(".")
    steps = {*names.folder_of(path).split("/"), stem, dot + suffix}
    clues = [one for one in steps if one and one in file.content]
    starts = (found.start() for one in clues for found in re.finditer(re.escape(one), file.content))
    for number in sorted({file.position(start)[0] for start in starts}):
        line = file.line(number)
        words = (one for text in {line, with_wildcards(line)} for one in _WORD.finditer(text))
        near = (word for word in words if any(one in word[0] for one in clues))
        if any(_may_name(word, file.path, path) for word in near):
            return Span(file, start := file.line_starts[number - 1], start)
    return None


def with_wildcards(text: str) -> str:
    """Star what is computed. The length stays."""
    return _COMPUTED.sub(lambda part: "*" * len(part[0]), text)


def _may_name(word: re.Match[str], holder: str, path: str) -> bool:
    written = _STARS.sub("*", word[0].replace("\\", "/").replace("?", "*").lstrip("@+-"))
    steps = posixpath.normpath(written).split("/")
    steps = steps[-1:] if written.startswith("//") else steps  # a bucket has its own layout
    tail = "/".join(dropwhile(lambda step: step in ("", "*", ".", ".."), steps))
    before = word.string[max(word.start() - _CONTEXT, 0) : word.start()]
    after = word.string[word.end() : word.end() + 2]
    is_bare = "/" not in written
    if not tail or (is_bare and _OF_A_UNIT.search(before)):
        return False
    if is_bare and tail[0] == "." and before.endswith(("'", '"', " ")):  # `name + ".service"`
        tail = f"*{tail}"
    if fits(f"/{path}", f"*/{tail}") or f"/{tail}".endswith(f"/{path}"):
        return True
    # Whatever lies in a folder names it, as in `cd`. That says nothing about any one file.
    near = [*names.folders_above(holder)]
    folders = (one for one in names.folders_above(path) if one not in near)
    globs = [posixpath.join(start, tail) for start in (near if is_bare else ["", "*"])]
    is_named = any(fits(folder, glob) for folder in folders for glob in globs)
    is_key_or_call = after.lstrip("\"'").startswith((":", "=", "("))
    is_string = before.endswith(("'", '"')) and after[:1] == before[-1:]
    is_in_program = is_string and not names.may_configure_nodes(holder)
    is_prose = not is_in_program and _OF_NO_PATH.search(before)
    is_a_name = is_key_or_call or is_prose or (names.is_hcl(holder) and not is_string)
    return is_named and not (is_bare and is_a_name)
