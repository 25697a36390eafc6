"""The blocks of one folder, which is a root or a module."""

from __future__ import annotations

from nodevet.core.diagnostics import Skipped
from nodevet.core.text import Text
from nodevet.discover import names
from nodevet.discover.names import CONFIGURATION_SUFFIXES
from nodevet.discover.project import Project
from nodevet.read.hcl import Attribute, Block, Body, HclError, parse_body
from nodevet.read.hcl.json_syntax import parse_json_body

_LABEL_COUNTS = {"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "locals": 0}


class Configuration:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.paths: list[str] = []
        self.blocks: dict[tuple[str, ...], Block] = {}  # by kind and labels
        self.locals: dict[str, Attribute] = {}
        self.faults: list[Skipped] = []

    def of_kind(self, kind: str) -> list[Block]:
        return [block for block in self.blocks.values() if block.kind == kind]

    def add(self, body: Body) -> None:
        """A block that is there already is overridden, argument by argument."""
        for block in body.blocks:
            if block.kind == "locals":
                self.locals.update(block.body.attributes)
            elif len(block.labels) == _LABEL_COUNTS.get(block.kind):
                earlier = self.blocks.get(key := (block.kind, *block.labels))
                self.blocks[key] = _overridden(earlier, block.body) if earlier else block


class Library:
    """Parses each file and folder once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._configurations: dict[str, Configuration] = {}
        self._bodies: dict[str, Body | Skipped] = {}

    def body(self, path: str) -> Body | Skipped:
        """Return a file's content, or why there is none."""
        if path not in self._bodies:
            self._bodies[path] = self._parse(path)
        return self._bodies[path]

    def configuration(self, folder: str) -> Configuration:
        if folder not in self._configurations:
            self._configurations[folder] = configuration = Configuration(folder)
            configuration.paths = _in_reading_order(self.project.files_in(folder))
            for path in configuration.paths:
                body = self.body(path)
                if isinstance(body, Skipped):
                    configuration.faults.append(body)
                else:
                    configuration.add(body)
        return self._configurations[folder]

    def called_by(self, caller: Configuration, call: Block) -> Configuration | None:
        """Return the module of a `module` block, if it is in the project."""
        source = call.body.literal("source") or ""
        is_local = source.startswith(("./", "../")) or source in (".", "..")
        return self.module_at(self.project.resolve(caller.folder, source) if is_local else None)

    def module_at(self, folder: str | None) -> Configuration | None:
        configuration = None if folder is None else self.configuration(folder)
        return configuration if configuration and configuration.paths else None

    def _parse(self, path: str) -> Body | Skipped:
        file = self.project.read(self.project.resolve("", path) or path)  # it may be a link
        try:
            if file is None:
                raise HclError("it cannot be read")
            if path.endswith(".json"):
                return parse_json_body(Text.of(file), {} if ".tfvars" in path else _LABEL_COUNTS)
            return parse_body(Text.of(file))
        except HclError as error:
            return Skipped(path, str(error))


def _in_reading_order(paths: list[str]) -> list[str]:
    """OpenTofu prefers `x.tofu` to `x.tf`, and override files come last."""
    files = {p for p in paths if p.endswith(CONFIGURATION_SUFFIXES) and names.name_of(p)[0] != "."}
    kept = (path for path in files if ".tofu".join(path.rsplit(".tf", 1)) not in files - {path})
    return sorted(kept, key=lambda path: (_is_override(path), path))


def _is_override(path: str) -> bool:
    return f"_{names.name_of(path).partition('.')[0]}".endswith("_override")


def _overridden(block: Block, body: Body) -> Block:
    replaced = {inner.kind for inner in body.blocks}
    nested = [inner for inner in block.body.blocks if inner.kind not in replaced] + body.blocks
    return block._replace(body=Body(block.body.attributes | body.attributes, nested))
