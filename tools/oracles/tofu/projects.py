"""Roots whose manifests hold random values."""

import json
import re
from random import Random

from tools.oracles.tofu import forms, shapes
from tools.oracles.tofu.folders import Context, Folder, Project
from tools.oracles.tofu.shapes import STRING

_KINDS = {"NodePool": "karpenter.sh/v1", "EC2NodeClass": "karpenter.k8s.aws/v1"}
_LOOSE_TYPES: dict[str, list[object]] = {
    "map(any)": [{"a": "x", "b": 4100, "c": True}, {"a": 1, "b": None}, {"a": [1], "b": ["x", 2]}],
    "list(any)": [["a", 1, False], [{"a": 1}, {"a": "x"}], [{"a": 1}, {"b": "x", "c": 2}], []],
    "set(any)": [[3, "10", 3], [10, 9, 1.5], [{"a": 2}, {"a": 10}], [True, False]],
    "set(string)": [["b", "a", 1, "b"], []],
    "tuple([string, number, any])": [[1, "2", [3]], [True, 2, None]],
    "map(list(any))": [{"a": [1, 2], "b": ["x"]}, {"a": [], "b": [1]}],
    'map(object({ a = optional(string, "720h"), b = optional(number), c = optional(any) }))': [
        {"p": {}, "q": {"a": None, "b": "5", "d": 1}},
        {"p": {"c": 1}, "q": {"c": "x"}},
    ],
    "object({ a = optional(object({ b = optional(list(string), [1]) }), {}), c = bool })": [
        {"c": "true"},
        {"a": {"b": [2]}, "c": None},
    ],
}
_REPETITIONS = (
    *[("", '"one"')] * 4,
    ("count = 2", "count.index"),
    ("count = var.@ ? 1 : 0", "count.index"),
    ('for_each = toset(["b", "a"])', "each.value"),
    ("for_each = { for k, v in { a = 1, b = 2 } : k => v if v > 1 || var.@ }", "each.key"),
    ("for_each = var.@ ? { a = { size = 1 } } : {}", "each.value.size"),
)
_BAD_REPETITIONS = ('for_each = ["a"]', "count = true", "for_each = toset([1])")
_DAMAGES = (
    (r"\}\n\n", "\n\n"),
    (r"\}\n\n", "}\n}\n"),
    (r'(?m)(?<= = "\w{3})"', ""),
    (r"(?m)^ *EOT$", ""),
    (r"(?m)^  (?:value\d*|type|input\d+) = [^\n(\[{]*\n", r"\g<0>\g<0>"),
    (r"(?m)^  input(?=\d+ = )", "  imput"),
    (r"(?m)^  input\d+ = [^\n(\[{]*\n", ""),
    (r'(?<=source = ")[./]+', r"\g<0>old/"),
    (r"(?m)^(  value\d*) = ", r"\1: "),
    (r"(?<=\w)\)(?=\n)", ""),
    (r'(?<="), (?=")', " "),
    (r"(?m)^kind: \w+$", r"\g<0>\n  name: web"),
    (r"(?m)^locals \{\n  value\d+ = [^\n(\[{]*\n\}\n", r"\g<0>\g<0>"),
)


def generate(chance: Random) -> dict[str, str]:
    fault = chance.choices(["none", "value", "text", "repetition"], [70, 20, 9, 1])[0]
    project = Project(chance, chance.randint(1, 25) if fault == "value" else -1)
    root = Folder(project)
    for kind in chance.sample([*_KINDS], chance.randint(1, 2)):
        folder = Folder(project, root) if chance.random() < 0.3 else root
        _manifest(folder, kind, is_repeated_wrongly=fault == "repetition")
        if folder is not root:
            folder.close(chance.choice(["", "", "count = 1"]))
    for path, values in project.values.items():
        lines = "".join(f"{k} = {shapes.written(chance, v)}\n" for k, v in values.items())
        project.add(path, json.dumps(values) if path.endswith(".json") else lines)
    if fault == "text":
        _damage(chance, project.files)
    return project.files


def _manifest(folder: Folder, kind: str, *, is_repeated_wrongly: bool) -> None:
    chance, project = folder.chance, folder.project
    meta, key = chance.choice(_REPETITIONS)
    if "@" in meta:
        meta = meta.replace("@", switch := project.name("switch"))
        is_on = chance.random() < 0.8
        folder.block("variables.tf", f'variable "{switch}"', f"default = {json.dumps(is_on)}")
    context = Context(chance.randint(2, 4), is_needed="switch" not in meta or is_on)
    meta = chance.choice(_BAD_REPETITIONS) if is_repeated_wrongly else meta
    name = f'"{project.name("node")}-${{{key}}}"'
    spec = {project.name("field"): _probe(folder, context) for _ in range(chance.randint(1, 3))}
    if kind == "EC2NodeClass":
        spec["userData"] = folder.template(STRING, context)
    head = {"apiVersion": f'"{_KINDS[kind]}"', "kind": f'"{kind}"'}
    tree = head | {"metadata": f"{{ name = {name} }}", "spec": shapes.braced(chance, spec)}
    style = chance.choice(["object", "object", "yamlencode", "heredoc", "file", "decoded"])
    if style in ("object", "yamlencode"):
        body = shapes.braced(chance, tree)
        body = f"yamlencode({body})" if style == "yamlencode" else body
    elif style == "heredoc":
        body = f"<<YAML\n{_yaml(chance, kind, name, spec)}YAML"
    else:
        path = folder.file(".yaml.tftpl", _yaml(chance, kind, "name", {one: one for one in spec}))
        body = f"templatefile({path}, {shapes.braced(chance, spec | {'name': name})})"
        body = f"yamldecode({body})" if style == "decoded" else body
    is_tree = style in ("object", "decoded")
    header = f'resource "{"kubernetes" if is_tree else "kubectl"}_manifest" "{project.name("it")}"'
    folder.block("main.tf", header, meta, f"{'manifest' if is_tree else 'yaml_body'} = {body}")


def _probe(folder: Folder, context: Context) -> str:
    chance = folder.chance
    if (luck := chance.random()) < 0.2:
        return folder.filled(chance.choice(forms.LOOSE), STRING, context)
    if luck < 0.3:
        kind = chance.choice([*_LOOSE_TYPES])
        return folder.declare(None, kind, chance.choice(_LOOSE_TYPES[kind]), context)
    return folder.expression(shapes.random_shape(chance), context)


def _yaml(chance: Random, kind: str, name: str, spec: dict[str, str]) -> str:
    lines = [f"apiVersion: {_KINDS[kind]}", f"kind: {kind}", "metadata:", f"  name: ${{{name}}}"]
    ways = ("  {}: ${{jsonencode({})}}", "  ${{indent(2, yamlencode({{ {} = [{}, 0] }}))}}")
    fields = (chance.choice(ways).format(*pair) for pair in spec.items())
    return "\n".join([*lines, "spec:", *fields, ""])


def _damage(chance: Random, files: dict[str, str]) -> None:
    """Make one of the slips of editing by hand."""
    paths = [one for one in files if one.endswith((".tf", ".tfvars", ".yaml.tftpl"))]
    for pattern, replacement in chance.sample(_DAMAGES, len(_DAMAGES)):
        if places := [(path, one) for path in paths for one in re.finditer(pattern, files[path])]:
            path, found = chance.choice(places)
            text = files[path]
            files[path] = text[: found.start()] + found.expand(replacement) + text[found.end() :]
            return
