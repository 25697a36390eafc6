"""The first step of a build: the objects of its files and bases."""

from nodevet.core.diagnostics import Skipped
from nodevet.core.records import NamedTuple
from nodevet.core.values import Mapping, Scalar, Value
from nodevet.discover.index import Index
from nodevet.expand.gitops.build import Build, Moment, Step
from nodevet.expand.gitops.flaws import Flaw, syntax_flaw
from nodevet.expand.gitops.resources import Resource
from nodevet.expand.gitops.scalars import as_read, from_list
from nodevet.expand.manifests import objects_in

# Bases that each list the next one twice would otherwise double the work at every level.
MAX_OBJECTS = 20_000


class Source(NamedTuple):
    content: str | Build
    reference: Value | None  # None: Flux or Argo CD finds it, unless told to ignore it


def gathering(sources: list[Source]) -> Step:
    def step(resources: list[Resource], moment: Moment) -> list[Resource]:
        build, found = moment.build, list(resources)
        seen = {_key(one): one for one in found}
        for content, reference in sources:
            if isinstance(content, Build):
                added = content.objects(moment.want)
            else:
                added = _read(content, moment, is_listed=reference is not None)
            for one in added if reference else ():
                if twin := seen.get(key := _key(one)):
                    is_own = isinstance(content, str) and twin.root is not one.root
                    _refuse_twins(twin, one, None if is_own else reference, moment)
                seen[key] = one
            found += added
            if len(found) > MAX_OBJECTS:
                reason = f"it builds more than {MAX_OBJECTS:,} objects (the limit)"
                build.files.diagnostics.skip(build.entry.path, reason)
                build.gaps.append(Skipped(build.entry.path, reason))
                build.is_partial = True
                return []
        return list({(one.root, one.identities): one for one in found}.values())

    return step


def _read(path: str, moment: Moment, *, is_listed: bool) -> list[Resource]:
    files, want = moment.build.files, moment.want
    stream = files.stream(path) if want.may_be_in(path) else None
    if stream is None:
        return []
    if is_listed and moment.has_everything and not stream.conditional:
        flaw = syntax_flaw(stream, "a resource") or nameless(stream.documents, "a resource")
        if flaw:
            moment.refuse(flaw)
    documents = (one._replace(patch=False) for one in files.documents(path) if want.accepts(one))
    if not moment.build.is_kustomized:
        return list(map(Resource, documents))
    # A List that has its file to itself is unpacked as it is read.
    is_unpacked = len(stream.documents) == 1 and stream.first.get("kind").string == "List"
    tops = set(stream.first.get("items").items if is_unpacked else stream.documents)
    return [
        Resource(one._replace(root=files.index.once(_as_resource, one.root, one.root not in tops)))
        for one in documents
    ]


def _as_resource(_: Index, root: Value, is_item: bool) -> Value:
    root = as_read(root)
    return from_list(root) if is_item else root


def nameless(roots: list[Value], noun: str) -> Flaw | None:
    """Find a document that Kustomize cannot take for an object."""
    for root in roots:
        if isinstance(root, Scalar):
            return Flaw(root.span, f"{noun} is not a map", "Write an object, or remove the entry.")
    for root in objects_in(one for one in roots if isinstance(one, Mapping) and one.entries):
        if _lacking(root) and (field := _lacking(as_read(root))):
            return Flaw(root.span, f"{noun} has no `{field}`", "Add it.")
    return None


def _lacking(root: Value) -> str | None:
    kind, name = root.get("kind"), root.get("metadata", "name")
    if kind.absent:
        return "kind"
    return "metadata.name" if name.absent and not (kind.string or "List").endswith("List") else None


def without_twins(resources: list[Resource], moment: Moment) -> list[Resource]:
    """Refuse objects that a step gave one identity."""
    seen: dict[object, Resource] = {}
    for one in resources:
        twin = seen.setdefault(_key(one), one)
        if twin is not one and not moment.build.may_lose_files:
            _refuse_twins(twin, one, None, moment)
    return resources


def _key(resource: Resource) -> object:
    return resource.api_version, resource.identities[-1]


def _refuse_twins(first: Resource, second: Resource, where: Value | None, moment: Moment) -> None:
    fields = (second.root.get("metadata", one) for one in ("name", "namespace"))
    name = second.root.get("metadata", "name")
    if any(one.failures.get(moment.want) for one in moment.build.tree):
        return  # every later step would meet the same two
    if first.is_certain and second.is_certain and name.present and all(one.known for one in fields):
        remedy = "Rename one, or change the first with a patch."
        related = (first.mention, second.mention)
        moment.refuse(Flaw((where or name).span, f"it has {second.label} twice", remedy, related))
