"""Reads a whole YAML stream, going on after a broken document."""

import json
import re
from collections.abc import Callable
from functools import cache

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Absent, Value
from nodevet.read.directives import alternatives
from nodevet.read.placeholders import MARKER_LINE, has_placeholder, passes_for_yaml
from nodevet.read.yaml.builder import BrokenDocumentError, TagHandler, TreeBuilder
from nodevet.read.yaml.gaps import open_gaps
from nodevet.read.yaml.masking import masked, without_gap_lines

_CARRIAGE_RETURN = regex(r"\r(?=\n)")
_SURROGATE_PAIR = regex(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
# What ytt computes: a value, a part of a string, or whether the next key is there.
_YTT_CODE = regex(r"(?m)(?<=[:-] ) *#@ .*|\(@=.{0,200}?@\)|^ *#@ (?:if|el).*\n( *)\w+(?=:)")
_MAX_BROKEN_DOCUMENTS = 100


class YamlStream(NamedTuple):
    source: Text
    documents: list[Value]  # without the empty ones
    problems: list[Problem]
    conditional: bool = False  # whether the documents come from the arms of template conditions
    # For a failure, the fault that stays however the placeholders are filled; None if none does.
    lasting: Callable[[Problem], Problem | None] = lambda problem: problem
    untried: tuple[str, ...] = ()  # why some arms are not among the documents

    @property
    def first(self) -> Value:
        return self.documents[0] if self.documents else Absent(self.source, 0, 0)

    @property
    def failures(self) -> list[Problem]:
        """The problems that cost a document."""
        return [problem for problem in self.problems if problem.fault is not Fault.DUPLICATE_KEY]


def read_yaml(
    text: Text, *, placeholders: bool = True, on_tag: TagHandler | None = None
) -> YamlStream:
    """Read every document. Never raises: faults are in `problems`.

    With `placeholders`, a scalar that holds one is `Unknown`, and a line that holds nothing else
    opens the map or list around it. A value with a custom tag goes through `on_tag`, or is unknown.
    """
    if "\r" in text.value:
        text = text.sub(_CARRIAGE_RETURN, lambda _: "")
    if text.value.startswith("\ufeff"):
        text = text[1:]
    if "\\u" in text.value and text.value.lstrip().startswith(("{", "[")):
        text = text.sub(_SURROGATE_PAIR, _joined)
    is_disguised = placeholders and passes_for_yaml(text.value)
    if not placeholders or not (is_disguised or HOLE in text.value):
        stream = _read(text, text.value, placeholders, on_tag)
        if not (placeholders and stream.failures):
            return stream
        if not has_placeholder(text.value):
            lasting = MARKER_LINE.search(text.value) and _lasting(text, is_template=False)
            return stream._replace(lasting=lasting or stream.lasting)
    shortened, mask, gaps = without_gap_lines(text, masked(text.value))
    # Masking also hides the escapes and indentation inside `$(...)`, so it is the last resort.
    for parsed in dict.fromkeys((shortened.value, mask)[:: -1 if is_disguised else 1]):
        stream = _read(shortened, parsed, placeholders, on_tag)
        if not stream.failures:
            break
    open_gaps(stream.documents, gaps)
    return stream._replace(lasting=_lasting(text, is_template=False)) if stream.failures else stream


def _lasting(text: Text, *, is_template: bool) -> Callable[[Problem], Problem | None]:
    """Most YAML that fails is not ours, so nothing is tried until someone asks."""

    @cache
    def judge() -> Callable[[Problem], Problem | None]:
        from nodevet.read.yaml.mending import Mender

        return Mender(text, is_template=is_template).lasting

    return cache(lambda problem: judge()(problem) if problem.fault is Fault.SYNTAX else problem)


def _joined(escapes: re.Match[str]) -> str:
    """JSON writes an emoji as two escapes, which YAML refuses. An escaped backslash starts none."""
    return escapes[0] if escapes[0] == "\\\\" else str(json.loads(f'"{escapes[0]}"'))


def read_template(text: Text, on_tag: TagHandler | None = None) -> YamlStream:
    """Read YAML that may hold template directives: the documents of all its alternatives."""
    is_ytt = "#@" in text.value and _YTT_CODE.search(text.value)
    template = text.sub(_YTT_CODE, lambda m: (m[1] or "") + HOLE) if is_ytt else text
    untried: list[str] = []
    versions = alternatives(template, untried.append)
    if versions[0] is text:
        stream = read_yaml(text, on_tag=on_tag)
        is_suspect = stream.problems and has_placeholder(text.value)  # directives may not pair up
        return stream._replace(lasting=_lasting(text, is_template=True)) if is_suspect else stream
    streams = [read_yaml(version, on_tag=on_tag) for version in versions]
    documents = {
        (_offset_in_file(document), document.source.value[document.start : document.end]): document
        for stream in streams
        for document in stream.documents
    }
    # Conditions that exclude each other cannot always be told, so a repeated key proves nothing.
    failures = dict.fromkeys(problem for stream in streams for problem in stream.failures)
    lasting = _lasting(template, is_template=True)
    return YamlStream(text, [*documents.values()], [*failures], True, lasting, tuple(untried))


def _offset_in_file(document: Value) -> int:
    return document.source.span(document.start, document.start + 1).start


def _read(text: Text, parsed: str, placeholders: bool, on_tag: TagHandler | None) -> YamlStream:
    builder = TreeBuilder(text, parsed, placeholders=placeholders, on_tag=on_tag)
    documents: list[Value] = []
    problems: list[Problem] = []
    # A control character fails a whole buffer at once, so after a failure go document by document.
    pending = [(0, len(text))]
    while pending and len(problems) < _MAX_BROKEN_DOCUMENTS:
        start, end = pending.pop()
        duplicates_before = len(builder.duplicates)
        try:
            documents += [node for node in builder.documents(start, end) if not node.absent]
        except BrokenDocumentError as error:
            from nodevet.read.yaml.dialect import parts_of

            if (parts := parts_of(text.value, start, end)) != [(start, end)]:
                del builder.duplicates[duplicates_before:]
                pending += reversed(parts)
            else:
                problems.append(error.problem)
    return YamlStream(text, documents, problems + builder.duplicates)
