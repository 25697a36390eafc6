"""A tree of kustomizations, of which `top` is the one that is built."""

import json
import posixpath
from itertools import count
from random import Random
from typing import Any

from tools.oracles.kustomize import changes
from tools.oracles.kustomize.faults import damage_files, damage_kustomization
from tools.oracles.kustomize.objects import KEYS, Object, new_object
from tools.oracles.kustomize.writing import Raw, Writer, scalar

_REFERENCE = "spec/template/spec/nodeClassRef"
_TEMPLATE_LABELS = {"kind": "NodePool", "path": "spec/template/metadata/labels", "create": True}


def generate(random: Random) -> dict[str, str]:
    project = _Project(random)
    project.overlay("top", random.choice((0, 1, 1, 1, 2)))
    if random.random() < 0.04:
        damage_files(random, project.files)
    return project.files


class _Project:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.files: dict[str, str] = {}
        self._numbers = count()
        self._names = ["web", "gpu", "batch", "web-2", *(f"pool{n}" for n in range(40))]

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def file(self, folder: str, text: str, suffix: str = "yaml") -> str:
        name = f"{self.random.choice(('', '', 'parts/'))}f{next(self._numbers)}.{suffix}"
        self.files[f"{folder}/{name}"] = text
        return name

    def yaml(self, *documents: Any) -> str:
        writers = (Writer(self.random, anchors=self.chance(0.1)) for _ in documents)
        return "---\n".join(map(Writer.document, writers, documents))

    def plain_yaml(self, document: Any) -> str:
        """For configurations, in which only some versions of Kustomize take a merge key."""
        return Writer(self.random).document(document)

    def overlay(self, folder: str, depth: int) -> list[Object]:
        """Write a kustomization with its bases, and return their objects as first written."""
        objects, resources = [], []
        for _ in range(self.random.choice((1, 1, 1, 2)) if depth else 0):
            base = self.random.choice(
                (f"base{next(self._numbers)}", f"{folder}/b{next(self._numbers)}")
            )
            objects += self.overlay(base, depth - 1)
            resources.append(posixpath.relpath(base, folder))
        if not depth or self.chance(0.2):
            resources += self._resources(folder, objects)
        spec: Object = {"bases" if depth and self.chance(0.1) else "resources": resources}
        if self.chance(0.5):
            spec = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"} | spec
        self._generate(folder, spec, objects)
        if self.chance(0.2):
            spec["components"] = [self._component(folder, objects)]
        self._write(folder, spec, objects)
        return objects

    def _resources(self, folder: str, objects: list[Object]) -> list[str]:
        name = "web" if self.chance(0.03) else self._names.pop(0)
        kinds = [
            "NodePool",
            *(
                one
                for one in ("EC2NodeClass", "EC2NodeClass", "ConfigMap", "Deployment")
                if self.chance(0.45)
            ),
        ]
        made = [new_object(self.random, kind, name) for kind in dict.fromkeys(kinds)]
        if made[-1]["kind"] == "ConfigMap" and self.chance(0.3):
            made[-1]["metadata"]["annotations"] = {"config.kubernetes.io/local-config": "true"}
        objects += made
        if self.chance(0.1):
            return [
                self.file(
                    folder,
                    self.yaml(
                        {
                            "apiVersion": "v1",
                            "kind": self.random.choice(("List", "List", "NodePoolList")),
                            "items": made,
                        }
                    ),
                )
            ]
        groups = [made] if self.chance(0.4) else [[one] for one in made]
        return [self.file(folder, self.yaml(*group)) for group in groups]

    def _component(self, folder: str, objects: list[Object]) -> str:
        component = f"component{next(self._numbers)}"
        spec: Object = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
        spec["resources"] = self._resources(component, objects) if self.chance(0.3) else []
        self._write(component, spec, objects)
        return posixpath.relpath(component, folder)

    def _generate(self, folder: str, spec: Object, objects: list[Object]) -> None:
        if not self.chance(0.2):
            return
        entry: Object = {"name": "site"}
        data = {key: scalar(self.random) for key in self.random.sample(("a", "b", "c"), 2)}
        for key, value in data.items():
            field = self.random.choice(("literals", "envs", "files"))
            if field == "literals":
                written = f"{key}={value}"
            elif field == "envs":
                written = self.file(folder, f"# site\n\n{key}={value}\n", "env")
            else:
                written = (
                    f"{key}={self.file(folder, value + self.random.choice(('', chr(10))), 'txt')}"
                )
            entry.setdefault(field, []).append(written)
        if self.chance(0.03):
            entry.setdefault("literals", []).append(self.random.choice(("a=1", "a")))
        if any(one["metadata"]["name"] == "site" for one in objects) != self.chance(0.07):
            entry["behavior"] = self.random.choice(("merge", "merge", "replace"))
        spec["configMapGenerator"] = [entry]
        if self.chance(0.2):
            spec["secretGenerator"] = [
                {"name": f"key{next(self._numbers)}", "envs": [self.file(folder, "a=b\n", "env")]}
            ]
        objects.append(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "site"}, "data": data}
        )

    def _write(self, folder: str, spec: Object, objects: list[Object]) -> None:
        steps = (
            self._merge,
            self._merge,
            self._operate,
            self._replace,
            self._rename,
            self._label,
            self._plug,
        )
        for step in self.random.choices(steps, k=self.random.choice((0, 1, 1, 1, 2, 2))):
            step(folder, spec, objects)
        if self.chance(0.015):
            damage_kustomization(self.random, spec, is_top=folder == "top")
        name = self.random.choice(
            ("kustomization.yaml",) * 8 + ("kustomization.yml", "Kustomization")
        )
        self.files[f"{folder}/{name}"] = Writer(self.random).document(self._recased(spec))

    def _recased(self, value: Any, field: str = "") -> Any:
        if isinstance(value, list):
            return list(map(self._recased, value))
        if not isinstance(value, dict) or field in ("pairs", "commonLabels", "commonAnnotations"):
            return value
        cases = (str,) * 60 + (str.lower, str.upper)
        return {
            self.random.choice(cases)(key): self._recased(one, key) for key, one in value.items()
        }

    def _pick(self, objects: list[Object]) -> Object:
        weights = [4 if "karpenter" in one["apiVersion"] else 1 for one in objects]
        return self.random.choices(objects, weights)[0]

    def _content(self, folder: str, text: str) -> Object:
        return {"patch": text} if self.chance(0.5) else {"path": self.file(folder, text)}

    def _merge(self, folder: str, spec: Object, objects: list[Object]) -> None:
        one = self._pick(objects)
        patches = [changes.merge_patch(self.random, one)]
        entry: Object = {"target": changes.selector(self.random, one)} if self.chance(0.45) else {}
        if self.chance(0.02 if entry else 0.2):
            patches.append(changes.merge_patch(self.random, self._pick(objects)))
        if self.chance(0.4 if entry else 0.03):
            patches[0]["metadata"]["name"] = "other"
        if self.chance(0.02):
            del patches[0][self.random.choice(("apiVersion", "kind", "metadata"))]
        if self.chance(0.04) and one is not objects[0]:
            patches[0]["$patch"] = "delete"
        if self.chance(0.08):
            entry["options"] = {"allowNameChange": True}
        content = self._content(folder, self.yaml(*patches))
        if not entry and self.chance(0.3):
            spec.setdefault("patchesStrategicMerge", []).extend(content.values())
        else:
            spec.setdefault("patches", []).append(content | entry)

    def _operate(self, folder: str, spec: Object, objects: list[Object]) -> None:
        one, is_old = self._pick(objects), self.chance(0.25)
        entry = self._content(folder, changes.operations(self.random, one))
        if not self.chance(0.01):
            entry["target"] = changes.selector(self.random, one, exact=is_old and self.chance(0.9))
        spec.setdefault("patchesJson6902" if is_old else "patches", []).append(entry)

    def _replace(self, folder: str, spec: Object, objects: list[Object]) -> None:
        entry = changes.replacement(self.random, self.random.choice(objects), self._pick(objects))
        if self.chance(0.2):
            entry = {"path": self.file(folder, self.yaml(self.random.choice((entry, [entry]))))}
        spec.setdefault("replacements", []).append(entry)

    def _rename(self, folder: str, spec: Object, _: list[Object]) -> None:
        fields = {
            "namePrefix": ("a-", "prod-"),
            "nameSuffix": ("-2", "-eu"),
            "namespace": ("nodes", "default"),
        }
        for field in self.random.sample(sorted(fields), self.random.choice((1, 1, 2))):
            spec[field] = self.random.choice(fields[field])
        if self.chance(0.6):
            referrer = {"kind": "NodePool", "path": _REFERENCE + "/name" * self.chance(0.9)}
            rule: Object = {"kind": "EC2NodeClass", "fieldSpecs": [referrer]}
            for holder, own in ((rule, "karpenter.k8s.aws"), (referrer, "karpenter.sh")):
                optional = {"group": (own, own, "karpenter.sh"), "version": ("v1", "v1", "v1beta1")}
                holder |= {
                    key: self.random.choice(one)
                    for key, one in optional.items()
                    if self.chance(0.3)
                }
            section = self.random.choice(("nameReference",) * 5 + ("namePrefix",))
            entry = (
                rule if section == "nameReference" else referrer | {"path": f"{_REFERENCE}/name"}
            )
            spec.setdefault("configurations", []).append(
                self.file(folder, self.plain_yaml({section: [entry]}))
            )

    def _pairs(self) -> Object:
        """A kustomization takes only strings, so most are in quotes."""

        def spelt(word: str) -> Raw:
            return Raw(word if self.chance(0.015) else json.dumps(word.strip("'\"")))

        return {spelt(key): spelt(scalar(self.random)) for key in self.random.sample(KEYS, 2)}

    def _label(self, folder: str, spec: Object, objects: list[Object]) -> None:
        field = self.random.choice(("commonLabels", "commonAnnotations", "labels", "labels"))
        if field == "labels":
            optional = {
                "includeSelectors": True,
                "includeTemplates": True,
                "fields": [_TEMPLATE_LABELS],
            }
            entry = {key: one for key, one in optional.items() if self.chance(0.3)}
            spec.setdefault(field, []).append({"pairs": self._pairs(), **entry})
        else:
            spec[field] = self._pairs()
        if self.chance(0.25):
            section = self.random.choice(
                ("commonLabels", "templateLabels", "labels", "commonAnnotations")
            )
            spec.setdefault("configurations", []).append(
                self.file(folder, self.plain_yaml({section: [_TEMPLATE_LABELS]}))
            )
        workloads = [one for one in objects if one["kind"] == "Deployment" or self.chance(0.02)]
        if workloads and self.chance(0.3):
            spec["replicas"] = [{"name": workloads[0]["metadata"]["name"], "count": 3}]

    def _plug(self, folder: str, spec: Object, objects: list[Object]) -> None:
        random, one = self.random, self._pick(objects)
        where = random.choice(
            ({"path": "metadata/labels", "create": self.chance(0.7)}, _TEMPLATE_LABELS)
        )
        name = {"path": "metadata/name"} | ({"kind": one["kind"]} if self.chance(0.5) else {})
        configurations: dict[str, Object] = {
            "Label": {"labels": self._pairs(), "fieldSpecs": [where]},
            "Annotations": {
                "annotations": self._pairs(),
                "fieldSpecs": [{"path": "metadata/annotations", "create": True}],
            },
            "PrefixSuffix": {"prefix": "t-", "suffix": "-t", "fieldSpecs": [name]},
            "Suffix": {"suffix": "-s", "fieldSpecs": [name]},
            "Namespace": {"unsetOnly": self.chance(0.5)},
            "Patch": {
                "patch": self.yaml(changes.merge_patch(random, one)),
                "target": changes.selector(random, one),
            },
            "PatchJson6902": {
                "jsonOp": changes.operations(random, one),
                "target": changes.selector(random, one, exact=True),
            },
            "PatchStrategicMerge": {"patches": self.yaml(changes.merge_patch(random, one))},
            "Replacement": {
                "replacements": [changes.replacement(random, random.choice(objects), one)]
            },
        }
        kind = random.choice(sorted(configurations))
        metadata = {"name": f"t{next(self._numbers)}", "namespace": "nodes"}
        plugin = {"apiVersion": "builtin", "kind": f"{kind}Transformer", "metadata": metadata}
        text = Writer(random).document(plugin | configurations[kind])
        spec.setdefault("transformers", []).append(
            text if self.chance(0.3) else self.file(folder, text)
        )
