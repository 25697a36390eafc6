"""Generated ConfigMaps and Secrets. Names get no hash, so references to them need no update."""

from collections.abc import Iterator

from nodevet.core.text import Text
from nodevet.core.trees import located, merged
from nodevet.core.values import Mapping, Scalar, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.gitops.build import Build, Moment
from nodevet.expand.gitops.flaws import Flaw
from nodevet.expand.gitops.inputs import missing_flaw
from nodevet.expand.gitops.resources import Resource, literal
from nodevet.expand.model import Document
from nodevet.read.placeholders import string_node


class Generator:
    def __init__(self, build: Build, kind: str, entry: Value, folder: str) -> None:
        self._project = build.files
        self._kind = kind
        self._entry = entry
        self._folder = folder
        self._where = entry.place
        self._env_files = list(_texts(*entry.get("envs").items, entry.get("env")))
        self._files = [one.partition("=") for one in _texts(*entry.get("files").items)]
        for path in (*self._env_files, *(path or name for name, path in self._files)):
            if found := build.files.find(folder, path.value):
                build.data_files.append(found)
            else:
                build.flaws += filter(
                    None, [missing_flaw(build.files, folder, string_node(path), "file")]
                )
        for pair in entry.get("literals").items:
            if pair.string is not None and pair.string.find("=") < 1:
                build.flaws.append(Flaw(pair.span, "a literal has no key", "Write `key=value`."))
        if entry.get("name").absent:
            build.flaws.append(Flaw(entry.span, f"a generated {kind} has no name", "Name it."))

    def __call__(self, resources: list[Resource], moment: Moment) -> list[Resource]:
        if not moment.want.generated:
            return resources
        # A Secret is never read, because a finding would print it.
        data = Mapping({}, self._where, open=True) if self._kind == "Secret" else self._data(moment)
        new, behavior = self._made(data), self._entry.get("behavior")
        if not moment.want.accepts(new.document):
            return resources
        of_kind = (one for one in resources if not one.document.patch)
        found = [one for one in of_kind if new.identities[0] in one.identities]
        old = found[0] if found else None
        if len(found) > 1 and all(one.is_certain for one in found):
            cause, remedy = (
                f"several objects were once {new.label}",
                "Give the present name of one.",
            )
            moment.refuse(
                Flaw(self._entry.get("name").span, cause, remedy, moment.sources(new.kind))
            )
        self._check(new, old, moment)
        if old is None or not isinstance(old.root, Mapping):
            return [*resources, new.in_doubt() if behavior.string == "merge" else new]
        kept = merged(old.root.get("data"), data) if behavior.string == "merge" else data
        changed = old.becomes(old.root.with_entries(old.root.entries | {"data": kept}))
        return [changed if one is old else one for one in resources]

    def _check(self, new: Resource, old: Resource | None, moment: Moment) -> None:
        name, namespace, behavior = map(self._entry.get, ("name", "namespace", "behavior"))
        if behavior.string in ("merge", "replace"):
            if old is None and moment.is_sure_to_lack(new.kind, name, namespace):
                cause = f"there is no {new.label} to {behavior.string}"
                remedy = "Give the name and namespace that it has in the base, or drop `behavior`."
                moment.refuse(Flaw(behavior.span, cause, remedy, moment.sources(new.kind)))
        elif old and old.is_certain and behavior.known:
            remedy = "Add `behavior: merge` or `behavior: replace`."
            moment.refuse(Flaw(name.span, f"{new.label} already exists", remedy, (old.mention,)))

    def _made(self, data: Mapping) -> Resource:
        entry, where = self._entry, self._where
        given = {field: entry.get(field) for field in ("name", "namespace")}
        given |= {field: entry.get("options", field) for field in ("labels", "annotations")}
        metadata = Mapping({field: one for field, one in given.items() if one.present}, where)
        body = Mapping({"metadata": metadata, "data": data}, where)
        root = merged(located({"apiVersion": "v1", "kind": self._kind}, where), body)
        return Resource(Document(root, patch=False))

    def _data(self, moment: Moment) -> Mapping:
        env_files = [self._read(one, moment) for one in self._env_files]
        lines = [line for file in env_files if file for line in file.split("\n")]
        pairs: list[tuple[Text, Value]] = []
        for line in lines:
            name, value = line.partition("=")
            if name.value.strip() and not name.value.lstrip().startswith("#"):
                # Before version 5, Kustomize took a key without `=` from the environment.
                pairs.append((name, Unknown(name) if value is None else string_node(value)))
        for pair in _texts(*self._entry.get("literals").items):
            name, value = pair.partition("=")
            if value is not None:
                pairs.append((name, string_node(_unquoted(value))))
        for name, path in self._files:
            content = self._read(path or name, moment)
            key = name if path else name.becomes(names.name_of(name.value))
            pairs.append((key, Unknown(name) if content is None else string_node(content)))
        data: dict[str, Value] = {}
        for name, given in pairs:
            key_node, field = Scalar.of(name), name.value.strip()
            if field in data and name.value == field:
                cause = f"the ConfigMap {quoted(literal(self._entry.get('name')))} has a key twice"
                moment.refuse(Flaw(key_node.span, cause, "Remove one."))
            data[field] = given.under(Scalar(field, self._where))
        return Mapping(data, self._where, open=None in env_files)

    def _read(self, reference: Text, moment: Moment) -> Text | None:
        path = self._project.find(self._folder, reference.value)
        # A file that cannot be read is worth a word only if something asks for ConfigMaps.
        reader = self._project.apart() if moment.has_everything else self._project
        file = None if path is None else reader.read(path)
        return None if file is None else Text.of(file)


def _texts(*nodes: Value) -> Iterator[Text]:
    return (node.text for node in nodes if node.present and node.text is not None)


def _unquoted(value: Text) -> Text:
    is_quoted = len(value) > 1 and value.value[0] == value.value[-1] and value.value[0] in "\"'"
    return value[1:-1] if is_quoted else value
