"""What code scanning makes of a report: which alerts it closes, and which fail its check."""

import json

import pytest

from tests.support.manifests import node_class
from tests.support.repositories import commit, git
from tests.support.running import run, write_files
from tests.support.samples import TTL, immortal_pool

POOLS = {"a/web.yaml": immortal_pool("web"), "b/db.yaml": immortal_pool("db")}
METADATA = "unsafe-metadata-options"
TOKENLESS = node_class() + "  metadataOptions: {httpTokens: optional}\n"


def scan(*arguments):
    done = run("check", "--format=sarif", *arguments, stdin=immortal_pool("piped"))
    (only,) = json.loads(done.stdout)["runs"]
    return only


def category(arguments=""):
    return scan(*arguments.split()).get("automationDetails", {}).get("id")


@pytest.mark.parametrize("arguments", ["", ".", "a ./", "--kubernetes-version 1.33"])
def test_a_whole_report_leaves_the_category_to_the_upload(project, arguments):
    commit(project, POOLS)
    assert category(arguments) is None


def test_each_narrowing_has_a_category_of_its_own(project):
    commit(project, POOLS)
    narrowings = ["a", "b", "a b", "a/web.yaml", "-", "--since HEAD", "--since HEAD a"]
    narrowings += [f"--select {TTL}", f"--ignore {TTL}", "a --kubernetes-version 1.33"]
    narrowings += ["--hook", "--hook a/web.yaml"]
    categories = set(map(category, narrowings)) - {None}
    assert len(categories) == len(narrowings)
    assert all(one.endswith("/") for one in categories)  # what follows the last slash is no part


def test_a_narrowing_keeps_its_category(project, monkeypatch):
    commit(project, POOLS)
    first = [category("a b"), category("--since HEAD"), category("a")]
    commit(project, {"a/more.yaml": immortal_pool("more")})
    later = [category(f"./b/ {project}/a"), category("--since HEAD~")]
    monkeypatch.chdir("a")
    assert [*later, category()] == first


def test_a_given_category_stands_for_the_flags(project, monkeypatch):
    commit(project, POOLS)
    monkeypatch.setenv("NODEVET_SARIF_CATEGORY", "prod")
    assert category("a").startswith("prod/paths-")
    assert category("a") == category("a --kubernetes-version 1.33") != category("b")


def test_a_sparse_checkout_speaks_only_for_what_it_has(project, monkeypatch):
    commit(project, POOLS)
    git(project, "config", "uploadpack.allowFilter", "true")
    git(project, "clone", "--filter=blob:none", project.as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert category() is None
    categories = set()
    for folder, file in (("a", "a/web.yaml"), ("b", "b/db.yaml")):
        git(".", "sparse-checkout", "set", folder)
        places = (one["locations"][0]["physicalLocation"] for one in scan()["results"])
        assert {one["artifactLocation"]["uri"] for one in places} == {file}
        categories.add(category())
    assert len(categories - {None}) == 2


@pytest.mark.parametrize(
    ("settings", "levels", "score"),
    [
        ("{}", {"note"}, "3.0"),
        (f"rules: {{{METADATA}: warning}}", {"warning"}, "5.5"),
        (f"rules: {{{METADATA}: error}}", {"error"}, "8.0"),
        (f"overrides: [{{paths: [a], rules: {{{METADATA}: error}}}}]", {"error", "note"}, None),
    ],
)
def test_only_errors_are_rated_high(project, settings, levels, score):
    write_files(project, {"a/c.yaml": TOKENLESS, "b/c.yaml": TOKENLESS, ".nodevet.yaml": settings})
    found = scan("--select", METADATA)
    (rule,) = found["tool"]["driver"]["rules"]
    assert {result["level"] for result in found["results"]} == levels
    assert rule["properties"].get("security-severity") == score
