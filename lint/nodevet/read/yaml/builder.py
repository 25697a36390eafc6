"""Builds located trees from parser events, in a loop, so that bombs are refused early."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import yaml

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.limits import MAX_DEPTH, MAX_DOCUMENT_NODES, SCAN_LIMIT, TOO_DEEP
from nodevet.core.patterns import regex
from nodevet.core.source import Related, without_escaped_bytes
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml.masking import unmasked
from nodevet.read.yaml.scalars import YamlScalar, key_name, resolve_plain

TagHandler = Callable[[str, Value], Value]

_TAB = "a tab is used for indentation"
_NO_BREAK_SPACE = "a no-break space (U+00A0) stands where a space is needed"

_MISPLACED_NO_BREAK = regex(r"(?m)^[ -]*+(?:[\w./-]++:)?\xa0")
_NEARBY = 200
Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STANDARD_TAG = "tag:yaml.org,2002:"
_MOST_ALIASED = 500_000  # values in a whole stream
_CHARACTERS_A_VALUE = 64  # a long text that an alias repeats counts as many values
_MOST_DUPLICATES = 1_000
_MOST_REWRITES = 100


class BrokenDocumentError(Exception):
    def __init__(self, problem: Problem, offset: int) -> None:
        self.problem = problem
        self.offset = offset  # in the text that was parsed


class Overriding(Mapping):
    """A map in which `<<` took the place of keys above it. Kustomize lets those win."""

    __slots__ = ("overridden",)

    def __init__(self, node: Mapping, overridden: dict[str, Value]) -> None:
        super().__init__(node.entries, node.source, node.start, node.end, open=node.open)
        self.overridden = overridden


class _Frame:
    """A mapping or list that has begun and not ended."""

    __slots__ = ("anchor", "height", "key", "merged", "node", "nodes_before", "tag")

    def __init__(self, node: Mapping | Sequence, event: Any, nodes_before: int) -> None:
        self.node = node
        self.anchor: str | None = event.anchor
        self.tag: str | None = event.tag
        self.nodes_before = nodes_before
        self.height = 1
        self.key: Value | None = None
        self.merged: set[str] = set()


class TreeBuilder:
    """Reads `parsed`, which is `source` or its masked twin of the same length."""

    def __init__(
        self, source: Text, parsed: str, *, placeholders: bool, on_tag: TagHandler | None
    ) -> None:
        self.duplicates: list[Problem] = []
        self._source = source
        self._parsed = without_escaped_bytes(parsed)  # a template may print a file's name
        self._is_masked = parsed != source.value
        self._placeholders = placeholders and has_placeholder(source.value)
        self._on_tag = on_tag
        self._base = 0
        self._nodes = 0
        self._aliased = 0
        self._last_alias = 0
        self._frames: list[_Frame] = []
        self._anchors: dict[str, tuple[Value, int, int]] = {}  # the node, its size and its height

    def documents(self, start: int, end: int) -> list[Value]:
        """Raises `BrokenDocumentError`."""
        duplicates = len(self.duplicates)
        for _ in range(_MOST_REWRITES):
            try:
                return list(self._documents(start, end))
            except BrokenDocumentError as error:
                from nodevet.read.yaml.dialect import tolerated

                whole, part = self._parsed, self._parsed[start:end]
                if (rewritten := tolerated(part, error.offset - start)) == part:
                    raise
                SCAN_LIMIT.spend(len(whole) // 1000)
                del self.duplicates[duplicates:]
                self._parsed, self._is_masked = whole[:start] + rewritten + whole[end:], True
        cause = f"more than {_MOST_REWRITES} places are in Go's dialect of YAML (the limit)"
        raise self._broken(Fault.UNREADABLE, start, cause)

    def _documents(self, start: int, end: int) -> Iterator[Value]:
        self._base, self._frames, self._nodes = start, [], 0
        SCAN_LIMIT.spend((end - start) // 20, end - start)
        try:
            yield from self._build(Parser(self._parsed[start:end]))
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from error
        except yaml.reader.ReaderError as error:
            character = error.character
            character = character if isinstance(character, str) else chr(character)
            offset = max(self._parsed.find(character, start), start)
            cause = f"the control character U+{ord(character):04X} is not allowed"
            raise self._broken(Fault.SYNTAX, offset, cause) from error

    def _build(self, parser: Any) -> Iterator[Value]:
        frames = self._frames
        while (event := parser.get_event()) is not None:
            kind = type(event)
            if kind is yaml.ScalarEvent:
                node = self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self._begin(event)
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                node = self._end(event)
            elif kind is yaml.AliasEvent:
                node = self._alias(event)
            else:
                SCAN_LIMIT.spend(3 * self._nodes, 200 * self._nodes)
                self._nodes, self._anchors = 0, {}
                continue
            self._nodes += 1
            if self._nodes > MAX_DOCUMENT_NODES:
                cause = f"a document has more than {MAX_DOCUMENT_NODES:,} values (the limit)"
                raise self._broken(Fault.UNREADABLE, self._base + event.start_mark.index, cause)
            if not frames:
                yield node
            elif isinstance((frame := frames[-1]).node, Sequence):
                frame.node.items.append(node)
            elif frame.key is None:
                frame.key = node
            else:
                self._add_entry(frame, frame.node, frame.key, node)
                frame.key = None

    def _scalar(self, event: Any) -> Value:
        written = unmasked(event.value) if self._is_masked else event.value
        style, tag = event.style or "", event.tag
        is_text = style if tag is None else tag[0] == "!" or tag.endswith((":str", ":binary"))
        start, end = self._base + event.start_mark.index, self._base + event.end_mark.index
        value = written if is_text else resolve_plain(written)
        scalar = YamlScalar(value, self._source, start, end, style)
        is_blank = self._placeholders and has_placeholder(written)
        node = Unknown.holding(scalar) if is_blank else scalar
        if tag is not None:
            node = self._tagged(tag, node)
        if event.anchor:
            self._anchors[event.anchor] = (node, 1, 0)
        return node

    def _tagged(self, tag: str, node: Any) -> Any:
        if tag == "!" or tag.startswith(_STANDARD_TAG):
            return node
        if self._on_tag:
            return self._on_tag(tag, node)
        return Unknown(node.source, node.start, node.end)

    def _begin(self, event: Any) -> None:
        start = self._base + event.start_mark.index
        self._check_depth(1, start)
        if event.anchor:
            self._anchors.pop(event.anchor, None)
        is_map = type(event) is yaml.MappingStartEvent
        source = self._source
        node = Mapping({}, source, start, start) if is_map else Sequence([], source, start, start)
        self._frames.append(_Frame(node, event, self._nodes))

    def _end(self, event: Any) -> Value:
        frame = self._frames.pop()
        frame.node.end = self._base + event.end_mark.index
        node: Value = frame.node if frame.tag is None else self._tagged(frame.tag, frame.node)
        if frame.anchor:
            self._anchors[frame.anchor] = (node, self._nodes - frame.nodes_before, frame.height)
        self._raise_parent(frame.height)
        return node

    def _alias(self, event: Any) -> Value:
        start = self._base + event.start_mark.index
        if event.anchor not in self._anchors:
            cause = f"no finished value has the anchor {quoted(unmasked(event.anchor))}"
            raise self._broken(Fault.SYNTAX, start, cause)
        node, size, height = self._anchors[event.anchor]
        size += (node.end - node.start) // _CHARACTERS_A_VALUE
        self._nodes += size - 1
        if start >= self._last_alias:  # what is read again after a failure counts once
            self._aliased, self._last_alias = self._aliased + size, start
            if self._aliased > _MOST_ALIASED:
                cause = f"its aliases repeat more than {_MOST_ALIASED:,} values (the limit)"
                raise self._broken(Fault.UNREADABLE, start, cause)
        self._check_depth(height, start)
        self._raise_parent(height)
        return node.under(None)

    def _raise_parent(self, height: int) -> None:
        if self._frames and self._frames[-1].height <= height:
            self._frames[-1].height = height + 1

    def _check_depth(self, height: int, offset: int) -> None:
        if len(self._frames) + height > MAX_DEPTH:
            raise self._broken(Fault.UNREADABLE, offset, TOO_DEEP)

    def _add_entry(self, frame: _Frame, mapping: Mapping, key: Value, value: Value) -> None:
        if isinstance(key, Scalar):
            name = key.string or key_name(key.value)
        elif key.unknown:
            name, mapping.open = self._source.value[key.start : key.end].strip("\"'"), True
        else:
            raise self._broken(Fault.SYNTAX, key.start, "a map or list is used as a key")
        if name == "<<" and isinstance(key, YamlScalar) and not key.style:
            self._merge(frame, mapping, value)
            return
        if name in mapping.entries:
            is_repeated = name not in frame.merged and not key.unknown
            if is_repeated and len(self.duplicates) < _MOST_DUPLICATES:
                first = Related(mapping.entries[name].key_span, "first set here")
                cause = f"the key {quoted(name)} is set twice"
                self.duplicates.append(Problem(Fault.DUPLICATE_KEY, key.span, cause, (first,)))
            frame.merged.discard(name)
        value.key = key
        mapping.entries[name] = value

    def _merge(self, frame: _Frame, mapping: Mapping, value: Value) -> None:
        """As in kubectl, a merge overrides the keys written above it."""
        own = {name: one for name, one in mapping.entries.items() if name not in frame.merged}
        if own:
            frame.node = Overriding(mapping, own)
            mapping = frame.node
        for other in reversed(value.items) if isinstance(value, Sequence) else (value,):
            if isinstance(other, Mapping):
                mapping.entries.update(other.entries)
                frame.merged.update(other.entries)
                mapping.open |= other.open
            elif other.unknown:
                mapping.open = True
            else:
                raise self._broken(Fault.SYNTAX, other.start, "`<<` can merge only maps")

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> BrokenDocumentError:
        offset = self._base + (error.problem_mark.index if error.problem_mark else 0)
        cause = " ".join(filter(None, (error.problem, error.context)))
        if "maximum nesting depth" in cause:  # libyaml looks ahead, and meets its own limit first
            return self._broken(Fault.UNREADABLE, offset, TOO_DEEP)
        if self._parsed.startswith("\t", offset):
            cause = _TAB
        elif no_break := self._no_break_space_near(offset):
            offset, cause = no_break, _NO_BREAK_SPACE
        broken = self._broken(Fault.SYNTAX, offset, cause)
        if error.context_mark and (start := self._base + error.context_mark.index) != offset:
            begun = Related(self._source.span(start, start + 1), "what was being read begins here")
            broken.problem = broken.problem._replace(related=(begun,))
        return broken

    def _no_break_space_near(self, offset: int) -> int | None:
        """Text pasted from a web page has them. The parser may stumble only on the next line."""
        line_start = self._parsed.rfind("\n", 0, offset) + 1
        start = self._parsed.rfind("\n", 0, max(line_start - 1, 0)) + 1
        found = _MISPLACED_NO_BREAK.search(self._parsed, start, offset + _NEARBY)
        return found.end() - 1 if found and "\n" not in self._parsed[offset : found.end()] else None

    @cached_property
    def _last_character(self) -> int:
        return len(self._parsed.rstrip()) - 1

    def _broken(self, fault: Fault, offset: int, cause: str) -> BrokenDocumentError:
        SCAN_LIMIT.spend(3 * min(self._nodes, offset - self._base))
        shown = max(min(offset, self._last_character), 0)
        return BrokenDocumentError(
            Problem(fault, self._source.span(shown, shown + 1), cause), offset
        )
