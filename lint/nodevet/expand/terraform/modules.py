"""Modules and the instances of their blocks. Nothing is evaluated until it is asked for."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from nodevet.core.text import HOLE, Text
from nodevet.core.trees import located
from nodevet.core.values import Absent, Mapping, Scalar, Sequence, Value
from nodevet.evaluate.hcl.bodies import argument_of, each_of, repetitions
from nodevet.evaluate.hcl.constraints import conformed, left_to_user
from nodevet.evaluate.hcl.evaluate import value_of
from nodevet.evaluate.hcl.operators import number
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import (
    EvaluationError,
    Lazy,
    NotKnownError,
    Opaque,
    SwitchedOff,
    derived,
    mapping_of,
)
from nodevet.expand.terraform.command_line import supplied
from nodevet.expand.terraform.computed import computed_attribute
from nodevet.expand.terraform.configuration import Configuration, Library
from nodevet.read.hcl import Attribute, Block

Inputs: TypeAlias = Callable[[str], Value]  # gives Absent for a name that is not set

# Arguments that serve to tell which resource is meant, so a reference must keep its owner.
_IDENTIFIERS = {"aws_launch_template": "name", "aws_launch_configuration": "name"}
# The outputs of a remote module that repeat one of its inputs.
_ECHOED_OUTPUTS = {"cluster_version": ("cluster_version", "kubernetes_version")}


class Module:
    """A root, or one instance of a local module."""

    def __init__(
        self,
        library: Library,
        configuration: Configuration,
        outer: Scope,
        inputs: Inputs,
        call: Instance | None = None,
    ) -> None:
        self.library = library
        self.configuration = configuration
        self.call = call
        self.prefix = f"{call.name}." if call else ""
        above = call.module.callers if call else ()
        self.callers: tuple[str, ...] = (*above, configuration.folder)
        self.scope = Scope(outer.run, outer.files, {}, self._resolve)
        self._inputs = inputs

    def instances(self, block: Block) -> list[Instance]:
        value = self._expanded(block)
        return [one for one in (value, *value.children) if isinstance(one, Instance)]

    def supposed_instance(self, block: Block) -> Instance:
        """Return an instance that stands for any that a block may have."""
        key = Opaque(block.header, self.prefix + ".".join(block.labels))
        each = each_of(key, derived(block.header, "value", [key]))
        return Instance(self, block, key, {"each": each} | _counted(key, block.header))

    def output(self, name: str, at: Text) -> Value:
        block = self.configuration.block(("output", name))
        return self._named("output", name, at, block and block.body.attributes.get("value"))

    def _resolve(self, name: str, at: Text) -> Value:
        def local(key: str, at: Text) -> Value:
            return self._named(name, key, at, self.configuration.local(key))

        def data(kind: str, at: Text) -> Value:
            return Lazy(at, kind, lambda key, at: self._reference(("data", kind, key), at))

        def block(key: str, at: Text) -> Value:
            return self._reference((name, key) if name == "module" else ("resource", name, key), at)

        if name == "terraform":
            if workspace := self.library.project.index.variables.get("TF_WORKSPACE"):
                return located({"workspace": workspace}, at)
            return Lazy(at, name, lambda key, at: Opaque(at, f"{name}.{key}"))
        special = {"var": self._variable, "local": local, "path": self._path, "data": data}
        return Lazy(at, name, special.get(name, block))

    def _named(self, kind: str, name: str, at: Text, attribute: Attribute | None) -> Value:
        label = f"{self.prefix}{kind}.{name}"
        if attribute is None:
            return self._undeclared(label, at)
        scope = self.scope
        return scope.run.once((self, label), label, at, lambda: value_of(attribute, scope))

    def _undeclared(self, label: str, at: Text) -> Value:
        """It may be declared in a file that does not parse."""
        for fault in self.configuration.faults(self.configuration.files.paths):
            self.scope.run.add_trouble(fault)
        return Opaque(at, label)

    def _path(self, name: str, at: Text) -> Value:
        files = self.scope.files
        if name == "module":
            own = self.configuration.folder
            return Scalar(posixpath.relpath(f"/{own}", f"/{files.folder}"), at)
        return Scalar("." if name == "root" else files.absolute(files.folder), at)

    def _variable(self, name: str, at: Text) -> Value:
        label = f"{self.prefix}var.{name}"
        return self.scope.run.once((self, label), label, at, lambda: self._value(name, label, at))

    def _value(self, name: str, label: str, at: Text) -> Value:
        block, given = self.configuration.block(("variable", name)), self._inputs(name)
        if block is None:
            return self._undeclared(label, at) if given.absent else given
        if self.call is None and (variables := self.library.project.index.variables):
            given = supplied(variables, block, given, self.scope)
        constraint = block.body.expression("type")
        refuses_null = argument_of(block, "nullable", self.scope).boolean is False
        if not isinstance(given, Absent) and not (given.absent and refuses_null):
            return conformed(given, constraint, self.scope)
        default = argument_of(block, "default", self.scope)
        if block.body.blocks_of("default"):  # a map, as it could be written before Terraform 0.12
            default = default.items[0]
        default = conformed(default, constraint, self.scope)
        if label in self.scope.run.undecided:
            return Opaque(at, label)
        if self.call is None or isinstance(default, Absent):
            default = left_to_user(default, label, constraint, self.scope)
        if not isinstance(default, Mapping | Sequence):
            self.scope.run.trail.defaults[label] = default
        return default

    def _reference(self, key: tuple[str, ...], at: Text) -> Value:
        block = self.configuration.block(key)
        return self._expanded(block) if block else self._undeclared(self.prefix + ".".join(key), at)

    def _expanded(self, block: Block) -> Value:
        """Return what a reference to a block gives: its instance, or a list or map of them."""
        label = self.prefix + ".".join((block.kind, *block.labels)).removeprefix("resource.")
        return self.scope.run.once((self, label), label, block.header, lambda: self._expand(block))

    def _expand(self, block: Block) -> Value:
        at, attributes = block.header, block.body.attributes
        if "for_each" in attributes:
            collection = value_of(attributes["for_each"], self.scope)
            instances = []
            for key, value in repetitions(collection):
                key = key if key.integer is None else value
                key = key if key.text and not key.absent else derived(at, "key", [key])
                instances.append((key, Instance(self, block, key, {"each": each_of(key, value)})))
            return mapping_of(instances, at)
        if "count" not in attributes:
            return Instance(self, block, None, {})
        count = value_of(attributes["count"], self.scope)
        count = count.value if isinstance(count, SwitchedOff) else count
        try:
            self.scope.run.spend(10 * max(int(number(count)), 0))
            indexes: list[Value] = [Scalar(index, at) for index in range(int(number(count)))]
        except (EvaluationError, NotKnownError):
            indexes = [derived(at, "index", [count])]
        return Sequence([Instance(self, block, i, _counted(i, at)) for i in indexes], at)


class Instance(Lazy):
    """One instance of a resource, a data source or a module call."""

    def __init__(self, module: Module, block: Block, key: Value | None, names: dict[str, Value]):
        self.address = module.prefix + ".".join((block.kind, *block.labels))
        self.address += "" if key is None else f"[{HOLE if key.unknown else key.plain()}]"
        super().__init__(block.header, self.address.removeprefix("resource."), self._attribute)
        module.scope.run.spend(5)
        self.module: Module = module
        self.block = block
        self.type = "module" if block.kind == "module" else block.labels[0]
        self.index = key
        self.scope = module.scope.binding(names)
        self.owners = (self,)
        self.inner: Module | None = None
        if block.kind == "module":
            called = module.library.called_by(module.configuration, block)
            if called and called.folder not in module.callers:
                self.inner = Module(module.library, called, self.scope, self.argument, self)

    @property
    def is_supposed(self) -> bool:
        """Whether it stands for instances that may not exist."""
        outer = self.module.call
        return bool(self.index and self.index.unknown) or bool(outer and outer.is_supposed)

    @property
    def short_name(self) -> str:
        """Its key if that is a word, else the name of its block."""
        return (self.index and self.index.string) or self.block.labels[-1]

    def argument(self, name: str) -> Value:
        """Return an argument as it is configured. Nested blocks make a list of objects."""
        key, label, at = (self.owners[0], name), f"{self.name}.{name}", self.block.header
        compute = partial(argument_of, self.block, name, self.scope)
        return self.scope.run.once(key, label, at, compute)

    def _attribute(self, name: str, at: Text) -> Value:
        if self.inner:
            return self.inner.output(name, at)
        unknown = Opaque(at, f"{self.name}.{name}", self.owners)
        if self.block.kind == "module":
            echoed = map(self.argument, _ECHOED_OUTPUTS.get(name, ()))
            return next((value for value in echoed if value.present), unknown)
        computed = computed_attribute(self.type, name, self.argument, at, self.scope)
        if computed is not None or name not in self.block.body.attributes:
            return computed or unknown
        configured = unknown if _IDENTIFIERS.get(self.type) == name else self.argument(name)
        return unknown if configured.absent else configured


def _counted(index: Value, at: Text) -> dict[str, Value]:
    return {"count": Mapping({"index": index}, at)}
