"""The bundled descriptions, and the two validators that read them."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

import nodevet_schemas
from nodevet.core.go_patterns import has_match
from nodevet.core.trees import located
from nodevet.core.values import Unknown
from nodevet.read.yaml import read_yaml
from nodevet.resolve.validation.bundled import bundled_schemas
from nodevet.resolve.validation.checks import CHECKS
from nodevet.resolve.validation.releases import served_apis
from nodevet.resolve.validation.result import SchemaResult
from nodevet.resolve.validation.violation import Move, Rename, Replace
from nodevet.resolve.validation.walk import Walk
from tests.support.manifests import node_class, node_pool
from tests.support.texts import text_of
from tools.apiserver.generator import Api, manifests

FILES = {
    file.name: file.read_text()
    for file in Path(nodevet_schemas.__file__).parent.glob("karpenter/*.json")
}
APIS = [(api_version, kind) for api_version, kinds in served_apis().items() for kind in kinds]
NOWHERE = text_of("", "a.yaml")


def parsed(manifest):
    return read_yaml(text_of(manifest, "a.yaml")).first


def violations(manifest):
    root = parsed(manifest)
    schema = next(bundled_schemas(root.get("apiVersion").string, root.get("kind").string))
    return SchemaResult(root, schema, patch=False).violations


def test_every_bound_of_a_range_is_listed_as_a_change():
    bounds = {bound for text in FILES.values() for bound in re.findall(r"(?:>=|<)([\d.]+)", text)}
    changes = json.loads(FILES["releases.json"])["changes"]
    assert bounds == set(changes[1:])


def test_every_check_is_used_and_defined():
    used = {name for text in FILES.values() for name in re.findall(r'"check": "(.+?)"', text)}
    assert used == set(CHECKS) - {"cel"}


@pytest.mark.parametrize(
    ("name", "manifest"), [("nodepool-v1", node_pool), ("ec2nodeclass-v1", node_class)]
)
def test_an_editor_can_use_the_files_as_they_are(name, manifest):
    schemas = {file: json.loads(text) for file, text in FILES.items() if '"$schema"' in text}
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
    resources = [(file, Resource.from_contents(schema)) for file, schema in schemas.items()]
    registry = Registry().with_resources(resources)
    validator = Draft202012Validator(schemas[f"{name}.json"], registry=registry)
    assert validator.is_valid(parsed(manifest()).plain())
    assert not validator.is_valid(parsed(manifest(spec="colour: red")).plain())


def as_a_crd_has_it(tree):
    kept = {key: value for key, value in tree.items() if value is not False and key != "type"}
    if "properties" in tree:
        fields = {k: v for k, v in tree["properties"].items() if k != "status"}
        kept["properties"] = {name: as_a_crd_has_it(field) for name, field in fields.items()}
    kept |= {k: as_a_crd_has_it(kept[k]) for k in ("items", "additionalProperties") if k in kept}
    return kept | ({"type": tree["type"]} if isinstance(tree.get("type"), str) else {})


@pytest.mark.parametrize(("api_version", "kind"), APIS)
def test_the_quick_validator_and_the_thorough_one_agree(api_version, kind):
    schema = next(bundled_schemas(api_version, kind))
    verdicts = set()
    for manifest in manifests([Api(api_version, kind, as_a_crd_has_it(schema.tree))], 200, "0"):
        data = Walk(located(manifest, NOWHERE), schema.tree, patch=False).data
        is_valid = not list(schema.errors(data))
        assert (schema.count_errors(data) == 0) == is_valid, manifest
        verdicts.add(is_valid)
    assert verdicts == {True, False}


def with_one_unknown(node):
    """Yield each copy of a tree in which one value is a placeholder, or is out of sight."""
    for name, value in node.pairs():
        yield node.with_entries({k: v for k, v in node.entries.items() if k != name}, open=True)
        for hidden in (Unknown(NOWHERE), *with_one_unknown(value)):
            yield node.with_entries(node.entries | {name: hidden})
    for at, item in enumerate(node.items):
        before, after = node.items[:at], node.items[at + 1 :]
        yield node.with_items(before + after, open=True)
        for hidden in (Unknown(NOWHERE), *with_one_unknown(item)):
            yield node.with_items([*before, hidden, *after])


@pytest.mark.parametrize(("api_version", "kind"), APIS)
def test_hiding_a_part_of_a_valid_object_never_causes_a_violation(api_version, kind):
    schema = next(bundled_schemas(api_version, kind))
    samples = manifests([Api(api_version, kind, as_a_crd_has_it(schema.tree))], 100, "1")
    roots = (located(manifest, NOWHERE) for manifest in samples if len(str(manifest)) < 1000)
    valid = [root for root in roots if not SchemaResult(root, schema, patch=False).violations]
    assert valid
    for root in valid:
        for hidden in with_one_unknown(root):
            assert not SchemaResult(hidden, schema, patch=False).violations, root.plain()


@pytest.mark.parametrize("pattern", [r"^\d.\s$", r"[\d.]\S$", r"^[^\w/]|\.\D", r"a\\d|\W\z"])
@given(text=st.text("a1./\\d \n\r\t\xa0\u0663é", max_size=4))
def test_patterns_are_read_as_re2_reads_them(pattern, text):
    in_python = pattern.replace("$", r"\Z").replace(r"\z", r"\Z")
    assert has_match(pattern, text) == bool(re.search(in_python, text, re.ASCII))


@pytest.mark.parametrize(
    ("manifest", "suggestions"),
    [
        (node_pool(spec="wieght: 1"), (Rename("weight"),)),
        (node_pool(spec="wieght: 1\nweight: 2"), ()),
        (node_pool(template="weight: 1"), (Move(("spec", "weight")),)),
        (node_pool(template="kubelet: {}"), (Move(("spec", "kubelet"), to_class=True),)),
        (node_pool(template="expireAfter: 1d12h"), (Replace("36h"),)),
        (node_pool(template="expireAfter: 1M"), ()),
        (
            node_pool(spec="ttlSecondsUntilExpired: 5400"),
            (Move(("spec", "template", "spec", "expireAfter")), Replace("1h30m")),
        ),
        (node_pool(spec="ttlSecondsUntilExpired: ${TTL}"), ()),
        (
            node_pool().replace("group: karpenter.k8s.aws", "apiVersion: karpenter.k8s.aws/v1"),
            (Rename("group"), Replace("karpenter.k8s.aws")),
        ),
        (node_class(family="Windows2016"), ()),
        (node_class(spec="tags: {account: 012345678901}"), (Replace("012345678901"),)),
        (node_class(spec="kubelet: {kubeReserved: {memroy: 1Gi}}"), (Rename("memory"),)),
    ],
)
def test_a_violation_carries_its_edits_when_they_are_clear(manifest, suggestions):
    assert violations(manifest)[0].suggestions == suggestions
