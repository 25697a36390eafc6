"""The values of one release, put together from files, strings and single settings."""

from __future__ import annotations

from nodevet.core.source import Related, SourceFile, Span
from nodevet.core.trees import merged
from nodevet.core.values import Mapping, Node, Sequence
from nodevet.expand.context import Expansion
from nodevet.expand.manifests import report_faults
from nodevet.expand.model import Release
from nodevet.expand.releases.charts import Chart
from nodevet.expand.releases.dotted import typed_setting, with_setting
from nodevet.expand.releases.relevance import matters
from nodevet.read.yaml import YamlStream, read_template


class Layers:
    """Later layers win. One that is out of sight makes the release partial."""

    def __init__(self, expansion: Expansion, owner: Node) -> None:
        """`owner` is where the release is named, and where a missing value is reported."""
        self._expansion = expansion
        self._owner = owner
        self._values: Node | None = None
        self._files: list[Related] = []
        self._streams: list[YamlStream] = []
        self._missing: list[tuple[str, str]] = []
        self.partial = False

    def each(self, listed: Node) -> list[Node]:
        """Return the visible items of a list of layers."""
        self.partial |= listed.unknown or (isinstance(listed, Sequence) and listed.open)
        return list(listed.items)

    def add(self, layer: Node) -> None:
        if isinstance(layer, Mapping):
            self._values = layer if self._values is None else merged(self._values, layer)
        elif not layer.absent:
            self.partial = True

    def add_text(self, written: Node) -> None:
        """Add YAML that is held in a string."""
        if written.text is None or written.absent:
            self.add(written)
            return
        span = written.span
        if span.written == span.file.content:  # a values file, by way of a generated ConfigMap
            self._note_file(span.file)
        self._add_stream(read_template(written.text))

    def add_file(self, folder: str | None, reference: Node, *, optional: bool = False) -> None:
        """Add a values file. `folder` is None if the reference counts from outside the project."""
        name = reference.string
        if name is None or folder is None or "://" in name:
            self.partial = True
            return
        project = self._expansion.project
        path = project.resolve("", name[1:]) if name[:1] == "/" else project.resolve(folder, name)
        if path is not None and project.is_file(path):
            self._add_path(path)
        elif not optional:
            self.partial = True
            cause = "leaves the project" if path is None else "does not exist"
            self._missing.append((reference.span.path, f"the values file {name} {cause}"))

    def _add_path(self, path: str) -> None:
        stream = self._expansion.manifests.stream(path)
        if stream is None:
            self.partial = True
            return
        self._note_file(stream.source.span(0, 0).file)
        self._add_stream(stream)

    def _note_file(self, file: SourceFile) -> None:
        self._expansion.claimed.add(file.path)
        self._files.append(Related(Span(file, 0, 0), "values of the release"))

    def set(self, name: Node, value: Node, *, as_string: bool = False) -> None:
        if name.text is None or name.unknown:
            self.partial = True
        else:
            typed = typed_setting(value, as_string=as_string)
            self._values = with_setting(self._so_far(), name.text, typed)

    def release(self, name: str, chart: Chart, namespace: str | None) -> list[Release]:
        """Return the release, if it bears on nodes."""
        release = Release(
            name,
            self._owner.span,
            self._so_far(),
            chart.version,
            chart.name,
            chart.folder,
            namespace,
            self.partial,
            tuple(self._files),
        )
        if not matters(release, self._streams):
            return []
        journal = self._expansion.journal
        for path, reason in self._missing:
            journal.skip(path, reason)
        for stream in self._streams:
            report_faults(stream._replace(problems=stream.failures), journal)
        return [release]

    def _so_far(self) -> Node:
        owner = self._owner
        return self._values or Mapping({}, owner.source, owner.start, owner.end)

    def _add_stream(self, stream: YamlStream) -> None:
        self._streams.append(stream)
        self.partial |= bool(stream.failures) or stream.conditional
        # The arms of a condition are never mixed.
        for document in stream.documents[:1] if stream.conditional else stream.documents:
            self.add(document)
