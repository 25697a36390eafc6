"""Turns our description of an API, with its ranges of releases, into one release's schema."""

from collections.abc import Iterator
from functools import cache

from nodevet.core.facts import bundled_json
from nodevet.resolve.validation.releases import Release, releases_serving, within
from nodevet.resolve.validation.schema import Schema, Tree

_distinct: list[Schema] = []


@cache
def bundled_schema(api_version: str, kind: str, release: Release) -> Schema:
    """Releases with the same rules share one schema."""
    name = f"karpenter/{kind.lower()}-{api_version.rpartition('/')[2]}.json"
    tree = _resolved(bundled_json(name), release)
    if not (same := [schema for schema in _distinct if schema.tree == tree]):
        _distinct.append(Schema(api_version, kind, tree))
    return same[0] if same else _distinct[-1]


def bundled_schemas(api_version: str, kind: str, numbers: tuple[int, ...] = ()) -> Iterator[Schema]:
    """Yield the different schemas of the releases that `numbers` may mean, newest first."""
    seen = set()
    for release in releases_serving(api_version, kind, numbers):
        if (schema := bundled_schema(api_version, kind, release)) not in seen:
            seen.add(schema)
            yield schema


@cache
def metadata_tree() -> Tree:
    """Kubernetes' own rules for `metadata`, which no CRD states."""
    return _resolved({"$ref": "common.json#/$defs/metadata"}, ())


def form_of(pattern: str | None) -> Tree:
    """Look up one of Karpenter's patterns. Its `title` says in words what it takes."""
    forms = bundled_json("karpenter/forms.json")["$defs"].values()
    return next((form for form in forms if form["pattern"] == pattern), {})


def _resolved(described: Tree, release: Release) -> Tree:
    tree = _flattened(described, release)
    if "properties" in tree:
        tree["properties"] = {
            name: _resolved(field, release)
            for name, field in tree["properties"].items()
            if within(release, field.get("x-releases"))
        }
    for keyword in ("items", "additionalProperties"):
        if isinstance(tree.get(keyword), dict):
            tree[keyword] = _resolved(tree[keyword], release)
    if "allOf" in tree:
        tree["allOf"] = [_resolved(part, release) for part in tree["allOf"]]
    return tree


def _flattened(described: Tree, release: Release) -> Tree:
    """Apply the variants of this release, then merge in what `$ref` names."""
    tree = dict(described)
    for variant in tree.pop("x-variants", ()):
        if within(release, variant["releases"]):
            tree.update(variant)
    checks = [
        _with_names(check, release)
        for check in tree.pop("x-checks", ())
        if within(release, check.get("releases"))
    ]
    if "$ref" in tree:
        file, _, name = tree.pop("$ref").partition("#/$defs/")
        shared = _flattened(bundled_json(f"karpenter/{file}")["$defs"][name], release)
        checks = shared.get("x-checks", []) + checks
        tree = shared | tree
    tree |= {"x-checks": checks or None, "releases": None}
    return {keyword: value for keyword, value in tree.items() if value is not None}


def _with_names(check: Tree, release: Release) -> Tree:
    """Fill in the AWS labels, of which each kind and release allows its own set."""
    if "awsLabelsOf" not in check:
        return check
    table, kind = bundled_json("karpenter/aws-labels.json"), check["awsLabelsOf"]
    added = table["added"].items()
    later = [name for name, kinds in added if kind in kinds and within(release, kinds[kind])]
    return check | {"allowed": table["every release"] + later}
