"""The environments of a helmfile, and its templates as each of them renders them."""

from collections.abc import Iterator

from nodevet.core.choices import Choices, explore
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Mapping, Scalar, Unknown, Value
from nodevet.discover import names
from nodevet.evaluate.gotemplate import Evaluator, Library, TemplateSyntaxError, settled
from nodevet.evaluate.gotemplate.operands import Opaque, adopted
from nodevet.expand.releases.patterns import filled
from nodevet.expand.targets import Files
from nodevet.read.yaml import YamlStream, read_yaml


class Environment:
    def __init__(self, files: Files, name: str, place: Value) -> None:
        self.name = name
        self.files: list[SourceFile] = []
        self.unseen: list[Value] = []  # the layers of its values that cannot be read
        self._files = files
        self._where = (place.key or place).place
        self._values: Value = Mapping({}, self._where)

    def add_values(self, folder: str, layers: Value) -> None:
        for layer in layers.items or [layers] * (layers.unknown and layers.present):
            if isinstance(layer, Mapping):
                self._values = merged(self._values, layer)
                continue
            written = filled(
                layer.text.value if layer.text else "", {"Environment.Name": self.name}
            )
            path = self._files.find(folder, written)
            stream = self.values_in(path) if path else None
            if stream is None or stream.failures or stream.conditional:
                self.unseen.append(layer)
            else:
                self.files.append(stream.source.span(0, 0).file)
                if stream.documents:
                    self._values = merged(self._values, stream.first)

    def values_in(self, path: str, release: Value | None = None) -> YamlStream | None:
        is_template = path.endswith(".gotmpl")
        return self.rendered(path, release) if is_template else self._files.stream(path)

    def rendered(self, path: str, release: Value | None = None) -> YamlStream | None:
        """Return the documents of all its alternatives; as written, if it cannot be rendered."""
        file = self._files.read(path)
        if file is None:
            return None
        library, budget = Library({path: file}), StepLimit("rendering it")

        untried: list[str] = []

        def render(choices: Choices) -> YamlStream:
            evaluator = Evaluator(library, choices, budget, environment=self._files.variables.get)
            return read_yaml(settled(evaluator.render(library.file(path), self._dot(release))))

        try:
            streams = explore(render, untried.append)
        except (TemplateSyntaxError, UnreadableError):
            return self._files.stream(path)
        documents = [document for stream in streams for document in stream.documents]
        judges = {problem: stream.lasting for stream in streams for problem in stream.problems}
        return YamlStream(
            Text.of(file),
            documents,
            list(judges),
            len(streams) > 1,
            lambda problem: judges[problem](problem),
            tuple(untried),
        )

    def _dot(self, release: Value | None) -> Value:
        where = self._where
        is_blind = self.unseen and not self._values.plain()
        values = Opaque("Values", where) if is_blind else adopted(self._values)
        about = Mapping({"Name": Scalar(self.name, where), "Values": values}, where)
        entries: dict[str, Value] = {"Values": values, "StateValues": values, "Environment": about}
        own = {name.title(): value for name, value in release.pairs()} if release else {}
        entries["Release"] = adopted(Mapping(own, where)) if release else Opaque("Release", where)
        return Mapping(entries, where)


def environments_of(files: Files, path: str, documents: list[Value]) -> list[Environment]:
    folder = names.folder_of(path)
    parts = parts_of(files, folder, documents)
    declared = {name: one for part in parts for name, one in part.get("environments").pairs()}
    found = [Environment(files, name, one) for name, one in declared.items()]
    for environment in found:
        for part in parts:
            environment.add_values(folder, part.get("values"))
        for own in (part.get("environments", environment.name) for part in parts):
            if not own.unknown:
                environment.add_values(folder, own.get("values"))
                environment.unseen += own.get("secrets").items
    return found


def parts_of(files: Files, folder: str, documents: list[Value]) -> list[Value]:
    """Return the documents of a helmfile, each after its `bases`. An unseen one is unknown."""
    return [part for root in documents for part in (*_bases(files, folder, root), root)]


def _bases(files: Files, folder: str, root: Value) -> Iterator[Value]:
    for base in root.get("bases").items:
        path = files.find(folder, base.string or "")
        stream = files.stream(path) if path else None
        yield from stream.documents if stream else [Unknown(base.source, base.start, base.end)]
