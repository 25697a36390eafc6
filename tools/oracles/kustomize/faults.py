"""The slips of a careless edit. Some turn out to be harmless, which Kustomize is left to say."""

import posixpath
from random import Random

from tools.oracles.kustomize.objects import Object


def damage_kustomization(random: Random, spec: Object, *, is_top: bool) -> None:
    holders = [
        spec,
        *(one for entries in spec.values() if isinstance(entries, list) for one in entries),
    ]
    holder = random.choice([one for one in holders if isinstance(one, dict)])
    key, listed = random.choice(sorted(holder)), spec.get("resources") or ["."]
    match random.randrange(7):
        case 0:
            holder[key[:-1]] = holder.pop(key)
        case 1:
            old = holder[key]
            others = [old[0]] if old and isinstance(old, list) else [1, True, "word"]
            holder[key] = random.choice((*others, {"a": old}, [old]))
        case 2:
            spec["resources"] = [*listed, random.choice((*listed, ".", "gone.yaml", "../gone"))]
        case 3:
            # A component that nothing uses would be no deployment.
            spec["kind"] = "Kustomize" if is_top else random.choice(("Component", "Kustomize"))
        case 4:
            spec["apiVersion"] = "kustomize.config.k8s.io/v1"
        case 5:
            field = random.choice(
                ("components", "crds", "configurations", "transformers", "generators")
            )
            spec[field] = [random.choice(("gone", "gone.yaml"))]
        case _:
            entry = random.choice(
                ({}, {"path": "gone.yaml"}, {"patch": "a: b\n"}, {"patch": "a: [b\n"})
            )
            spec["patches"] = [entry | random.choice(({}, {"target": {"name": "*"}}))]


def damage_files(random: Random, files: dict[str, str]) -> None:
    path = random.choice(sorted(files))
    folder, lines = posixpath.dirname(path), files[path].splitlines(keepends=True)
    is_kustomization = "ustomization" in path
    match random.randrange(3):
        case 0 if not (is_kustomization and folder == "top"):
            files[
                f"{folder}/moved.yaml"
                if path.endswith(".yaml") and not is_kustomization
                else f"{folder}/moved.txt"
            ] = files.pop(path)
        case 1 if is_kustomization:
            files[f"{folder}/Kustomization"] = files[path]
        case _:
            lines.insert(
                random.randrange(len(lines) + 1), random.choice(("a: [\n", "\tb: c\n", "'d\n"))
            )
            files[path] = "".join(lines)
