"""Terragrunt units: a module's source and its `inputs`, with what they include."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import reduce

from nodevet.core.diagnostics import Skipped
from nodevet.core.text import Text
from nodevet.core.trees import merged
from nodevet.core.values import Absent, Mapping, Scalar, Value
from nodevet.discover import names
from nodevet.evaluate.hcl.bodies import argument_of
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.scope import Scope, WorkingFolder
from nodevet.evaluate.hcl.values import EvaluationError, Lazy, NotKnownError, Opaque, is_open
from nodevet.expand.terraform.configuration import Library
from nodevet.expand.terraform.variable_files import loaded_by_default
from nodevet.read.hcl import Attribute, Block, Body


class Unit:
    """One Terragrunt file, evaluated for the unit in `files.folder`."""

    def __init__(self, library: Library, path: str, run: Run, files: WorkingFolder) -> None:
        body = library.body(path)
        self.path = path
        self.fault = body if isinstance(body, Skipped) else None
        self.body = Body({}, []) if isinstance(body, Skipped) else body
        self.scope = Scope(run, files, {}, self._resolve, self._call)
        self._library = library

    def included(self) -> Iterator[tuple[Block, Unit | None]]:
        for block in self.body.blocks_of("include"):
            yield block, self._other(argument_of(block, "path", self.scope), self.scope.files)

    def source(self) -> Value | None:
        """Return `terraform.source`, the unit's own or else the last included one."""
        units = [self, *reversed([unit for _, unit in self.included() if unit])]
        blocks = ((one, unit.scope) for unit in units for one in unit.body.blocks_of("terraform"))
        sources = (argument_of(block, "source", scope) for block, scope in blocks)
        return next((source for source in sources if source.present), None)

    def inputs(self, at: Text) -> Value:
        return self.scope.run.once((self, "all"), "inputs", at, lambda: self._all_inputs(at))

    def _all_inputs(self, at: Text) -> Value:
        layers, is_deep = [], False
        for block, unit in self.included():
            strategy = block.body.literal("merge_strategy")
            if strategy != "no_merge":
                is_deep |= strategy == "deep"
                layers.append(unit._attribute("inputs", at) if unit else Opaque(at, "include"))
        layers = [one for one in (*layers, self._attribute("inputs", at)) if not one.absent]
        layers = [reduce(merged, layers)] if is_deep and layers else layers
        layers += self._variable_files(at)  # `inputs` are environment variables, which yield
        entries = {name: value for one in layers for name, value in one.pairs()}
        return Mapping(entries, at, open=any(map(is_open, layers)))

    def _variable_files(self, at: Text) -> Iterator[Value]:
        files, project = self.scope.files, self._library.project
        paths = loaded_by_default(project.files_in(files.folder))
        for unit in (*(one for _, one in self.included() if one), self):
            blocks = (one.body for one in unit.body.blocks_of("terraform"))
            for extra in (one for body in blocks for one in body.blocks_of("extra_arguments")):
                for name in ("arguments", "required_var_files", "optional_var_files"):
                    items = argument_of(extra, name, unit.scope).items
                    given = (one.text.value for one in items if one.text)
                    places = (one.removeprefix("-var-file=") for one in given if ".tfvars" in one)
                    paths += filter(None, map(files.resolve, places))
        for body in map(self._library.body, filter(project.is_file, paths)):
            if isinstance(body, Skipped):
                project.diagnostics.skip(*body)
            given_values = {} if isinstance(body, Skipped) else body.attributes
            entries = {name: value_of(one, self.scope) for name, one in given_values.items()}
            yield Mapping(entries, at, open=isinstance(body, Skipped))

    def _resolve(self, name: str, at: Text) -> Value:
        if name == "local":
            return self._attribute("locals", at)
        if name != "include":
            return Opaque(at, name)
        if not any(block.labels for block in self.body.blocks_of(name)):
            return self._exposed("", at)
        return Lazy(at, name, self._exposed)

    def _exposed(self, label: str, at: Text) -> Value:
        for block in self.body.blocks_of("include"):
            if "".join(block.labels) == label:
                unit = self._other(argument_of(block, "path", self.scope), self.scope.files)
                return Lazy(at, label, unit._attribute) if unit else Opaque(at, label)
        return Opaque(at, label)

    def _attribute(self, name: str, at: Text) -> Value:
        if self.fault:
            return Opaque(at, name)
        if name == "locals":
            return Lazy(at, name, self._local)
        attribute = self.body.attributes.get(name)
        if attribute is None:
            return Absent(at) if name == "inputs" else Opaque(at, name)
        return self._value(name, attribute)

    def _local(self, name: str, at: Text) -> Value:
        for block in self.body.blocks_of("locals"):
            if name in block.body.attributes:
                return self._value(f"local.{name}", block.body.attributes[name])
        raise EvaluationError("there is no such local")

    def _value(self, name: str, attribute: Attribute) -> Value:
        key, scope = (self.path, self.scope.files.folder, name), self.scope
        return scope.run.once(key, name, attribute.name, lambda: value_of(attribute, scope))

    def _other(self, reference: Value, files: WorkingFolder | None) -> Unit | None:
        """Open another file, for this unit's `files` or else for its own folder."""
        project = self._library.project
        path = self.scope.files.resolve(reference.text.value) if reference.text else None
        if path is None or not project.is_file(path):
            return None
        files = files or WorkingFolder(project, names.folder_of(path))
        return Unit(self._library, path, self.scope.run, files)

    def _call(self, name: str, arguments: list[Value], at: Text) -> Value | None:
        here, home = self.scope.files.folder, names.folder_of(self.path)
        folders = {
            "get_terragrunt_dir": WorkingFolder.absolute(here),
            "get_original_terragrunt_dir": WorkingFolder.absolute(here),
            "get_repo_root": WorkingFolder.absolute(""),
            "get_path_from_repo_root": here,
            "get_path_to_repo_root": posixpath.relpath("/", f"/{here}"),
            "path_relative_to_include": posixpath.relpath(f"/{here}", f"/{home}"),
            "path_relative_from_include": posixpath.relpath(f"/{home}", f"/{here}"),
        }
        if name in folders:
            return Scalar(folders[name], at)
        if name == "get_parent_terragrunt_dir":
            return Scalar(WorkingFolder.absolute(self._parent_folder()), at)
        if name == "get_env":
            variables = self._library.project.variables
            if arguments and arguments[0].string in variables:
                return Scalar(variables[arguments[0].string or ""], at)
            return arguments[1] if len(arguments) > 1 and arguments[1].string else None
        if name == "find_in_parent_folders":
            return self._found_above(arguments, at)
        if name == "read_terragrunt_config" and arguments:
            unit = self._other(arguments[0], None)
            return Lazy(at, unit.path, unit._attribute) if unit else None
        return None

    def _parent_folder(self) -> str:
        blocks = self.body.blocks_of("include")
        path = blocks[0].body.attributes.get("path") if blocks else None
        parent = self._other(self._value("include.path", path), None) if path else None
        return names.folder_of((parent or self).path)

    def _found_above(self, arguments: list[Value], at: Text) -> Value:
        wanted = arguments[0].string if arguments else "terragrunt.hcl"
        if wanted is None:
            raise NotKnownError
        project = self._library.project
        for folder in names.folders_above(self.scope.files.folder):
            path = posixpath.join(folder, wanted)
            if project.is_file(path) or project.is_folder(path):
                return Scalar(WorkingFolder.absolute(path), at)
        if len(arguments) > 1:
            return arguments[1]
        raise EvaluationError("no folder above holds that file")
