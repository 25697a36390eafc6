"""A root or a module that is being written, and random expressions in it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any, NamedTuple

import yaml

from tools.oracles.tofu import forms, shapes
from tools.oracles.tofu.shapes import BOOL, KEYS, NUMBER, STRING, Shape

_SLOT = re.compile("«([?:]?)([LM]*)([snbTEX])»")
_BY_KIND = {"string": forms.STRING, "number": forms.NUMBER, "bool": forms.BOOL}
_OF_STRINGS = {shapes.list_of(STRING): forms.STRINGS, shapes.map_of(STRING): forms.STRING_MAP}
_LINES = (
    *("#!/bin/bash", "set -eu", "", "  indented", "\ttabbed ", 'echo "$HOME" \\', "# don't"),
    *('echo "$${DISK}"', "curl -w '%%{http_code}' example.com", "a && b || c; d", "EOTX", "} {"),
)
_SHELL_SLIPS = (
    *("${DISK}", "${DISK:-/dev/xvda}", "${#list[@]}", "${name%.*}", "%{http_code}", "${}"),
    *("${open", "%{ if true }", "%{ endfor }", "${a b}", "${list[@]}", "${name^^}"),
)
_TFVARS = ("terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars", "b.auto.tfvars.json")


@dataclass
class Project:
    chance: Random
    fault_in: int  # how many more expressions are sound; negative if all are
    files: dict[str, str] = field(default_factory=dict)
    values: dict[str, dict[str, Any]] = field(default_factory=dict)  # by variable file
    numbers: count[int] = field(default_factory=count)

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def add(self, path: str, text: str) -> None:
        self.files[path] = self.files.get(path, "") + text


class Context(NamedTuple):
    depth: int
    names: tuple[tuple[str, Shape], ...] = ()  # of loops and templates
    is_lazy: bool = False  # whether the expression may never be evaluated
    is_needed: bool = True  # whether a node needs the local, variable or output that holds it
    in_template: bool = False

    def deeper(self, **changes: Any) -> Context:
        return self._replace(depth=self.depth - 1, **changes)

    def elsewhere(self) -> Context:
        return Context(self.depth - 1, is_needed=self.is_needed and not self.is_lazy)


class Folder:
    def __init__(self, project: Project, caller: Folder | None = None) -> None:
        self.project, self.chance, self.caller = project, project.chance, caller
        self.name = project.name("part") if caller else ""
        self.path = f"modules/{self.name}/" if caller else ""
        self.arguments: list[str] = []

    def block(self, file: str, header: str, *lines: str) -> None:
        body = "".join(f"  {line}\n" for line in lines if line)
        self.project.add(self.path + file, f"{header} {{\n{body}}}\n\n")

    def close(self, *more: str) -> None:
        """Write the call of a module whose own files are complete."""
        assert self.caller
        source = f"../{self.name}" if self.caller.caller else f"./modules/{self.name}"
        lines = (f'source = "{source}"', *more, *self.arguments)
        self.caller.block("main.tf", f'module "{self.name}"', *lines)

    def is_faulty(self, context: Context) -> bool:
        self.project.fault_in -= context.is_needed
        return context.is_needed and self.project.fault_in == 0

    def expression(self, shape: Shape, context: Context) -> str:
        chance = self.chance
        if self.is_faulty(context):
            return self._fault(shape, context)
        named = [name for name, its in dict(context.names).items() if its == shape]
        if named and chance.random() < 0.7:
            return chance.choice(named)
        if context.depth <= 0 or chance.random() < 0.12:
            return shapes.written(chance, shapes.random_data(chance, shape))
        if not context.in_template and chance.random() < 0.35:
            ways = [self._local, self._variable, self._variable, self._output, self._data_file]
            return chance.choice(ways + [self.template] * 3 * (shape == STRING))(shape, context)
        if chance.random() < 0.3:
            return self.filled(chance.choice(forms.ANY), shape, context)
        if shape.kind == "object":
            parts = (self.expression(part, context.deeper()) for part in shape.parts)
            return shapes.braced(chance, dict(zip(KEYS, parts, strict=False)))
        own = _BY_KIND.get(shape.kind) or (forms.LIST if shape.kind == "list" else forms.MAP)
        return self.filled(chance.choice(own + _OF_STRINGS.get(shape, ())), shape, context)

    def filled(self, form: str, shape: Shape, context: Context) -> str:
        other = shapes.random_shape(self.chance, 1)
        element = shape.parts[0] if shape.parts else shape
        bases = {"s": STRING, "n": NUMBER, "b": BOOL, "T": shape, "E": element, "X": other}
        if " v in " in form:  # it hides an outer `v`
            context = context._replace(names=tuple(one for one in context.names if one[0] != "v"))

        def fill(slot: re.Match[str]) -> str:
            wanted = bases[slot[3]]
            for letter in reversed(slot[2]):
                wanted = shapes.list_of(wanted) if letter == "L" else shapes.map_of(wanted)
            names = (*context.names, ("v", other)) if slot[1] == ":" else context.names
            is_lazy = context.is_lazy or bool(slot[1])
            text = self.expression(wanted, context.deeper(names=names, is_lazy=is_lazy))
            is_bare = text[0] not in "-!" and not text[0].isdigit() and ".*" not in text
            return text if is_bare and "[*]" not in text else f"({text})"

        return _SLOT.sub(fill, form)

    def _fault(self, shape: Shape, context: Context) -> str:
        if context.in_template or self.chance.random() < 0.7:
            fitting = [one for one in forms.FAULTS if not (context.in_template and "path." in one)]
            return self.filled(self.chance.choice(fitting), shape, context)
        if self.chance.random() < 0.5:
            return self._template_file(context, self.chance.choice(_SHELL_SLIPS))
        return self.expression(shapes.random_shape(self.chance), context)

    def _local(self, shape: Shape, context: Context) -> str:
        name, value = self.project.name("value"), self.expression(shape, context.elsewhere())
        if self.chance.random() < 0.15:
            file = self.chance.choice(["override.tf", "a_override.tf", "a.prod_override.tf"])
            self.block(file, "locals", f"{name} = {value}")
            value = '"overridden"'
        self.block(self.chance.choice(["main.tf", "locals.tf"]), "locals", f"{name} = {value}")
        return f"local.{name}"

    def _variable(self, shape: Shape, context: Context) -> str:
        chance, data = self.chance, shapes.random_data(self.chance, shape)
        if chance.random() < 0.3:
            return self.declare(shape, "", data, context)
        if chance.random() < 0.5:
            return self.declare(shape, shapes.constraint(chance, shape), data, context)
        exact = shapes.constraint(chance, shape, is_exact=True)
        return self.declare(shape, exact, shapes.loosened(chance, data), context)

    def declare(self, shape: Shape | None, kind: str, data: Any, context: Context) -> str:
        """Return a variable of a type, which has `data` or else some value of a shape."""
        chance, is_default = self.chance, self.chance.random() < 0.3
        if kind and self.is_faulty(context.elsewhere()):
            data = shapes.random_data(chance, shapes.random_shape(chance))
        name = self.project.name("default" if is_default and not self.caller else "input")
        default = f"default = {shapes.written(chance, data)}" * (
            is_default or chance.random() < 0.3
        )
        is_refused = bool(default and self.caller and chance.random() < 0.2)
        lines = (kind and f"type = {kind}", default, "nullable = false" * is_refused)
        self.block("variables.tf", f'variable "{name}"', *lines)
        if is_refused:
            self.arguments.append(f"{name} = null")
        elif self.caller and not is_default:
            given = self.caller.expression(shape, context.elsewhere()) if shape else None
            self.arguments.append(f"{name} = {given or shapes.written(chance, data)}")
        elif not is_default:
            first, last = sorted(chance.choices(range(len(_TFVARS)), k=2))
            beaten = shapes.random_data(chance, shape) if shape else data
            self.project.values.setdefault(_TFVARS[first], {})[name] = beaten
            self.project.values.setdefault(_TFVARS[last], {})[name] = data
        return f"var.{name}"

    def _output(self, shape: Shape, context: Context) -> str:
        inner = Folder(self.project, self)
        value = inner.expression(shape, context.elsewhere()._replace(depth=context.depth))
        inner.block("outputs.tf", 'output "it"', f"value = {value}")
        meta, key = self.chance.choice(
            [("", ""), ("", ""), ("count = 1", "[0]"), ('for_each = toset(["x", "y"])', '["y"]')]
        )
        inner.close(meta)
        return f"module.{inner.name}{key}.it"

    def _data_file(self, shape: Shape, context: Context) -> str:
        data, form = shapes.random_data(self.chance, shape), self.chance.choice(["json", "yaml"])
        text = json.dumps(data, indent=1) if form == "json" else yaml.safe_dump({"it": data})
        path = self.file(f".{form}", text)
        return f"{form}decode(file({path})){'.it' * (form == 'yaml')}"

    def file(self, suffix: str, text: str) -> str:
        name = f"files/{self.project.name('file')}{suffix}"
        self.project.add(self.path + name, text)
        return f'"{name}"' if not self.caller and len(text) % 2 else f'"${{path.module}}/{name}"'

    def template(self, shape: Shape, context: Context) -> str:
        if self.chance.random() < 0.5:
            return self._template_file(context)
        text = self._text(context.deeper())
        if self.chance.random() < 0.5:
            return f"(<<EOT\n{text}\nEOT\n)"
        return "(<<-EOT\n    " + text.replace("\n", "\n    ") + "\n  EOT\n)"

    def _template_file(self, context: Context, slip: str = "") -> str:
        chance = self.chance
        names = {name: shapes.random_shape(chance, 1) for name in KEYS[: chance.randint(0, 3)]}
        given = {name: self.expression(its, context.deeper()) for name, its in names.items()}
        text = self._text(context.deeper(names=(*names.items(),), in_template=True))
        slip = chance.choice(["{}", "%{{ if false }}{}%{{ endif }}"]).format(slip) if slip else ""
        path = self.file(".tftpl", f"{text}\n{slip}")
        return f"templatefile({path}, {shapes.braced(chance, given)})"

    def _text(self, context: Context) -> str:
        chance, parts = self.chance, []

        def tag(opener: str, code: str) -> str:
            return f"{opener}{chance.choice(['', '', '~'])} {code} {chance.choice(['', '', '~'])}}}"

        for _ in range(chance.randint(1, 4)):
            kind = chance.choice(
                ["line", "value", "value", "if", "for"][: 3 + 2 * (context.depth > 0)]
            )
            inner = context.deeper(is_lazy=True)
            if kind == "line":
                parts.append(chance.choice(_LINES))
            elif kind == "value":
                value = self.expression(chance.choice(shapes.PRIMITIVES), context.deeper())
                parts.append(f"key={tag('${', value)};")
            elif kind == "if":
                parts += [
                    tag("%{", f"if {self.expression(BOOL, context.deeper())}"),
                    self._text(inner),
                ]
                parts += [tag("%{", "else"), self._text(inner)] if chance.random() < 0.5 else []
                parts.append(tag("%{", "endif"))
            else:
                each = chance.choice(shapes.PRIMITIVES)
                over = chance.choice([shapes.list_of, shapes.map_of])(each)
                parts.append(tag("%{", f"for k, v in {self.expression(over, context.deeper())}"))
                parts += ["${k}:", self._text(inner._replace(names=(*inner.names, ("v", each))))]
                parts.append(tag("%{", "endfor"))
        return "".join(part + chance.choice(["\n", "\n", " ", "\n  "]) for part in parts)
