"""What a template may write, read and change, told without parsing it. A wrong yes costs time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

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
    r"""(?<![\w.$])(?:include|template|block)\b\s*+(?:"([^"\\]*)"|`([^`]*)`"""
    r"""|\(print \$?\.Template\.BasePath "(/[^"\\]*)"\))?"""
)
_ROOT = r"[\w.$]*?\.Values((?:\.\w+)*+)"
_KEYED = re.compile(rf"""(\b(?:index|get|hasKey|_ := set)\s+){_ROOT}\s+"([\w-]+)\"""")
_READ = re.compile(r"\.Values\b((?:\.[\w-]+)*)")
_CHANGE = re.compile(
    r"(?<![\w.$])(?:set|unset|(?:mustM|m)erge(?:Overwrite)?)\s+(\(?(?:\$?\.Values|[$.]\s))?"
    r"((?:\.[\w-]+)*)"
)
_FILE = re.compile(r"""\bFiles\b(?:\.\w+\s+(?:\(printf\s+)?"([^"\\%*?\[{]*))?""")
_TPL = re.compile(r"\btpl\b")
# Ways to the values on which no path can be followed.
_ANY_VALUE = re.compile(r"""\bSubcharts\b|["`]Values["`]""")
_OPENS_ROOT = re.compile(r"(?<![\w.$)])(?:\$(?![\w.])|(\.)(?!\w))")
_HANDS_ON = re.compile(r"\b(?:include|template|block|tpl|dict|list)\b|^\$\w+\s*:?=\s*[$.][\s-]*$")


class Outline(NamedTuple):
    texts: frozenset[str] = frozenset()  # every word that it can write is in one
    reads: frozenset[Path] = frozenset()
    writes: frozenset[Path | None] = frozenset()  # None: anything that it reads
    calls: frozenset[str] = frozenset()  # "": a computed name
    files: frozenset[str] = frozenset()  # how the names that go to `.Files` begin
    has_tpl: bool = False

    @staticmethod
    def joined(parts: Collection[Outline]) -> Outline:
        sets = (frozenset().union(*field) for field in list(zip(*parts, strict=True))[:-1])
        return Outline._make([*sets, any(one.has_tpl for one in parts)])

    def below(self, keys: Path) -> Outline:
        """Count its paths from the top chart's values."""
        reads = frozenset(keys + path for path in self.reads)
        writes = frozenset(None if path is None else keys + path for path in self.writes)
        return self._replace(reads=reads, writes=writes)


@lru_cache(maxsize=4096)
def outline(text: str) -> Outline:
    actions = [one for one in _ACTION.findall(text) if one]
    code = "\n".join(actions) + "\n"
    if "Values" in code:
        code = _KEYED.sub(r"\1.Values\2.\3", code)
    reads = set(map(_path, _READ.findall(code)))
    if _ANY_VALUE.search(code) or _looks_into_root(actions):
        reads = {()}
    changes = _CHANGE.findall(code) if "set" in code or "erge" in code else []
    is_plain = reads != {()}
    return Outline(
        frozenset([text]),
        frozenset(reads),
        frozenset(_path(keys) if is_plain and "V" in root else None for root, keys in changes),
        frozenset(map("".join, _CALL.findall(code))),
        frozenset(_FILE.findall(code) if "Files" in code else ()),
        "tpl" in code and _TPL.search(code) is not None,
    )


def changes_values(text: str) -> bool:
    """What such a template does to the values, the templates that Helm renders after it see."""
    return bool(outline(text).writes) and any(root for root, _ in _CHANGE.findall(text))


def overlap(paths: Iterable[Path], others: Collection[Path]) -> bool:
    return any(one[: len(other)] == other[: len(one)] for one in paths for other in others)


@lru_cache(maxsize=4096)  # releases share most of a chart's defaults
def strings_in(values: Value) -> tuple[str, list[str]]:
    """Return all keys and strings as one text, and those that `tpl` would evaluate."""
    parts = (part for node in values.walk() for part in (node, node.key) if part)
    strings = [one.string or (one.unknown and one.text and one.text.value) or "" for one in parts]
    return "\n".join(strings), [one for one in strings if "{{" in one]


class Definitions:
    """The templates of a chart and its subcharts, by the names that they are called with."""

    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self.library = Library(files)
        self.runaways: dict[str, dict[object, str]] = {}  # by template and input, the limit
        self.reached = cache(self._reached)
        self._texts = defaultdict(list, {name: [file.content] for name, file in files.items()})
        for file in files.values():
            for name, text in _definitions_in(file.content):
                self._texts[name].append(text)
        self._called = cache(self._call)

    def _reached(self, text: str, keys: Path = (), *, computed: bool = True) -> Outline:
        """Outline a text with all that it may call."""
        own = outline(text)
        called = (self._called(name, computed) for name in own.calls)
        return (Outline.joined([own, *called]) if own.calls else own).below(keys)

    def _call(self, first: str, computed: bool) -> Outline:
        pending, found = [first], [Outline()]
        seen = {first} | (set() if computed else {""})
        for name in pending if computed or first else ():
            is_partial = name[:1] in "/"
            names = [one for one in self._texts if one.endswith(name)] if is_partial else [name]
            for part in (outline(text) for one in names for text in self._texts.get(one, ())):
                found.append(part)
                pending += part.calls - seen
                seen |= part.calls
        return Outline.joined(found)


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
        found = _OPENS_ROOT.search(action)
        if found and not (found[1] and any(blocks)) and not _HANDS_ON.search(action):
            return True
        if action.startswith(("if", "with", "range", "define", "block")):
            blocks.append(action[0] != "i")
        elif action.startswith("end"):
            del blocks[-1:]
    return False


def _path(chain: str) -> Path:
    return tuple(chain.split(".")[1:])
