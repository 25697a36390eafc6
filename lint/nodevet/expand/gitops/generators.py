"""`configMapGenerator`. Names get no hash, so references to them need no update."""

from collections.abc import Iterator

from nodevet.core.text import Text
from nodevet.core.trees import located, merged
from nodevet.core.values import Mapping, Scalar, Unknown, Value
from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.gitops.build import Moment
from nodevet.expand.gitops.resources import Resource
from nodevet.expand.model import Document
from nodevet.read.placeholders import string_node


class ConfigMapGenerator:
    def __init__(self, project: Project, entry: Value, folder: str) -> None:
        self._project = project
        self._entry = entry
        self._folder = folder
        self._where = entry.place

    def __call__(self, resources: list[Resource], moment: Moment) -> list[Resource]:
        if not moment.want.config_maps:
            return resources
        data = self._data()
        new = self._config_map(data)
        of_kind = (one for one in resources if one.kind == new.kind)
        old = next((one for one in of_kind if new.identities[0] in one.identities), None)
        behavior = self._entry.get("behavior").string
        if old is None or not isinstance(old.root, Mapping):
            return [*resources, new.in_doubt() if behavior == "merge" else new]
        kept = merged(old.root.get("data"), data) if behavior == "merge" else data
        changed = old.becomes(old.root.with_entries(old.root.entries | {"data": kept}))
        return [changed if one is old else one for one in resources]

    def _config_map(self, data: Mapping) -> Resource:
        entry, where = self._entry, self._where
        given = {field: entry.get(field) for field in ("name", "namespace")}
        metadata = Mapping({field: one for field, one in given.items() if one.present}, where)
        body = Mapping({"metadata": metadata, "data": data}, where)
        root = merged(located({"apiVersion": "v1", "kind": "ConfigMap"}, where), body)
        return Resource(Document(root, patch=False))

    def _data(self) -> Mapping:
        entry = self._entry
        env_files = list(map(self._read, _texts(*entry.get("envs").items, entry.get("env"))))
        lines = [line for file in env_files if file for line in file.split("\n")]
        data = {}
        for line in lines:
            name, value = line.partition("=")
            if value is not None and not name.value.lstrip().startswith("#"):
                data[name.value.strip()] = string_node(value)
        for pair in _texts(*entry.get("literals").items):
            name, value = pair.partition("=")
            if value is not None:
                data[name.value] = string_node(_unquoted(value))
        for source in _texts(*entry.get("files").items):
            name, path = source.partition("=")
            content = self._read(path or name)
            key = name.value if path else names.name_of(name.value)
            data[key] = Unknown(source) if content is None else string_node(content)
        keyed = {key: value.under(Scalar(key, self._where)) for key, value in data.items()}
        return Mapping(keyed, self._where, open=None in env_files)

    def _read(self, reference: Text) -> Text | None:
        path = self._project.find(self._folder, reference.value)
        file = None if path is None else self._project.read(path)
        return None if file is None else Text.of(file)


def _texts(*nodes: Value) -> Iterator[Text]:
    return (node.text for node in nodes if node.present and node.text is not None)


def _unquoted(value: Text) -> Text:
    is_quoted = len(value) > 1 and value.value[0] == value.value[-1] and value.value[0] in "\"'"
    return value[1:-1] if is_quoted else value
