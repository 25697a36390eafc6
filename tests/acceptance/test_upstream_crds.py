"""Holds the bundled schemas against upstream's CRDs, so that a new release shows what to add.

Set KARPENTER_CRDS to a folder that has one folder of CRDs for each release, named after it.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from nodevet.core.diagnostics import Diagnostics
from nodevet.core.trees import located
from nodevet.resolve.validation.bundled import bundled_schemas
from nodevet.resolve.validation.crds import schema_of
from nodevet.resolve.validation.releases import (
    newest_minor,
    release_of,
    releases_serving,
    served_apis,
)
from nodevet.resolve.validation.result import SchemaResult
from nodevet.resolve.validation.schema import BOUNDS, FLAGS, NUMBERS
from nodevet.resolve.validation.walk import KEEPS_UNKNOWN
from tests.support.extras import needs_cel
from tests.support.shared import SHARED, needs_shared
from tests.support.texts import text_of
from tools.apiserver.generator import apis_of, manifests, read_crds

CRDS = Path(os.environ.get("KARPENTER_CRDS", SHARED / "upstream" / "crds"))
RELEASES = sorted(CRDS.glob("[0-9]*"))
WRITTEN_RULES = Path(__file__).with_name("cel-rules-written.txt").read_text().split()
NOWHERE = text_of("", "a.yaml")
CONSTRAINTS = {
    "type",
    "enum",
    "pattern",
    "format",
    "nullable",
    "x-dropped",
    "not",
    "anyOf",
    "oneOf",
}
CONSTRAINTS |= {*BOUNDS, *NUMBERS, *FLAGS, KEEPS_UNKNOWN}

each_release = pytest.mark.parametrize("folder", RELEASES, ids=[one.name for one in RELEASES])


def pairs_of_schemas(folder):
    """Yield ours and the CRD's, for each API of a release."""
    for crd in read_crds(folder):
        spec = crd["spec"]
        for version in spec["versions"]:
            api = f"{spec['group']}/{version['name']}", spec["names"]["kind"]
            (ours,) = bundled_schemas(*api, release_of(folder.name))
            yield ours, schema_of(located(version, NOWHERE), *api, Diagnostics())


def facts(tree, path=""):
    fields = tree.get("properties", {})
    yield path, "exists", ""
    for name in tree.get("required", ()):
        if "default" not in fields[name]:
            yield path, "required", name
    if tree.get("type") == "array" and path.endswith(".values"):  # text keywords check nothing here
        tree = {"type": "array", "items": tree["items"]}
    if "allOf" in tree:
        yield from ((path, "pattern", json.dumps(part["pattern"])) for part in tree["allOf"])
    for keyword, value in tree.items():
        if keyword in ("items", "additionalProperties") and isinstance(value, dict):
            yield from facts(value, f"{path}[]")
        elif keyword == "default" and not isinstance(value, dict):
            yield path, keyword, json.dumps(value)
        elif keyword in CONSTRAINTS:
            yield path, keyword, json.dumps(sorted(value) if keyword == "enum" else value)
    for name, field in fields.items():
        yield from facts(field, f"{path}.{name}")


def rules_in(value):
    if isinstance(value, dict):
        yield from (one["rule"] for one in value.get("x-kubernetes-validations", ()))
        for inner in value.values():
            yield from rules_in(inner)


def digest(rule):
    return hashlib.sha256("".join(rule.split()).encode()).hexdigest()[:8]


@each_release
def test_the_same_apis_are_served(folder):
    release = release_of(folder.name)
    apis = ((api, kind) for api, kinds in served_apis().items() for kind in kinds)
    ours = {api for api in apis if releases_serving(*api, release)}
    theirs = {(api.api_version, api.kind) for api in apis_of(read_crds(folder))}
    assert {api for api in ours ^ theirs if api[1] != "Machine"} == set()  # no user writes one
    assert release[:2] <= newest_minor()


@each_release
def test_fields_types_bounds_and_defaults_are_the_same(folder):
    for ours, theirs in pairs_of_schemas(folder):
        assert set(facts(ours.tree)) == set(facts(theirs.tree)), (ours.kind, ours.api_version)


@each_release
def test_every_cel_rule_has_been_written_as_a_check(folder):
    rules = {rule for api in apis_of(read_crds(folder)) for rule in rules_in(api.schema)}
    on_create = {digest(rule): rule for rule in rules if "oldSelf" not in rule}
    assert {key: rule for key, rule in on_create.items() if key not in WRITTEN_RULES} == {}


@each_release
@needs_cel
def test_our_checks_and_the_cel_rules_give_the_same_verdicts(folder):
    pairs = {(pair[0].api_version, pair[0].kind): pair for pair in pairs_of_schemas(folder)}
    for manifest in manifests(apis_of(read_crds(folder)), 200, folder.name):
        root = located(manifest, NOWHERE)
        schemas = pairs[manifest["apiVersion"], manifest["kind"]]
        ours, theirs = (SchemaResult(root, schema, patch=False).faults > 0 for schema in schemas)
        assert ours == theirs, manifest


@needs_shared
def test_recorded_verdicts_of_the_api_server_are_matched():
    command = [sys.executable, SHARED / "tools" / "run-verdicts", "--command"]
    command += [f"'{sys.executable}' -m nodevet", *sorted(SHARED.glob("verdicts/*.jsonl"))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
