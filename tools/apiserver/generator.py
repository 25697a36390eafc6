"""Makes manifests from upstream's CRDs alone: a valid object, changed in a place or three."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeAlias

import yaml

from tools.apiserver import vocabulary

Json: TypeAlias = dict[str, Any]

_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_ITEM, _ENTRY = "[]", "{}"
_CHANCE_OF_SLIP = 0.15


class Api(NamedTuple):
    api_version: str
    kind: str
    schema: Json


class _Spot(NamedTuple):
    """A place in a schema. `words` are the texts that CEL rules at or just above it name."""

    steps: tuple[str, ...]
    schema: Json
    words: tuple[str, ...] = ()

    def down(self, step: str) -> _Spot:
        if step in (_ITEM, _ENTRY):
            schema = self.schema["items" if step == _ITEM else "additionalProperties"]
        else:
            schema = self.schema["properties"][step]
        rules = (one["rule"] for one in schema.get("x-kubernetes-validations", ()))
        words = [a or b for rule in rules for a, b in _LITERAL.findall(rule)]
        return _Spot((*self.steps, step), schema, tuple(words))

    def all_below(self) -> Iterator[_Spot]:
        steps = list(self.schema.get("properties", ()))
        steps += [_ITEM] if "items" in self.schema else []
        steps += [_ENTRY] if "additionalProperties" in self.schema else []
        for step in steps:
            if self.steps or step not in ("apiVersion", "kind"):
                yield (spot := self.down(step))
                yield from spot.all_below()


def read_crds(folder: Path) -> list[Json]:
    crds = [
        yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in sorted(folder.glob("*.yaml"))
    ]
    if folder.name.startswith(("0.30.", "0.31.")):  # their v1beta1 drafts were never installed
        return [crd for crd in crds if crd["spec"]["versions"][0]["name"] != "v1beta1"]
    return [crd for crd in crds if crd["spec"]["group"].startswith("karpenter.")]


def apis_of(crds: Sequence[Json]) -> list[Api]:
    return [
        Api(
            f"{spec['group']}/{one['name']}",
            spec["names"]["kind"],
            one["schema"]["openAPIV3Schema"],
        )
        for spec in (crd["spec"] for crd in crds)
        for one in spec["versions"]
    ]


def manifests(apis: Sequence[Api], count: int, seed: str) -> list[Json]:
    """Return that many different manifests. None is a patch, which is spared on purpose."""
    random = Random(seed)
    makers = [_Maker(api, random) for api in apis]
    weights = [len(maker.spots) for maker in makers]
    made: dict[str, Json] = {}
    while len(made) < count:
        manifest = random.choices(makers, weights)[0].manifest()
        if not _looks_like_a_patch(manifest):
            made[repr(manifest)] = manifest
    return list(made.values())


class _Maker:
    def __init__(self, api: Api, random: Random) -> None:
        self._api = api
        self._random = random
        properties = api.schema["properties"] | {"metadata": vocabulary.METADATA}
        self._root = _Spot((), api.schema | {"properties": properties})
        self.spots = list(self._root.all_below())
        self._weights = [_interest(spot) for spot in self.spots]

    def manifest(self) -> Json:
        api = self._api
        manifest = {"apiVersion": api.api_version, "kind": api.kind, "metadata": {"name": "a"}}
        manifest["spec"] = _valid_spec(api)
        changes = self._random.choice((1, 1, 1, 2, 3))
        for spot in self._random.choices(self.spots, self._weights, k=changes):
            manifest = self._changed(manifest, self._root, spot.steps)
        return manifest

    def _changed(self, value: Any, spot: _Spot, steps: tuple[str, ...]) -> Any:
        random = self._random
        if not steps:
            return (
                self._slip(value, spot)
                if random.random() < 2 * _CHANCE_OF_SLIP
                else self._new(spot)
            )
        step, below = steps[0], spot.down(steps[0])
        if step == _ITEM:
            items = value if isinstance(value, list) else []
            old = items.pop() if items and random.random() < 0.6 else None
            return [*items, self._changed(old, below, steps[1:])]
        entries = value if isinstance(value, dict) else self._new(spot, extras=0)
        key = self._key(spot) if step == _ENTRY else step
        if len(steps) == 1 and key in entries and random.random() < _CHANCE_OF_SLIP:
            return {name: kept for name, kept in entries.items() if name != key}
        return entries | {key: self._changed(entries.get(key), below, steps[1:])}

    def _new(self, spot: _Spot, extras: float = 0.35) -> Any:
        """Return a value of the right type, which is likely but not sure to be valid."""
        schema, random = spot.schema, self._random
        kind = schema.get("type") or random.choice(("string", "integer"))
        size = random.choice((0, 1, 1, 1, 2, 2, 3))
        if "additionalProperties" in schema:
            return {self._key(spot): self._new(spot.down(_ENTRY)) for _ in range(size)}
        if kind == "object":
            required = schema.get("required", ())
            fields = [
                f for f in schema.get("properties", ()) if f in required or random.random() < extras
            ]
            return {field: self._new(spot.down(field), extras) for field in fields}
        if kind == "array":
            return [self._new(spot.down(_ITEM)) for _ in range(size)]
        if kind == "integer":
            low, high = schema.get("minimum", -1), schema.get("maximum", 2**63)
            return random.choice([n for n in (low, *vocabulary.INTEGERS) if low <= n <= high])
        return random.random() < 0.6 if kind == "boolean" else self._text(spot)

    def _text(self, spot: _Spot) -> str:
        schema, random = spot.schema, self._random
        field = next(step for step in reversed(spot.steps) if step not in (_ITEM, _ENTRY))
        if "enum" in schema:
            return str(random.choice(schema["enum"]))
        if spot.words and field == "key" and random.random() < 0.6:
            return random.choice(spot.words)
        if field in vocabulary.BY_FIELD:
            return random.choice(vocabulary.BY_FIELD[field])
        if schema.get("format") == "date-time":
            return random.choice(vocabulary.TIMES)
        if "pattern" in schema:
            return random.choice(_loosely_matching(schema["pattern"]))
        return random.choice(vocabulary.NAMES) if random.random() < 0.5 else "web"

    def _key(self, spot: _Spot) -> str:
        words = spot.words if spot.words and self._random.random() < 0.7 else vocabulary.KEYS
        return self._random.choice(words)

    def _slip(self, value: Any, spot: _Spot) -> Any:
        """Return a value that is at a limit or beyond, or of another type."""
        schema, random = spot.schema, self._random
        slips: list[Any] = [deepcopy(random.choice(vocabulary.STRAYS))]
        over = random.choice((0, 1))
        if "properties" in schema:
            stray = random.choice(self.spots).steps[-1].strip("[]{}") or "Name"
            slips.append((value if isinstance(value, dict) else {}) | {stray: slips[0]})
        if "enum" in schema or "pattern" in schema:
            slips += random.sample(vocabulary.CHOICES if "enum" in schema else vocabulary.TEXTS, 2)
        if "minimum" in schema:
            slips += [schema["minimum"] - over, schema.get("maximum", 2**31) + over]
        if "maxLength" in schema:
            slips.append("al2@".ljust(schema["maxLength"] + over, "é"))
            slips.append("a" * (schema["maxLength"] + over))
        if "maxItems" in schema:
            item = value[0] if isinstance(value, list) and value else self._new(spot.down(_ITEM))
            slips.append([deepcopy(item) for _ in range(schema["maxItems"] + over)])
        if "maxProperties" in schema:
            slips.append({f"k{number}": "a" for number in range(schema["maxProperties"] + over)})
        return random.choice(slips)


@cache
def _loosely_matching(pattern: str) -> list[str]:
    """Python's dialect takes more than RE2 does, which makes for good near misses."""
    return [text for text in vocabulary.TEXTS if re.search(pattern, text)]


def _interest(spot: _Spot) -> float:
    if spot.steps[0] == "status":
        return 0.1
    return 1 + min(len(spot.schema.get("x-kubernetes-validations", ())), 3) * (len(spot.steps) > 1)


def _valid_spec(api: Api) -> Json:
    reference = {"kind": "EC2NodeClass", "name": "a"}
    if is_v1 := api.api_version.endswith("/v1"):
        reference["group"] = "karpenter.k8s.aws"
    requirements = [{"key": "tier", "operator": "In", "values": ["a"]}]
    node = {"nodeClassRef": reference, "requirements": requirements}
    image = {"amiSelectorTerms": [{"alias": "al2@latest"}]} if is_v1 else {"amiFamily": "AL2"}
    network = {
        "subnetSelectorTerms": [{"id": "subnet-1"}],
        "securityGroupSelectorTerms": [{"id": "sg-1"}],
    }
    specs: dict[str, Json] = {
        "NodePool": {"template": {"spec": node}},
        "NodeClaim": node,
        "NodeOverlay": {"requirements": requirements},
        "EC2NodeClass": {"role": "a", **image, **network},
        "Provisioner": {"providerRef": reference},
        "AWSNodeTemplate": {"subnetSelector": {"a": "b"}},
    }
    return specs.get(api.kind, {})


def _looks_like_a_patch(manifest: Json) -> bool:
    hallmarks = {
        "NodePool": ("template.spec.nodeClassRef", "template.spec.requirements"),
        "EC2NodeClass": ("subnetSelectorTerms", "securityGroupSelectorTerms"),
        "Provisioner": ("providerRef", "provider", "requirements"),
        "AWSNodeTemplate": ("subnetSelector", "securityGroupSelector"),
    }.get(manifest["kind"])
    return hallmarks is not None and all(
        _at(manifest, f"spec.{path}") is None for path in hallmarks
    )


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value
