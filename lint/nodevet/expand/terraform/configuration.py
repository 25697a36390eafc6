"""The blocks of one folder, which is a root or a module. A file is parsed when it is needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from nodevet.catalogue import KINDS, holds, joined, kinds
from nodevet.core.diagnostics import Flaw, Skipped
from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.expand.targets import Files
from nodevet.expand.terraform.layout import Layout, mentions_nodes
from nodevet.read.hcl import Attribute, Block, Body, HclError, parse_body
from nodevet.read.hcl.json_syntax import parse_json_body
from nodevet.read.hcl.parser import overlooked_fault

_LABEL_COUNTS = {"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "locals": 0}
_READ = ("module", *joined(kinds("resource data")).match)
_HEADER = regex(rb'(?:resource|data|module|variable|output)[\s"][^{=]*')
_WORD = regex(rb"[\w-]+")


class Configuration:
    def __init__(self, index: Index, folder: str, is_eager: bool) -> None:
        self._index, self.folder = index, folder
        self.files = files = index.once(Layout).folders[folder]
        self.block, self.local = cache(self._block), cache(self._local)
        self._holders: dict[bytes, set[int]] = defaultdict(set)  # the files that may declare a name
        self._always = {n for n, one in enumerate(files.paths) if is_eager or ".json" in one[-5:]}
        hosts = []
        for nth, content in enumerate(files.contents):
            declared = content if b"locals" in content else b" ".join(_HEADER.findall(content))
            for word in {*_WORD.findall(declared)}:
                self._holders[word].add(nth)
            hosts += [nth] * holds(content, KINDS["host"].words)
        # Those that a reader may want, and the faults that may hide one.
        keys = dict.fromkeys(key for one in self._parts(_READ, hosts) for key in one[0])
        wanted = (key for key in keys if key[0] in ("resource", "data", "module"))
        self.blocks = [*filter(None, map(self.block, wanted))]
        self.unread = self.faults(one for one in files.paths if mentions_nodes(index, one))

    def faults(self, among: Iterable[str]) -> list[Skipped]:
        bodies = (self._index.once(_parse, path) for path in among)
        return [body for body in bodies if isinstance(body, Skipped)]

    def declared(self, kind: str) -> list[Block]:
        """Return all blocks of a kind, which takes every file."""
        parts = (self._index.once(_parts, path)[0] for path in self.files.paths)
        keys = dict.fromkeys(key for part in parts for key in part if key[0] == kind)
        return [*filter(None, map(self.block, keys))]

    def declarations(self, path: str) -> Iterator[tuple[str, Text]]:
        """Yield the names that a file declares, each with its place."""
        body = self._index.once(_parse, path)
        for block in () if isinstance(body, Skipped) else body.blocks:
            if block.kind == "locals":
                yield from ((f"local.{k}", v.name) for k, v in block.body.attributes.items())
            elif len(block.labels) == _LABEL_COUNTS.get(block.kind):
                yield ".".join((block.kind, *block.labels)).removeprefix("resource."), block.header

    @cached_property
    def is_ancient(self) -> bool:
        """Quoted types are from before Terraform 0.12, which had other rules for everything."""
        return any(one.body.literal("type") for one in self.declared("variable"))

    def _parts(self, words: Iterable[str], more: Iterable[int] = ()) -> list[_Parts]:
        found = (self._holders.get(one, ()) for w in words for one in _WORD.findall(w.encode())[:1])
        chosen = sorted(self._always.union(more, *found))
        return [self._index.once(_parts, self.files.paths[nth]) for nth in chosen]

    def _block(self, key: tuple[str, ...]) -> Block | None:
        """A block that is there already is overridden, argument by argument."""
        found = None
        for block in (one for part in self._parts(key[-1:]) for one in part[0].get(key, ())):
            found = _overridden(found, block.body) if found else block
        return found

    def _local(self, name: str) -> Attribute | None:
        return next((one[1][name] for one in self._parts([name])[::-1] if name in one[1]), None)


class Library:
    """A target's view of what is parsed once for all."""

    def __init__(self, project: Files) -> None:
        self.project = project
        self.module_at = cache(self._module_at)

    def body(self, path: str) -> Body | Skipped:
        """Return a file's content, or why there is none."""
        self.project.reads.update((path, self.project.resolve("", path) or path))
        return self.project.index.once(_parse, path)

    def malformed(self, path: str) -> list[Flaw]:
        """Return the places in a file that Terraform is certain to refuse."""
        return self.project.index.once(_malformed, path)

    def folder_of(self, caller: Configuration, call: Block) -> str | None:
        """Return the folder that a `module` block names, if it is local."""
        source = call.body.literal("source") or ""
        is_local = source.startswith(("./", "../")) or source in (".", "..")
        return self.project.resolve(caller.folder, source) if is_local else None

    def called_by(self, caller: Configuration, call: Block) -> Configuration | None:
        """Return the module of a `module` block, if it is in the project."""
        return self.module_at(self.folder_of(caller, call))

    def _module_at(self, folder: str | None) -> Configuration | None:
        files = self.project
        files.reads.update([] if folder is None else [names.all_in(folder)])
        if folder not in files.index.once(Layout).folders:
            return None
        found = files.index.once(Configuration, folder, files.is_exhaustive)
        files.reads.update(found.files.paths, found.files.linked)
        return found


_Parts = tuple[dict[tuple[str, ...], list[Block]], dict[str, Attribute]]  # blocks, and locals


def _parts(index: Index, path: str) -> _Parts:
    body = index.once(_parse, path)
    found: _Parts = {}, {}
    for block in () if isinstance(body, Skipped) else body.blocks:
        if block.kind == "locals":
            found[1].update(block.body.attributes)
        elif len(block.labels) == _LABEL_COUNTS.get(block.kind):
            found[0].setdefault((block.kind, *block.labels), []).append(block)
    return found


def _malformed(index: Index, path: str) -> list[Flaw]:
    body = index.once(_read, path)
    if not isinstance(body, Body):
        return [body.malformed] if body.malformed else []
    file = None if path.endswith(".json") else index.file(path)
    overlooked, remedy = file and overlooked_fault(Text.of(file)), "Keep one of them."
    repeats = [Flaw(at.span(), f"{quoted(at.value)} is set twice", remedy) for at in body.repeats]
    return [overlooked] if overlooked else repeats


def _parse(index: Index, path: str) -> Body | Skipped:
    body = index.once(_read, path)
    return body if isinstance(body, Body) else Skipped(path, str(body))


def _read(index: Index, path: str) -> Body | HclError:
    try:
        if (file := index.file(path) or index.file(index.follow(path) or path)) is None:
            raise HclError("it cannot be read")
        if path.endswith(".json"):
            return parse_json_body(Text.of(file), {} if ".tfvars" in path else _LABEL_COUNTS)
        return parse_body(Text.of(file))
    except (HclError, UnreadableError) as error:
        return HclError(str(error), error.malformed if isinstance(error, HclError) else None)


def _overridden(block: Block, body: Body) -> Block:
    replaced = {inner.kind for inner in body.blocks}
    nested = [inner for inner in block.body.blocks if inner.kind not in replaced] + body.blocks
    return block._replace(body=Body(block.body.attributes | body.attributes, nested))
