"""Every Terraform folder and Terragrunt file of a project, and the files that each may read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain, product, zip_longest
from math import prod

from nodevet.core.globs import fits
from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.core.text import HOLE
from nodevet.discover import names
from nodevet.expand.targets import Files
from nodevet.expand.terraform.configuration import Library
from nodevet.expand.terraform.layout import Layout
from nodevet.expand.terraform.variable_files import variable_sets
from nodevet.fix.reach.mentions import Mentions
from nodevet.read.hcl import Attribute, Block, Body
from nodevet.read.hcl import syntax as hcl

UNIT = "terragrunt.hcl"
READS_FILE = regex(r"(?:template)?file(?!set|exists)\w*|read_t(?:erragrunt_config|fvars_file)")
FILE_CALL = regex(rf"\b(?:{READS_FILE.pattern})\s*\(")
NAMES_FILE = regex(
    r"(?!working)(?:\w+_)?(?:source|dir|directory|folder|path|file|filename|pattern)s?"
)
# Functions that give their arguments, or some of them, as they are.
KEEP_SHAPE = frozenset(
    {"merge", "concat", "try", "coalesce", "coalescelist", "compact", "slice"}
    | {"tolist", "tomap", "tostring", "sensitive", "nonsensitive", "trimspace", "chomp"}
)
_KEEP_STRINGS = KEEP_SHAPE | {
    "abspath",
    "distinct",
    "toset",
    "flatten",
    "lookup",
    "element",
    "keys",
    "values",
}

_TERRAGRUNT_FILE = regex(r"(?<!\.lock)(?<!\.pkr)(?<!\.pkrvars)(?<!\.tftest)\.hcl$")
_VARIABLE_FILE = regex(r"\.tfvars(?:\.json)?$")
_COMPUTED_STEP = regex(r"(?:\.\.|_root\(\)\})/[$%*]")
_TOP = "\0"  # opens a path that counts from the project's root
_MOST_SPELLINGS = 256
_WILDCARD = regex(r"\*\*/|\?|\{[^{}]*\}|\[[^\[\]]*\]")  # of `fileset`
_Bound = Mapping[str, set[str]]  # the strings that `each` and the names of loops may hold


class Scope:
    """The files that share their names: a root, a module, or one file of Terragrunt."""

    def __init__(self, scopes: Scopes, folder: str, paths: list[str], *, is_module: bool) -> None:
        self._scopes, self.folder, self.paths, self.is_module = scopes, folder, paths, is_module
        self._named: dict[tuple[str, str], set[str]] = {}
        self._globs = cache(self._from_the_top)
        self._unbound = cache(partial(self.strings_of, bound={}))

    @cached_property
    def bodies(self) -> list[Body]:
        return [one for one in map(self._scopes.library.body, self.paths) if isinstance(one, Body)]

    @cached_property
    def unread(self) -> list[str]:
        return [one for one in self.paths if not isinstance(self._scopes.library.body(one), Body)]

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for body in self.bodies for block in body.blocks]

    def declares(self, variable: str) -> bool:
        return any((one.kind, *one.labels) == ("variable", variable) for one in self.blocks)

    def callee(self, call: Block) -> Scope | None:
        source = call.body.literal("source") or ""
        folder = self._scopes.files.resolve(self.folder, source) if source[:1] == "." else None
        return None if folder is None else self._scopes.modules.get(folder)

    @cached_property
    def callers(self) -> list[tuple[Scope, Block]]:
        near = self._scopes.calling.get(self.folder, ()) if self.is_module else ()
        calls = ((one, block) for one in near for block in one.blocks if block.kind == "module")
        return [(one, block) for one, block in calls if one.callee(block) is self]

    @cached_property
    def references(self) -> set[str]:
        """The patterns of all the files that it may read."""
        found: set[str] = set()
        tops = (Body(one.attributes, []) for one in self.bodies)
        for body in (*tops, *(block.body for block in self.blocks)):
            for attribute in attributes_in(body):
                if NAMES_FILE.fullmatch(attribute.name.value):
                    found |= self.strings_of(attribute, self.bound_in(body))
                if FILE_CALL.search(attribute.written.value):
                    found.update(self.read_in(attribute.expression, self.bound_in(body)))
        return found

    def bound_in(self, body: Body) -> _Bound:
        each = body.attributes.get("for_each")
        return {"each": self._unbound(each)} if each else {}

    def bound_by(self, loop: hcl.Loop, bound: _Bound) -> _Bound:
        held = self.strings(loop.collection, bound)
        return {**bound, loop.key_name or "": held, loop.value_name: held}

    def may_name(self, patterns: Iterable[str], path: str, *, vaguely: bool = False) -> bool:
        """A pattern of which nothing is known counts only `vaguely`."""
        telling = (one for one in patterns if vaguely or one.strip("*/"))
        return any(fits(f"/{path}", glob) for one in telling for glob in self._globs(one))

    def _from_the_top(self, pattern: str) -> set[str]:
        if pattern.startswith("/") or "\n" in pattern:
            return set()
        tried = [f"{folder}/{pattern}" for folder in self._working_folders]
        tail = pattern.rpartition("../")[2].lstrip("*/")
        if pattern.startswith(_TOP):
            tried = [pattern[1:]]
        elif pattern[:1] == "*" and tail and ("/" in tail or "*" not in tail):
            tried += [tail, f"*/{tail}"]
        return {posixpath.normpath("/" + one.lstrip("/")) for one in tried}

    def strings_of(self, attribute: Attribute, bound: _Bound) -> set[str]:
        return self.strings(attribute.expression, bound)

    def strings(self, expression: hcl.Expression, bound: _Bound) -> set[str]:
        """Return every string that it may hold at any depth, with `*` for what is not known."""
        match expression:
            case hcl.Literal(_, value):
                written = (one.string for one in value.walk() if one.string is not None)
                return {_WILDCARD.sub("*", one) for one in written}
            case hcl.Template(_, parts):
                return _joined(self.strings(part, bound) for part in parts)
            case hcl.Call(_, name, arguments):
                return self._returned(name, arguments, bound)
            case hcl.For(_, loop, key, value):
                inner = self.bound_by(loop, bound)
                return self.strings(value, inner) | (self.strings(key, inner) if key else set())
            case hcl.Name(at):
                return bound.get(at.value, {"*"})
            case hcl.Traversal(_, hcl.Name(at), steps) if at.value not in bound:
                return self._referred(at.value, [key_of(one.key) or "" for one in steps])
            case hcl.Traversal(_, subject, _):
                return self.strings(subject, bound)
            case hcl.Conditional(_, _, yes, no):
                return self.strings(yes, bound) | self.strings(no, bound)
        return {text for one in hcl.parts_of(expression) for text in self.strings(one, bound)}

    @cached_property
    def _lineage(self) -> list[Scope]:
        """Itself, and the modules that may call it at any remove."""
        for scope in (found := [self]):
            found += {*self._scopes.calling.get(scope.folder, ())} - {*found}
        return found if self.is_module else [self]

    @cached_property
    def _working_folders(self) -> set[str]:
        is_included = not self.is_module and names.name_of(self.paths[0]) != UNIT
        return {*(one.folder for one in self._lineage), *[f"{self.folder}/*"] * is_included}

    def may_reach(self, path: str) -> bool:
        """Tell without parsing. The way to a file elsewhere has to be spelt somewhere."""
        above = {*names.folders_above(path)}
        if not above.isdisjoint(one.folder for one in self._lineage):
            return True
        shared = next(one for one in names.folders_above(self.folder) if one in above)
        steps = {HOLE, path[len(shared) :].strip("/").partition("/")[0], names.name_of(path)}
        paths = (one for scope in self._lineage for one in scope.paths)
        given = map(self._scopes.steps_given, (None, *(one.folder for one in self._lineage)))
        return not all(map(steps.isdisjoint, chain(given, map(self._scopes.steps_in, paths))))

    def read_in(self, expression: hcl.Expression, bound: _Bound) -> Iterator[str]:
        if isinstance(expression, hcl.Call) and READS_FILE.fullmatch(expression.name):
            for path in expression.arguments[:1]:
                yield from self.strings(path, bound)
        if isinstance(expression, hcl.For | hcl.Repeat):
            yield from self.read_in(expression.loop.collection, bound)
            bound = self.bound_by(expression.loop, bound)
        for part in hcl.parts_of(expression):
            yield from self.read_in(part, bound)

    def _returned(self, name: str, arguments: Sequence[hcl.Expression], bound: _Bound) -> set[str]:
        given = [self.strings(one, bound) for one in arguments]
        match name, arguments:
            case "fileset", (_, _):
                return given[1]
            case "dirname", (_,):
                return {f"{one}/.." for one in given[0]}
            case "join", (hcl.Literal(_, separator), hcl.ListOf(_, items)):
                return _joined((self.strings(one, bound) for one in items), separator.string or "")
            case "format", (hcl.Literal(_, layout), *_):
                written = [{one} for one in re.split(r"%[-\d.]*[a-z]", layout.string or "")]
                return _joined(chain(*zip_longest(written, given[1:], fillvalue={""})))
            case "find_in_parent_folders", _:
                folders = {*names.folders_above(self.folder), *self._working_folders}
                wanted = given[0] if given else {UNIT}
                return {f"{_TOP}/{folder}/{one}" for folder in folders for one in wanted}
            case "get_terragrunt_dir" | "get_original_terragrunt_dir", _:
                return {f"{_TOP}/{folder}" for folder in self._working_folders}
            case "get_repo_root" | "get_path_to_repo_root", _:
                return {_TOP}
        return set[str]().union(*given) if name in _KEEP_STRINGS else {"*"}

    def _referred(self, kind: str, steps: list[str]) -> set[str]:
        if kind == "path":
            return {f"{_TOP}/{self.folder}"} if steps[0] == "module" else {"."}
        if kind == "data":
            listings = (one for one in self.blocks if (one.kind, *one.labels) == (kind, *steps[:2]))
            patterns = (one.body.attributes.get("pattern") for one in listings)
            return {text for one in patterns if one for text in self.strings_of(one, {})} or {"*"}
        if (key := (kind, steps[0])) not in self._named:
            self._named[key] = {"*"}  # if it refers to itself
            self._named[key] = set[str]().union(*self._definitions(*key)) or {"*"}
        return self._named[key]

    def _definitions(self, kind: str, name: str) -> Iterator[set[str]]:
        for block in self.blocks:
            is_local = (kind, block.kind) == ("local", "locals")
            if is_local or (kind, block.kind, *block.labels) == ("var", "variable", name):
                yield self.argument(block.body, name if is_local else "default")
        if kind == "var":
            yield from (caller.argument(call.body, name) for caller, call in self.callers)
            yield from () if self.callers else self._scopes.given(name)

    def argument(self, body: Body, name: str) -> set[str]:
        found = body.attributes.get(name)
        return self.strings_of(found, self.bound_in(body)) if found else set()


class Scopes:
    def __init__(self, files: Files, mentions: Mentions) -> None:
        self.mentions = mentions
        self.files, self.library = files, Library(files)
        self._layout = files.index.once(Layout)
        self.modules = {
            name: Scope(self, name, one.paths, is_module=True)
            for name, one in self._layout.folders.items()
        }
        self.terragrunt = self._files_like(_TERRAGRUNT_FILE)
        self.variable_files = self._files_like(_VARIABLE_FILE)
        self._is_lent = cache(self._leads_in)
        self.readers, self.steps_in = cache(self._readers), cache(self._steps_in)
        self.steps_given = cache(self._steps_given)

    @cached_property
    def calling(self) -> dict[str | None, list[Scope]]:
        """By folder, the modules that may call it."""
        pairs = [(to, one.name) for one in self._layout.folders.values() for to in one.callees]
        calls = grouped(pairs, lambda pair: pair[0])
        return {to: [self.modules[name] for _, name in found] for to, found in calls.items()}

    def given(self, variable: str) -> Iterator[set[str]]:
        """Yield what any file of variables, and any unit, sets one of this name to."""
        for scope in self.variable_files.values():
            yield from (scope.argument(body, variable) for body in scope.bodies)
        for scope in self.terragrunt.values():
            for inputs in filter(None, (one.expression("inputs") for one in scope.bodies)):
                values = (value for key, value in _entries(inputs) if key_of(key) == variable)
                yield from (scope.strings(one, {}) for one in values)

    def modules_of(self, unit: Scope) -> list[Scope] | None:
        """List those that a Terragrunt unit may apply; None if its module is out of sight."""
        includes = [one for one in unit.blocks if one.kind == "include"]
        named = {path for one in includes for path in unit.argument(one.body, "path")}
        parents = [one for path, one in self.terragrunt.items() if unit.may_name(named, path)]
        blocks = ((one, block) for one in (unit, *parents) for block in one.blocks)
        sources = (one.argument(b.body, "source") for one, b in blocks if b.kind == "terraform")
        source = next(filter(None, sources), None)
        found = [one for at, one in self.modules.items() if unit.may_name(source or ["."], at)]
        beside = filter(None, [self.modules.get(unit.folder)])  # which is copied into the module
        return None if source and not found else [*found, *beside]

    @cached_property
    def of_units(self) -> set[Scope]:
        """The modules that Terragrunt applies, whose outputs any unit may read."""
        units = (one for path, one in self.terragrunt.items() if names.name_of(path) == UNIT)
        return {module for one in units for module in self.modules_of(one) or ()}

    def roots_given(self, path: str, variable: str) -> list[Scope]:
        """List the roots that may be given a file of variables: any, unless it lies in one."""
        roots = [one for one in self.modules.values() if not one.callers and one.declares(variable)]
        home = self._home_of(path)
        if (
            home is None
            or not any(one.folder == home for one in roots)
            or self._is_lent(path, home)
        ):
            return roots
        paired = self.files.index.once(variable_sets)
        return [
            one
            for one in roots
            if one.folder == home
            or names.folder_of(path) in names.folders_above(one.folder)
            or any(path in given for _, given in paired[one.folder])
        ]

    def _leads_in(self, path: str, home: str) -> bool:
        """Whether something leads to a root's file of variables from outside the root."""
        way = re.escape(names.name_of(home)) if home else r"\.\."
        written = re.compile(rf"{way}/\S*\.tfvars")
        users = (
            one for one in self.mentions.paths if written.search(self.mentions.code(one).content)
        )
        return any(self.mentions.naming(one, path) for one in users)

    def _files_like(self, name: re.Pattern[str]) -> dict[str, Scope]:
        paths = filter(name.search, self.files.index.store.paths)
        return {one: Scope(self, names.folder_of(one), [one], is_module=False) for one in paths}

    def _readers(self, path: str, is_boot: bool) -> list[Scope]:
        """List those that may hold a file, read it, or read a folder that holds it."""
        every = (*self.modules.values(), *self.terragrunt.values())
        return [
            one
            for one in (one for one in every if one.may_reach(path))
            if path in one.paths
            or one.unread
            or one.may_name(one.references, path, vaguely=is_boot)
            or one.may_name(as_folders(one.references), path)
        ]

    def _home_of(self, path: str) -> str | None:
        return next((one for one in names.folders_above(path) if one in self.modules), None)

    def _steps_given(self, home: str | None) -> set[str]:
        """Those in the files of values that lie in a root, or in none."""
        paths = (
            one for one in (*self.variable_files, *self.terragrunt) if self._home_of(one) == home
        )
        return set[str]().union(*map(self.steps_in, paths))

    def _steps_in(self, path: str) -> set[str]:
        """The steps of the paths in a file, and a HOLE if one above its folder is computed."""
        content = self.files.index.content_of(path).decode(errors="replace")
        return {*re.split(r'[/"]', content), *[HOLE] * bool(_COMPUTED_STEP.search(content))}


def as_folders(patterns: Iterable[str]) -> list[str]:
    return [f"{one}/*" for one in patterns if one and "*" not in one]


def key_of(expression: hcl.Expression | None) -> str | None:
    return expression.value.string if isinstance(expression, hcl.Literal) else None


def attributes_in(body: Body) -> Iterator[Attribute]:
    yield from body.attributes.values()
    for block in body.blocks:
        yield from attributes_in(block.body)


def _joined(parts: Iterable[set[str]], separator: str = "") -> set[str]:
    choices = [one or {"*"} for one in parts]
    while prod(map(len, choices)) > _MOST_SPELLINGS:
        choices[choices.index(max(choices, key=len))] = {"*"}
    return {separator.join(one) for one in product(*choices)}


def _entries(expression: hcl.Expression) -> Iterator[tuple[hcl.Expression, hcl.Expression]]:
    yield from expression.entries if isinstance(expression, hcl.ObjectOf) else ()
    for part in hcl.parts_of(expression):
        yield from _entries(part)
