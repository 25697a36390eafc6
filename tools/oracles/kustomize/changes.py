"""Patches and replacements for objects as they were first written, which earlier ones may break."""

import json
from random import Random
from typing import Any

from tools.oracles.kustomize.objects import KEYS, Object, Path, like, places
from tools.oracles.kustomize.writing import Raw, Writer, scalar


def selector(random: Random, one: Object, *, exact: bool = False) -> Object:
    group, _, version = one["apiVersion"].rpartition("/")
    metadata = one["metadata"]
    name = str(metadata["name"])
    if exact:
        return {"kind": one["kind"], "name": name} | (
            {"version": version} if random.random() < 0.3 else {}
        )
    key = random.choice(KEYS)
    optional = {
        "group": random.choice((group, group, "karpenter.*", "karpenter")),
        "version": random.choice((version, version, "v1beta1")),
        "namespace": random.choice((metadata.get("namespace", "default"), "nodes", "d.*")),
        "labelSelector": _requirement(random, key),
        "annotationSelector": _requirement(random, key),
    }
    chosen = {"kind": random.choice((one["kind"],) * 9 + ("NodePool|EC2NodeClass", ".*Pool"))}
    if random.random() < 0.8:
        chosen["name"] = random.choice((name,) * 5 + (f".*{name}.*", f"{name}|gpu", name[:2]))
    return chosen | {field: value for field, value in optional.items() if random.random() < 0.1}


def _requirement(random: Random, key: str) -> str:
    word, other = (random.choice(("a", "web", "yes", "1", "true", "1.30")) for _ in "12")
    forms = ("{0}", "!{0}", "{0}={1}", "{0}!={1}", "{0} in ({1}, {2})", "{0} notin ({1}),team")
    return random.choice(forms).format(key, word, other)


def merge_patch(random: Random, one: Object) -> Object:
    identity = {key: value for key, value in one["metadata"].items() if key.startswith("name")}
    patch = {"apiVersion": one["apiVersion"], "kind": one["kind"], "metadata": identity}
    in_maps = [(path, old) for path, old in places(one) if all(type(s) is str for s in path)]
    for path, old in random.sample(in_maps, min(len(in_maps), random.randint(1, 3))):
        value = like(random, old)
        if random.random() < 0.1:
            value = random.choice((None, Raw("null")))
        elif isinstance(value, dict) and random.random() < 0.3:
            value["$patch"] = random.choice(("replace", "delete", "merge") * 4 + ("remove",))
        holder: Any = patch
        for step in path[:-1]:
            if not isinstance(holder.get(step), dict):
                holder[step] = {}
            holder = holder[step]
        holder[path[-1]] = value
    return patch


def operations(random: Random, one: Object) -> str:
    def pointer(path: Path) -> str:
        steps = "/".join(str(step).replace("/", "~1") for step in path)
        return random.choice(("/",) * 30 + ("x/", "")) + steps

    made = []
    for _ in range(random.choice((1, 1, 2, 3))):
        (path, old), (other, _) = random.choices(list(places(one)), k=2)
        verb = random.choice(("add", "replace") * 6 + ("remove", "remove", "copy", "move", "test"))
        operation: Object = {"op": verb, "path": pointer(path)}
        if verb in ("copy", "move"):
            operation |= {"from": pointer(other), "path": pointer((path[0], "extra"))}
        elif verb == "test":
            operation["value"] = old
        elif isinstance(old, list) and verb == "add":
            place = random.choice(("-", "-", 0, -1, -2, len(old), len(old) + 1))
            operation |= {"path": pointer((*path, place)), "value": like(random, old[0])}
        elif verb != "remove":
            new = ("metadata", random.choice(("annotations", "labels")), random.choice(KEYS))
            path, old = (new, None) if random.random() < 0.1 else (path, old)
            operation |= {"path": pointer(path), "value": like(random, old)}
        made.append(operation)
    if random.random() < 0.05:
        made.append({"op": "replace", "path": "/metadata/name", "value": "renamed"})
    if random.random() < 0.15:
        return json.dumps(made).replace('\\"', "") + "\n"
    return (
        Writer(random).flow(made) + "\n"
        if random.random() < 0.02
        else Writer(random).document(made)
    )


def replacement(random: Random, source: Object, target: Object) -> Object:
    def chosen(one: Object, *, is_target: bool) -> tuple[str, Any]:
        is_leaf = random.random() < 0.93
        found = [pair for pair in places(one) if isinstance(pair[1], dict | list) != is_leaf]
        path, old = random.choice(found or list(places(one)))
        return _dotted(random, one, path, is_target=is_target), old

    def options(**more: Any) -> Object:
        split = {"delimiter": random.choice("-./@"), "index": random.choice((0,) * 8 + (1, -1, 5))}
        given = more | (split if random.random() < 0.2 else {})
        return {"options": given} if given else {}

    origin = selector(random, source, exact=True) | options()
    if random.random() < 0.9:
        origin["fieldPath"] = chosen(source, is_target=False)[0]
    targets = []
    for _ in range(random.choice((1, 1, 2))):
        path, old = chosen(target, is_target=True)
        create = random.random() < 0.5
        if create and random.random() < 0.5:
            path = random.choice(
                ("metadata.labels.new", "spec.tags.new", "spec.list.0.a", "spec.list.[a=b].c")
            )
        elif isinstance(old, dict) and random.random() < 0.5:
            path += ".new"
        entry: Object = {"select": selector(random, target), "fieldPaths": [path]}
        if random.random() < 0.2:
            entry["reject"] = [
                random.choice(
                    ({"name": "gpu"}, {"labelSelector": "team"}, selector(random, source))
                )
            ]
        targets.append(entry | (options(create=True) if create else options()))
    if random.random() < 0.1:
        return {"sourceValue": scalar(random).strip("'\""), "targets": targets}
    return {"source": origin, "targets": targets}


def _dotted(random: Random, node: Any, path: Path, *, is_target: bool) -> str:
    steps = []
    for step in path:
        node = node[step]
        if isinstance(step, str):
            steps.append(
                random.choice((f"[{step}]", step.replace(".", "\\."))) if "." in step else step
            )
            continue
        ways = [str(step), "*" if is_target else "-"]
        if isinstance(node, dict) and "key" in node:
            ways += [f"[key={node['key']}]"] * 2
        steps.append(random.choice(ways))
    return ".".join(steps)
