"""Kubernetes objects in YAML and JSON files. Each file is read once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from nodevet.core.diagnostics import Diagnostics, Fault, Problem
from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Unknown, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.model import Document, Maker
from nodevet.read.placeholders import has_placeholder
from nodevet.read.yaml import YamlStream, read_template
from nodevet.read.yaml.builder import NO_BREAK_SPACE, TAB

# Matched on raw text, since it has to tell whose a file is when the file does not parse.
_KARPENTER_API_LINE = regex(
    rb"""^(?:\xef\xbb\xbf)?[ \t{-]*["']?apiVersion["']?[ \t]*:[ \t]*"""
    rb"""["']?karpenter\.(?:sh|k8s\.aws)/""",
    re.MULTILINE,
)
_DIRECTIVES = ("{{", "{%", "%{")
_ENCRYPTED = "ENC[AES256_GCM,"
_COMMENT_LINE = regex(r"^[ \t]*#.*", re.MULTILINE)


def is_evidently_ours(data: bytes) -> bool:
    return b"karpenter." in data and _KARPENTER_API_LINE.search(data) is not None


def objects_in(roots: Iterable[Value]) -> Iterator[Value]:
    """Yield top-level documents and the items of Lists."""
    for root in roots:
        if not isinstance(root, Mapping):
            yield from (item for item in root.items if isinstance(item, Mapping))
        elif (root.get("kind").string or "").endswith("List") and "items" in root.entries:
            yield from objects_in(root.get("items").items)
        else:
            yield root


def report_faults(stream: YamlStream, diagnostics: Diagnostics) -> None:
    """Record the faults of YAML that is ours: as errors, unless a placeholder may be the cause."""
    for problem in stream.problems:
        if problem.fault is Fault.SYNTAX and _may_be_excused(problem, stream.source.value):
            reason = f"line {problem.span.line} does not parse, perhaps because of a placeholder"
            diagnostics.skip(problem.span.path, f"{reason} ({problem.cause})")
        else:
            diagnostics.report(problem)


def _may_be_excused(problem: Problem, content: str) -> bool:
    """A directive may trim white space away. A plain `${name}` on another line cannot."""
    code = _COMMENT_LINE.sub("", content)
    if problem.cause in (TAB, NO_BREAK_SPACE) and not any(mark in code for mark in _DIRECTIVES):
        return has_placeholder(problem.span.file.line(problem.span.line))
    return has_placeholder(code)


def _as_decrypted(root: Value) -> Value:
    """SOPS takes its own key out, and puts in values that cannot be seen."""

    def hidden(leaf: Value) -> Value:
        is_encrypted = leaf.text is not None and leaf.text.value.startswith(_ENCRYPTED)
        return Unknown(leaf.source, leaf.start, leaf.end) if is_encrypted else leaf

    if not isinstance(root, Mapping) or "sops" not in root.entries:
        return root
    entries = {name: value for name, value in root.entries.items() if name != "sops"}
    return with_leaves(root.with_entries(entries), hidden)


class Manifests:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._streams: dict[str, YamlStream | None] = {}

    def stream(self, path: str) -> YamlStream | None:
        """Read a file. If it is evidently ours, its faults go into the journal."""
        if path not in self._streams:
            ours = is_evidently_ours(self._project.searchable(path))
            file = self._project.read(path, ours=ours)
            stream = None if file is None else read_template(Text.of(file))
            if stream and _ENCRYPTED in stream.source.value:
                stream = stream._replace(documents=list(map(_as_decrypted, stream.documents)))
            self._streams[path] = stream
            if stream and ours:
                report_faults(stream, self._project.diagnostics)
        return self._streams[path]

    def documents(self, path: str) -> list[Document]:
        stream = self.stream(path)
        if stream is None:
            return []
        maker = Maker.TEMPLATE if stream.conditional or names.is_template(path) else Maker.YAML
        return [
            Document(root, maker, conditional=stream.conditional)
            for root in objects_in(stream.documents)
        ]
