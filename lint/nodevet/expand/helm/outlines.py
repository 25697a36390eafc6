"""What a template may write, read and change, told without parsing it. A wrong yes costs time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from typing import TypeAlias

from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.core.values import Value
from nodevet.evaluate.gotemplate import Library

Path: TypeAlias = tuple[str, ...]  # of keys. It stands for all below it

_ACTION = re.compile(
    r"""\{\{-?\s*+(?:/\*.*?(?:\*/|\Z)"""
    r"""|((?:[^}"`']++|"(?:[^"\\\n]++|\\.)*+"|`[^`]*+`|'\\?.'|\}(?!\}))*+))""",
    re.DOTALL,
)
_DEFINITION = re.compile(r"""(define|block)\s*["`]([^"`]*)""")
_CALL = re.compile(
    r"""(?<![\w.$/"-])(?:include|template|block)(?![\w./-])\s*+(?:"([^"\\]*)"|`([^`]*)`"""
    r"""|\(print \$?\.Template\.BasePath "([^"\\]*)"\)"""
    r"""|\(printf "[^"]*%[sv]([^"%\\]*)" [^|()]*\))?"""
)
_KEYED = re.compile(r"""(\b(?:index|get|hasKey|_ := set)\s+)[\w.$]*\.Values([\w.]*) "([\w-]+)\"""")
_READ = re.compile(r"\.Values\b((?:\.[\w-]+)*)")
_CHANGE = re.compile(r"""(?<![\w.$])(?:(?:un)?set(?! \$ ")|(?:mustM|m)erge\w*)\s+\(?([\w.$-]*)""")
_MAY_CHANGE = re.compile(r"(?:set|erge\w*)\s+[(\w]*[.$]")
_ALIAS = re.compile(r"(\$\w+) :?= \$?\.Values([\w.]*)")
_FILE = re.compile(r"""\bFiles\b(?:\.\w+\s+(?:\(printf\s+)?"([^"\\%*?\[{]*))?""")
_HANDED_ON = re.compile(r'"(Values|Files)" [\w.$]*\.\1(?![\w.])')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"|`[^`]*`')
_SILENT = re.compile(
    r"""\{\{-?\s*+/\*(?:(?!\{\{).)*?\*/|\.APIVersions\.Has "[^"\n]*\"""", re.DOTALL
)
# Ways to the values on which no path can be followed.
_ANY_VALUE = re.compile(r"""\bSubcharts\b|["`]Values["`]""")
_OPENS_ROOT = re.compile(r"(?<![\w.$)])(?:\$(?![\w.])|(\.)(?!\w))")
_HANDS_ON = re.compile(
    r"\b(?:include|template|block|tpl|dict|list|_ := set)\b|^\$\w+\s*:?=\s*[$.][\s-]*$"
)


class Outline(NamedTuple):
    texts: frozenset[str] = frozenset()  # every word that it can write is in one
    reads: frozenset[Path] = frozenset()
    writes: frozenset[Path] = frozenset()  # for the templates that Helm renders after it
    calls: frozenset[str] = frozenset()  # if computed, `*` (`**`: a path too) and how it ends
    files: frozenset[str] = frozenset()  # how the names that go to `.Files` begin
    has_tpl: bool = False
    changes_maps: bool = False

    @staticmethod
    def joined(parts: Collection[Outline]) -> Outline:
        *sets, has_tpl, changes_maps = zip(*parts, strict=True)
        united = (frozenset().union(*field) for field in sets)
        return Outline._make([*united, any(has_tpl), any(changes_maps)])


@lru_cache(maxsize=4096)
def outline(text: str) -> Outline:
    actions = [one for one in _ACTION.findall(text) if one]
    code = _HANDED_ON.sub("", _KEYED.sub(r"\1.Values\2.\3", "\n".join(actions)))
    reads = set(map(_path, _READ.findall(code)))
    if _ANY_VALUE.search(code) or _looks_into_root(actions):
        reads = {()}
    targets = _CHANGE.findall(code) if "set" in code or "erge" in code else []
    writes = {_path(keys) for keys in _READ.findall(" ".join(targets))}
    writes.update(_path(keys) for name, keys in _ALIAS.findall(code) if name in targets)
    any_name = "**" if "Template." in code or "templates/" in code else "*"
    calls = (a or b or f"{any_name}{file}{end}" for a, b, file, end in _CALL.findall(code))
    return Outline(
        frozenset([printable(text)]),
        frozenset(reads),
        frozenset(writes | reads if "." in targets or "$" in targets else writes),
        frozenset(calls),
        frozenset(_FILE.findall(code) if "Files" in code else ()),
        "tpl" in code,
        bool(targets),
    )


@lru_cache(maxsize=4096)
def printable(text: str) -> str:
    return _SILENT.sub("", text)


def changes_values(text: str) -> bool:
    return _MAY_CHANGE.search(text) is not None and bool(outline(text).writes)


def overlap(paths: Iterable[Path], others: Collection[Path]) -> bool:
    return any(one[: len(other)] == other[: len(one)] for one in paths for other in others)


@lru_cache(maxsize=4096)  # releases share most of a chart's defaults
def strings_in(values: Value) -> tuple[str, list[str]]:
    """Return all keys and strings as one text, and those that `tpl` would evaluate."""
    parts = (part for node in values.walk() for part in (node.key, node) if part)
    strings = [one.string or (one.unknown and one.text and one.text.value) or "" for one in parts]
    return "\n".join(strings), [one for one in strings if "{{" in one]


class Definitions:
    """The templates of a chart and its subcharts, by the names that they are called with."""

    def __init__(self, files: Mapping[str, SourceFile], *, is_whole: bool) -> None:
        self.library = Library(files, is_whole=is_whole)
        self.sound: set[object] = set()  # templates, each with an input at which it does not fail
        self.runaways = defaultdict[str, dict[object, str]](dict)  # by template and input: why
        self.reached = cache(self._reached)
        self._files = {name: [file.content] for name, file in files.items()}
        self._texts = defaultdict(list)
        for file in files.values():
            for name, text in _definitions_in(file.content):
                self._texts[name].append(text)
        self._called = cache(self._call)

    def _reached(self, text: str, keys: Path = (), *, computed: bool = True) -> Outline:
        """Outline a text with all that it may call. `keys` lead to its chart's values."""
        own = outline(text)
        called = (self._called(name, computed) for name in own.calls)
        whole = Outline.joined([own, *called])
        reads, writes = (frozenset(keys + one for one in x) for x in (whole.reads, whole.writes))
        return whole._replace(reads=reads, writes=writes)

    def _call(self, first: str, computed: bool) -> Outline:
        pending, seen, found = [first], {first}, [Outline()]
        for name in pending:
            for part in map(outline, self._named(name) if computed or name[:1] != "*" else ()):
                found.append(part)
                pending += part.calls - seen
                seen |= part.calls
        return Outline.joined(found)

    def _named(self, name: str) -> list[str]:
        if name[:1] != "*":
            return self._files.get(name) or self._texts.get(name, [])
        holders = (self._texts, self._files) if name != "*" else (self._texts,)
        ending = name[1:].removeprefix("*")
        found = (texts for one in holders for key, texts in one.items() if key.endswith(ending))
        return [text for texts in found for text in texts]


@lru_cache(maxsize=1024)
def _definitions_in(text: str) -> list[tuple[str, str]]:
    """A definition is taken to go on to the next, and a `block` to be the whole file."""
    actions = _ACTION.finditer(text) if "define" in text or "block" in text else ()
    heads = [(head, one.start()) for one in actions if (head := _DEFINITION.match(one[1] or ""))]
    starts = [(head[2], start) for head, start in heads if head[1] == "define"]
    ends = [*(start for _, start in starts[1:]), len(text)]
    defined = [(name, text[start:end]) for (name, start), end in zip(starts, ends, strict=False)]
    return defined + [(head[2], text) for head, _ in heads if head[1] == "block"]


def _looks_into_root(actions: list[str]) -> bool:
    """Whether `$`, or `.` where it is the same, goes to a function or a loop."""
    blocks: list[bool] = []  # whether each moves the dot
    for action in actions:
        found = _OPENS_ROOT.search(action) and _OPENS_ROOT.search(_STRING.sub("", action))
        if found and not (found[1] and any(blocks)) and not _HANDS_ON.search(action):
            return True
        if action.startswith(("if", "with", "range", "define", "block")):
            blocks.append(action[0] != "i")
        elif action.startswith("end"):
            del blocks[-1:]
    return False


def _path(chain: str) -> Path:
    return tuple(chain.split(".")[1:])
