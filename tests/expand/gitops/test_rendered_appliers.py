"""Flux and Argo CD objects that a chart, Terraform or a `templatePatch` shapes."""

import pytest

from tests.support.gitops import application, flux, pool_chart, ttl_patch
from tests.support.manifests import node_pool
from tests.support.terraform import manifest

PATCHING = {
    "Flux": lambda ttl: flux("./nodes", ttl_patch(ttl)),
    "Argo CD": lambda ttl: application(f"path: nodes, kustomize: {{{ttl_patch(ttl)}}}"),
}
MAKERS = {
    "chart": lambda text: {
        "apps/Chart.yaml": "name: apps\nversion: 1.0.0\n",
        "apps/templates/nodes.yaml": text,
    },
    "Terraform": lambda text: {"apps/main.tf": manifest(text)},
}


def overlay(ttl):
    return {
        "nodes/pool.yaml": node_pool(template=f"expireAfter: {ttl}"),
        "nodes/kustomization.yaml": "resources: [pool.yaml]",
    }


@pytest.mark.parametrize("tool", PATCHING)
@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize(("base", "patched", "wrong"), [("24h", "30d", 1), ("30d", "24h", 0)])
def test_a_folder_is_judged_as_it_is_patched(lint, tool, maker, base, patched, wrong):
    report = lint(overlay(base) | MAKERS[maker](PATCHING[tool](patched)))
    assert [one["path"][:5] for one in report.of("schema-violation")] == ["apps/"] * wrong
    assert report.summary["objects"] == 1


def test_a_chart_fills_in_the_variables_of_a_plain_folder(lint):
    chart = MAKERS["chart"](flux("./nodes", "postBuild: {substitute: {ttl: 30d}}"))
    report = lint(chart | {"nodes/pool.yaml": node_pool(template="expireAfter: ${ttl}")})
    assert report.underlined("schema-violation") == ["30d"]
    assert report.summary["objects"] == 1


@pytest.mark.parametrize(("field", "errors"), [("weight", 0), ("wieght", 1)])
def test_a_variable_in_a_key_is_filled_in(lint, field, errors):
    applier = flux("./nodes", f"postBuild: {{substitute: {{field: {field}}}}}")
    report = lint({"flux.yaml": applier, "nodes/pool.yaml": node_pool(spec="${field}: 3")})
    assert report.severities("unknown-field") == ["error"] * errors


def test_a_folder_is_still_judged_as_another_object_applies_it_unchanged(lint):
    both = flux("./nodes", ttl_patch("24h")) + flux("./nodes", name="plain")
    report = lint(overlay("30d") | MAKERS["chart"](both))
    assert report.places("schema-violation") == [("nodes/pool.yaml", "30d")]


def patched_set(*lines):
    return pool_chart("pools") | {
        "set.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n"
        "metadata: {name: fleet}\nspec:\n  generators: [{list: {elements: [{ttl: 30d}]}}]\n"
        "  template: {metadata: {name: node-pools}, spec: {source: {path: pools}}}\n"
        "  templatePatch: |\n" + "".join(f"    {line}\n" for line in lines)
    }


PATCH = "spec: {source: {helm: {valuesObject: {ttl: '{{ .ttl }}'}}}}"


def test_a_template_patch_is_merged(lint):
    report = lint(patched_set(PATCH))
    assert (report.graded("schema-violation"), report.skipped) == ([("error", "30d")], [])


def test_a_template_patch_with_a_condition_is_listed(lint):
    report = lint(patched_set("{{ if .short }}", PATCH, "{{ end }}"))
    assert report.status == 0
    assert ["templatePatch" in one["reason"] for one in report.skipped] == [True]
