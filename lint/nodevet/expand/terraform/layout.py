"""What a project's Terraform may call and read, told from its words so that nothing is parsed."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import chain

from nodevet.catalogue import KARPENTER_GROUPS, KINDS, NODES, Role, holds, joined, kinds
from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.references import places
from nodevet.expand.targets import EVERYTHING
from nodevet.expand.terraform.addresses import address_of

_FORMATS = "resource data module image"
_NODE_WORDS = joined(kinds(_FORMATS, Role.NODE, Role.CONTROLLER)).words
_CLUSTER_WORDS = joined(kinds(_FORMATS, Role.CLUSTER_FACT)).words
_SIGNS = joined(
    kinds(_FORMATS, Role.NODE, Role.CONTROLLER, Role.CLUSTER_FACT, Role.INSTALLER)
).words
_INSTALLERS = joined(kinds("resource", Role.INSTALLER, Role.CONTROLLER)).match
_DEFINITIONS = (
    *(f"{group}/v" for group in KARPENTER_GROUPS),
    *joined(kinds("resource", Role.NODE)).match,
    *KINDS["eks-module"].fields,
)
_LOWER_CASE = bytes(range(256)).lower()

STRING = rb'"(?:[^"\\\n]|\\.)*"?|<<-?(?P<end>\w+)\r?\n.*?(?:\n[ \t]*(?P=end)\b|\Z)'
_TOKEN = regex(rb"(?s)(" + STRING + rb")|(?:#|//)[^\n]*|(?<!\S)/\*.*?(?:\*/|\Z)")
_SOURCE = regex(rb'source(?<!resource)\w*"?\s*[=:]\s*"([^"\n]*)')
_FILE_CALL = regex(rb'file(?:base64|(set)|exists)?\(\s*(?:\\?"([^"\\\n]*))?')
_PATH_ARGUMENTS = [
    regex(name.encode() + rb'"?\s*[=:]\s*(?:"([^"\n]*))?') for name in KINDS["path-input"].fields
]
_LITERAL = regex(rb'"((?:\$\{[^"\n]*|[\w./*% -])+)"')
_OWN_FOLDER = regex(r"^(?:\$\{(?:abspath\()?path\.\w+\)?\}|%[sv](?=/))")  # or as `format` has it
_UNTRACEABLE = (b"decode(", b"dirname(")
_PIECE = regex(rb"(?<![\w./-])/*([\w./-]*(?:\w[./]|[./]\w|\.\.)[\w./-]*)(\$?)")
_WITH_SPACES = regex(rb'[}"]/*+([\w./-]++ [\w./ -]++)"')
_COMPUTED_FOLDER = regex(rb"(?:source|file\(|config\(|path\b).*\(\)\}/\$\{")


def without_comments(content: bytes) -> bytes:
    return _TOKEN.sub(lambda token: token[1] or b"", content)


def _says(content: bytes, words: tuple[str, ...]) -> bool:
    """Whether any word occurs, in either case and however its parts are joined."""
    squeezed, prefixes = _squeezed(words)
    return holds(content.translate(_LOWER_CASE, b"-_"), squeezed) or holds(content, prefixes)


@cache
def _squeezed(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A prefix counts as it is written: `amazon-eks-` is not in `AmazonEKSClusterPolicy`."""
    prefixes = tuple(word for word in words if word.endswith("-"))
    whole = {word.lower().replace("-", "").replace("_", "") for word in {*words} - {*prefixes}}
    return tuple(whole), prefixes


def has_signs(content: bytes) -> bool:
    """Whether some text may declare a cluster or nodes."""
    sources = (address_of(one.decode(errors="replace")) for one in _SOURCE.findall(content))
    return _says(content, _SIGNS) or any(one.may_make_nodes for one in sources)


def _applies_a_folder(content: bytes) -> bool:
    return b"patches" in content and holds(content, KINDS["applier"].words)


def mentions_nodes(index: Index, path: str) -> bool:
    """Whether a file that cannot be parsed is worth a line under `skipped`."""
    code = without_comments(index.content_of(path))
    is_host = _says(code, KINDS["host"].words) and _says(code, _CLUSTER_WORDS)
    return is_host or _says(code, _NODE_WORDS) or holds(code, NODES.words)


class Folder:
    """A root or a module."""

    def __init__(self, index: Index, name: str, paths: list[str]) -> None:
        self.index, self.name = index, name
        # OpenTofu prefers `x.tofu` to `x.tf`, and override files come last.
        tofu = {".tf".join(path.rsplit(".tofu", 1)) for path in paths if ".tofu" in path[-10:]}
        self.paths = sorted({*paths} - tofu, key=lambda path: (is_override(path), path))
        self.entry = min(self.paths, key=lambda path: names.name_of(path) != "main.tf")
        self.contents = [index.content_of(path) for path in self.paths]
        links = (index.follow(path) for path in self.paths if not index.searchable(path))
        self.linked = {*filter(None, links)} - {*self.paths}
        content = b"\n".join(self.contents)
        self.has_signs = has_signs(content)
        self.references = [*_references(content)]
        calling = (one for one in self.contents if _SOURCE.search(one))
        sources = (one for code in map(without_comments, calling) for one in _SOURCE.findall(code))
        local = (one.decode(errors="replace") for one in {*sources} if one.startswith(b"."))
        self.callees = {*map(partial(Project(index).resolve, name), local)}
        self.moved: set[str] = set()  # folders with the name of a callee that is not there

    @cached_property
    def literals(self) -> set[str]:
        return _literals(b"\n".join(self.contents))


class Layout:
    def __init__(self, index: Index) -> None:
        self.index = index
        written = (one for one in index.store.paths if one.endswith(names.CONFIGURATION_SUFFIXES))
        by_folder = grouped(
            (one for one in written if names.name_of(one)[0] != "."), names.folder_of
        )
        self.folders = {name: Folder(index, name, paths) for name, paths in by_folder.items()}
        self._named = cache(self._places)
        by_name = grouped(self.folders, names.name_of)
        for folder in self.folders.values():
            gone = (one for one in folder.callees if one and one not in index.folders)
            folder.moved = {new for one in gone for new in by_name.get(names.name_of(one), ())}

    def with_modules(self, starts: Iterable[str]) -> list[Folder]:
        found = dict.fromkeys(starts)
        for name in (pending := [*found]):
            callees = self.folders[name].callees | self.folders[name].moved
            pending += (new := [one for one in self.folders.keys() & callees if one not in found])
            found.update(dict.fromkeys(new))
        return [self.folders[name] for name in found]

    def node_file(self, root: str) -> str | None:
        """Find a node's definition in a root, in its modules or in the files that they name."""
        folders = self.with_modules([root])
        named = {one for folder in folders for one in self._named(folder, folder.name, False)}
        own = (pair for one in folders for pair in zip(one.paths, one.contents, strict=True))
        codes = chain(
            ((path, without_comments(code)) for path, code in own if holds(code, _DEFINITIONS)),
            ((path, self.index.searchable(path)) for path in sorted(named & self.index.listed)),
        )
        return next((path for path, code in codes if holds(code, _DEFINITIONS)), None)

    def bound_of(self, root: str, given: Iterable[str] = ()) -> set[str]:
        """Return what a root may read, with some files that give it values."""
        folders, bound = self.with_modules([root]), {*given}
        written = {one for folder in folders for one in folder.references}
        is_indirect = any(one is None or "*" in one for one in written)
        values = [self.index.content_of(path) for path in bound] if is_indirect else []
        bound.update(places(self.index, [root], _literals(b"\n".join(values))))
        for folder in folders:
            bound |= {names.all_in(folder.name), *folder.linked}
            bound |= self._named(folder, folder.name, is_indirect)
            bound |= self._named(folder, root, is_indirect)
        # A path from elsewhere is among the literals, unless it is taken from data. That matters
        # only where a cluster is.
        code = b"\n".join(part for one in folders if "*" in written for part in one.contents)
        if any(word in code for word in _UNTRACEABLE) and _says(code, (*_SIGNS, *_INSTALLERS)):
            bound.add(EVERYTHING)
        if any(_applies_a_folder(part) for one in folders for part in one.contents):
            bound.add(EVERYTHING)
        return bound

    def _places(self, folder: Folder, base: str, is_indirect: bool) -> set[str]:
        written = {*filter(None, folder.references), *(folder.literals if is_indirect else ())}
        files, folders = self.index.folders[base]
        firsts = {".", "..", *map(names.name_of, files + folders)}
        near = (one for one in written if "*" in one or one.partition("/")[0] in firsts)
        return {*places(self.index, [base], near)}

    def bound_of_unit(self, path: str) -> tuple[set[str], bool]:
        """Return what a Terragrunt unit may read, and whether any of that shows signs of nodes."""
        index, above = self.index, [*names.folders_above(path)]
        bound, shows = {path, names.all_below(above[0]), *map(names.all_in, above)}, False
        parents = (posixpath.join(folder, "terragrunt.hcl") for folder in above)
        for one in (pending := [one for one in parents if one in index.listed]):
            code, pieces = index.once(_pieces, one)
            found = {*places(index, [*above, names.folder_of(one)], pieces)}
            found.update([EVERYTHING] * bool(_COMPUTED_FOLDER.search(code)))
            pending += (new for new in found - {*pending} if new.endswith(".hcl"))
            bound, shows = bound | found, shows or has_signs(code)
        below = (one.rstrip("*") for one in bound if one.endswith("**"))
        modules = {name for start in below for name in index.once(_folders_below, start)}
        bound.update(*map(self.bound_of, modules))
        return bound, shows or any(one.has_signs for one in self.with_modules(modules))

    @cached_property
    def _clusterless(self) -> tuple[set[str], set[str]]:
        """The roots and modules that lack a cluster, and the files that they name."""
        signed = (one for one in self.folders.values() if one.has_signs)
        have = {one for one in signed if any(map(has_signs, map(without_comments, one.contents)))}
        lack = {name for name in self.folders if have.isdisjoint(self.with_modules([name]))}
        units = map(self.bound_of_unit, self.index.by_name.get("terragrunt.hcl", ()))
        bounds = [*map(self.bound_of, lack), *(bound for bound, shows in units if not shows)]
        return lack, set().union(*bounds)

    def is_for_other_hosts(self, script: str) -> bool:
        """Whether Terraform that lacks a cluster names a script, or holds a plain one."""
        home = next(filter(self.folders.__contains__, names.folders_above(script)), None)
        is_plain = not _says(self.index.searchable(script), KINDS["kubernetes-host"].words)
        return (is_plain and home in self._clusterless[0]) or script in self._clusterless[1]


def _folders_below(index: Index, start: str) -> list[str]:
    pending, known = [start.rstrip("/")], index.once(Layout).folders
    for folder in pending:
        pending += index.folders[folder][1]
    return [one for one in pending if one in known]


def _references(content: bytes) -> Iterator[str | None]:
    """Yield paths, with `*` for what is computed, and None for what may be a path or not."""
    for is_set, written in _FILE_CALL.findall(content):
        yield _pattern(written + b"/*" * bool(is_set)) if written else "*"
    for argument in _PATH_ARGUMENTS:
        yield from (_pattern(one) if one else None for one in argument.findall(content))


def _pattern(literal: bytes) -> str:
    written = _OWN_FOLDER.sub(".", literal.decode(errors="replace"))
    head, is_computed, _ = written.replace("%", "${").partition("${")
    return head + "*" * bool(is_computed)


def _literals(code: bytes) -> set[str]:
    return {one for one in map(_pattern, {*_LITERAL.findall(code)}) if "/" in one or "*" not in one}


def _pieces(index: Index, path: str) -> tuple[bytes, set[str]]:
    code = without_comments(index.content_of(path))
    pieces = {one + b"*" * bool(more and b"/" in one) for one, more in _PIECE.findall(code)}
    return code, {one.decode() for one in (*pieces, *_WITH_SPACES.findall(code))}


def is_override(path: str) -> bool:
    stem = names.name_of(path).removesuffix(".json").rpartition(".")[0]
    return f"_{stem}".endswith("_override")
