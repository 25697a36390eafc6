"""Follows an edit through Terraform and Terragrunt, to every block that it may change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from nodevet.core.limits import MAX_DEPTH
from nodevet.core.text import Text
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.fix.reach.fields import Seen, touches
from nodevet.fix.reach.scopes import (
    NAMES_FILE,
    UNIT,
    Scope,
    Scopes,
    as_folders,
    attributes_in,
)
from nodevet.fix.reach.taint import (
    NONE,
    In,
    OtherUseError,
    Taint,
    Trail,
    Trails,
    inside,
    is_whole,
    trails_in,
    under,
)
from nodevet.read.hcl import Attribute, Block, Body
from nodevet.read.yaml import read_yaml

_MANIFESTS = {"kubectl_manifest": "yaml_body", "kubernetes_manifest": "manifest"}
# What a block shows of the arguments that it is applied with.
_ECHOES = (
    "yaml_body",
    "yaml_body_parsed",
    "yaml_incluster",
    "live_manifest_incluster",
    "manifest",
    "object",
    "values",
)
# The data sources that only read and render: the argument with the text, and what they give.
_RENDERERS: dict[str, tuple[str, list[tuple[str | In, ...]]]] = {
    "template_file": ("template", [("rendered",)]),
    "local_file": ("filename", [(In.ENTRY,)]),
    "kubectl_file_documents": ("content", [("documents", In.ITEM), ("manifests", In.ENTRY)]),
    "kubectl_path_documents": ("pattern", [("documents", In.ITEM), ("manifests", In.ENTRY)]),
    "kubectl_filename_list": ("pattern", []),
}
_NO_VALUES = ("depends_on", "ignore_changes", "for_each", "error_message")
# The arguments that name other code, and no file to read.
_NAMING_CODE = {
    ("module", "source"),
    ("terraform", "source"),
    ("dependencies", "paths"),
    ("dependency", "config_path"),
}
_RELEASE_ECHOES: list[tuple[str | In, ...]] = [
    ("metadata", *item, name) for item in ((), (In.ITEM,)) for name in ("values", "revision")
]
_MOST_TRAILS = 2000


def terraform_use(scopes: Scopes, seen: Seen, aliases: list[str], *, is_boot: bool) -> str | None:
    """`aliases` are the paths that lead to the edited file."""
    try:
        _Flow(scopes, seen, aliases, is_boot).follow()
    except OtherUseError as use:
        return str(use)
    return None


class _Flow:
    def __init__(self, scopes: Scopes, seen: Seen, aliases: list[str], is_boot: bool) -> None:
        self._scopes, self._seen, self._aliases, self._is_boot = scopes, seen, aliases, is_boot
        self._changed: dict[Scope, Trails] = defaultdict(frozenset)
        self._pending = [one for path in aliases for one in scopes.readers(path, is_boot)]
        self._subject = "the file"
        self._is_manifest = "apiVersion" in seen.place.file.content

    def follow(self) -> None:
        for scope in filter(None, map(self._scopes.variable_files.get, self._aliases)):
            self._give(scope)
        while self._pending:
            scope = self._pending.pop(0)
            if scope not in self._pending:
                self._visit(scope)

    def _note(self, scope: Scope, trails: Trails, also: Iterable[Scope] = ()) -> None:
        if not trails <= self._changed[scope]:
            self._changed[scope] |= trails
            self._pending += [scope, *also]
            if len(self._changed[scope]) > _MOST_TRAILS or max(map(len, trails)) > MAX_DEPTH:
                raise RecursionError

    def _taint(self, scope: Scope) -> Taint:
        return Taint(scope, self._seen, self._read, self._templates, self._changed[scope])

    def _value(self, taint: Taint, attribute: Attribute, subject: str = "the text") -> Trails:
        if not touches(attribute.written, self._seen.place):
            return taint.of(attribute.expression) if taint.may_change(attribute.written) else NONE
        self._subject, self._is_manifest = subject, "apiVersion" in attribute.written.value
        return taint.of(attribute.expression) or frozenset([()])

    def _give(self, file: Scope) -> None:
        for name, attribute in (one for body in file.bodies for one in body.attributes.items()):
            if trails := self._value(self._taint(file), attribute, quoted(f"var.{name}")):
                for root in self._scopes.roots_given(file.paths[0], name):
                    self._note(root, under(trails, "var", name))

    def _visit(self, scope: Scope) -> None:
        words = {one[1].key for one in self._changed[scope] if one[1:]}
        words.update(map(names.name_of, self._aliases))
        for path in scope.unread:
            content = self._scopes.files.index.content_of(path)
            if any(isinstance(word, str) and word.encode() in content for word in words):
                raise OtherUseError(f"{path} may use it too, and cannot be parsed")
        for block in scope.blocks:
            self._block(scope, block)
        for body in () if scope.is_module else scope.bodies:
            self._terragrunt_file(scope, body)

    def _block(self, scope: Scope, block: Block) -> None:
        taint, attributes = self._taint(scope), block.body.attributes
        match block.kind, block.labels:
            case "locals", _:
                for name, one in attributes.items():
                    trails = self._value(taint, one, quoted(f"local.{name}"))
                    self._note(scope, under(trails, "local", name), self._includers(scope))
            case "variable", (name,):
                for one in filter(None, map(attributes.get, ("default", "type"))):
                    trails = self._value(taint, one, quoted(f"var.{name}"))
                    self._note(scope, under(trails, "var", name))
                for _, at, _ in self._arguments(taint, Body({}, block.body.blocks)):
                    raise OtherUseError(f"the validation at {at.span()} may refuse the new value")
            case "output", (name,) if scope.callers:
                for _, at, trails in self._arguments(taint, block.body):
                    if scope in self._scopes.of_units:
                        raise self._fills(_label(block), at)
                    for caller, call in scope.callers:
                        self._note(caller, under(trails, *_address(call), name))
            case "include", _ if not scope.is_module:
                shown = self._included(scope, scope.argument(block.body, "path"))
                self._note(scope, under(shown, "include", *block.labels))
                self._note(scope, under(inside(shown, "inputs"), "inputs"))
            case _:
                self._applied(self._repeated(taint, block), block)

    def _repeated(self, taint: Taint, block: Block) -> Taint:
        attributes = block.body.attributes
        trails = self._value(taint, attributes["for_each"]) if "for_each" in attributes else NONE
        if any(is_whole(one) or one[0].key is In.ITEM for one in trails):  # a set's items are keys
            at = attributes["for_each"].name.span()
            raise OtherUseError(
                f"the keys of `for_each` at {at} may change, and {_label(block)} be made anew"
            )
        taint = taint._replace(strings=taint.scope.bound_in(block.body))
        return taint.binding("each", under(inside(trails), "value"))

    def _arguments(
        self, taint: Taint, body: Body, top: str = ""
    ) -> Iterator[tuple[str, Text, Trails]]:
        """Yield what changes, under the name of the argument or nested block that holds it."""
        for name, attribute in body.attributes.items():
            if name not in _NO_VALUES and (trails := self._value(taint, attribute)):
                yield top or name, attribute.name, trails
        for block in body.blocks:
            name = (*block.labels, block.kind)[0] if block.kind == "dynamic" else block.kind
            each = block.body.attributes.get("for_each")
            if each and (whole := frozenset(filter(is_whole, self._value(taint, each)))):
                yield top or name, each.name, whole  # blocks may come or go
            yield from self._arguments(self._dynamic(taint, block, name), block.body, top or name)

    def _dynamic(self, taint: Taint, block: Block, name: str) -> Taint:
        each, iterator = map(block.body.attributes.get, ("for_each", "iterator"))
        if each is None:
            return taint
        trails, item = self._value(taint, each), iterator.written.value if iterator else name
        strings = {**taint.strings, item: taint.scope.strings_of(each, taint.strings)}
        trails = under(inside(trails), "value").union(filter(is_whole, trails))
        return taint.binding(item, trails)._replace(strings=strings)

    def _applied(self, taint: Taint, block: Block) -> None:
        scope, sort = taint.scope, (*block.labels, "")[0]
        callee = scope.callee(block) if block.kind == "module" else None
        if block.kind == "data" and sort in _RENDERERS:
            trails = self._rendered(taint, block, _RENDERERS[sort][0])
            for keys in _RENDERERS[sort][1]:
                self._note(scope, under(trails, *_address(block), *keys))
            return
        if callee:
            for name, attribute in block.body.attributes.items():
                trails = self._value(taint, attribute, quoted(f"var.{name}"))
                if name not in ("depends_on", "for_each", "count"):
                    self._note(callee, under(trails, "var", name))
                elif trails and name == "count":
                    raise self._fills(_label(block), attribute.name)
            return
        for name, at, trails in self._arguments(taint, block.body):
            if not self._is_evaluated(block, name, trails):
                raise self._fills(_label(block), at)
            forced = block.body.attributes.get("force_new")
            if forced and forced.written.value != "false":
                raise OtherUseError(
                    f"`force_new` at {forced.name.span()} deletes the object to change it"
                )
            for echo in _ECHOES if block.kind == "resource" else ():
                self._note(scope, under(trails, *_address(block), echo))
            for keys in _RELEASE_ECHOES if sort == "helm_release" else ():
                self._note(scope, under([()], *_address(block), *keys))
        self._refuse_paths(taint, block)

    def _refuse_paths(self, taint: Taint, block: Block) -> None:
        """A provider, or a module out of sight, reads a file that it is given the path of."""
        for attribute in attributes_in(block.body):
            name = attribute.name.value
            if NAMES_FILE.fullmatch(name) and (block.kind, name) not in _NAMING_CODE:
                patterns = taint.scope.strings_of(attribute, taint.strings)
                given, at = [*patterns, *as_folders(patterns)], attribute.name.span()
                vaguely = self._is_boot and name.startswith("source")
                if any(taint.scope.may_name(given, a, vaguely=vaguely) for a in self._aliases):
                    raise OtherUseError(f"{_label(block)} at {at} also reads the file")

    def _is_evaluated(self, block: Block, name: str, trails: Trails) -> bool:
        """Whether the scan saw all that the edit does to an argument."""
        if block.kind == "resource" and _MANIFESTS.get((*block.labels, "")[0]) == name:
            return not self._is_boot and all(map(self._is_in_field, trails))
        if name == "karpenter_resources_helm_config":
            return bool(self._seen.releases)
        is_value = name == "values" or name.partition("_")[0] == "set"
        return is_value and any(touches(block.header, one) for one in self._seen.releases)

    def _is_in_field(self, trail: Trail) -> bool:
        verdicts = {step.is_seen for step in trail}
        return False not in verdicts and (True in verdicts or self._is_manifest)

    def _rendered(self, taint: Taint, block: Block, source: str) -> Trails:
        scope, attribute = taint.scope, block.body.attributes.get(source)
        given = [(name, trails) for name, _, trails in self._arguments(taint, block.body)]
        variables = NONE.union(*(trails for name, trails in given if name.endswith("vars")))
        found = NONE.union(*(trails for name, trails in given if not name.endswith("vars")))
        patterns: set[str] = set()
        if attribute and NAMES_FILE.fullmatch(source):
            patterns = scope.strings_of(attribute, taint.strings)
            found |= self._read(scope, "file", patterns)
        elif attribute:
            patterns = {*scope.read_in(attribute.expression, taint.strings)}
        templates = self._templates(scope, patterns) if variables else []
        return found | taint.rendered(templates, variables)

    def _terragrunt_file(self, scope: Scope, body: Body) -> None:
        for name, attribute in body.attributes.items():
            trails = self._value(self._taint(scope), attribute, "the input")
            if trails and name != "inputs":
                raise self._fills(quoted(name), attribute.name)
            self._note(scope, under(trails, "inputs"), self._includers(scope))
        inputs = inside(self._changed[scope], "inputs")
        if not inputs or names.name_of(scope.paths[0]) != UNIT:
            return
        if (modules := self._scopes.modules_of(scope)) is None:
            raise OtherUseError(f"{scope.paths[0]} gives it to a module that is out of sight")
        keys = (one[0].key if one else None for one in inputs)
        wanted = "|".join(re.escape(one) if isinstance(one, str) else r"\w+" for one in keys)
        # Only the code that a unit generates has a `var`.
        read = re.compile(rf"\b(?:var|dependency\.[\w-]+\.inputs)\.(?:{wanted})\b")
        for path in self._scopes.terragrunt:
            if read.search(self._scopes.mentions.code(path).content):
                raise OtherUseError(f"{path} may read the input too")
        for module in modules:
            self._note(module, under(inputs, "var"))

    def _includers(self, scope: Scope) -> list[Scope]:
        return [] if scope.is_module else self._scopes.readers(scope.paths[0], False)

    def _read(self, scope: Scope, function: str, patterns: set[str]) -> Trails:
        if function == "read_terragrunt_config":
            return self._included(scope, patterns)
        is_named = (scope.may_name(patterns, one, vaguely=self._is_boot) for one in self._aliases)
        return self._in_file if any(is_named) else NONE

    def _included(self, scope: Scope, patterns: set[str]) -> Trails:
        others = (one for one in self._changed if not one.is_module and one is not scope)
        named = [self._changed[one] for one in others if scope.may_name(patterns, one.paths[0])]
        found = NONE.union(*named)
        return under(inside(found, "local"), "locals") | under(inside(found, "inputs"), "inputs")

    @cached_property
    def _in_file(self) -> Trails:
        file = self._seen.place.file
        stream = read_yaml(Text.of(file)) if names.may_hold_yaml(file.path) else None
        trails = trails_in(stream.documents, self._seen) if stream and not stream.failures else NONE
        return under(trails, In.ENCODING) or frozenset([()])

    def _templates(self, scope: Scope, patterns: set[str]) -> list[Text]:
        files = self._scopes.files
        named = (one for one in files.index.store.paths if scope.may_name(patterns, one))
        paths = filter(None, map(files.index.follow, named))
        return [Text.of(file) for file in map(files.read, paths) if file]

    def _fills(self, what: str, at: Text) -> OtherUseError:
        return OtherUseError(f"{self._subject} also fills {what} at {at.span()}")


def _label(block: Block) -> str:
    return quoted(".".join((block.kind, *block.labels)).removeprefix("resource."))


def _address(block: Block) -> list[str | In]:
    is_repeated = not {"count", "for_each"}.isdisjoint(block.body.attributes)
    return [*[block.kind] * (block.kind != "resource"), *block.labels, *[In.ENTRY] * is_repeated]
