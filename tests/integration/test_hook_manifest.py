"""The definitions of the hooks, and how pre-commit installs them."""

import re

import pytest
import yaml

from nodevet.core.facts import bundled_text
from nodevet.discover import names
from tests.support.hooks import CONFIGURATION, HOOKS, Clone
from tests.support.integration import MENDED_CLASS, UPGRADING_CLASS, committed_source
from tests.support.repositories import commit, git
from tests.support.samples import UPGRADE, mortal_pool


@pytest.mark.slow
def test_the_hooks_install_from_a_repository(tmp_path, tmp_path_factory):
    pytest.importorskip("pre_commit")
    source = committed_source(tmp_path_factory.mktemp("source"))
    revision = git(source, "rev-parse", "HEAD").strip()
    repository = {"repo": str(source), "rev": revision, "hooks": [{"id": one} for one in HOOKS]}
    files = {CONFIGURATION: yaml.safe_dump({"repos": [repository]}), "pool.yaml": mortal_pool()}
    commit(tmp_path, files)
    clone = Clone(tmp_path, "pre-commit", tmp_path_factory.mktemp("home"))
    del clone.environment["PYTHONPATH"]
    clone.stage({"class.yaml": UPGRADING_CLASS})
    assert clone.run("run") == [("class.yaml", UPGRADE)] * len(HOOKS)
    clone.stage({"class.yaml": MENDED_CLASS})
    assert (clone.run("run"), clone.log.count("Passed")) == ([], len(HOOKS))


@pytest.mark.parametrize("hook", HOOKS)
def test_a_hook_runs_only_at_the_stages_that_are_given_the_projects_files(hook):
    assert HOOKS[hook]["stages"] == ["pre-commit", "pre-merge-commit", "pre-push", "manual"]


@pytest.mark.parametrize("hook", ["nodevet", "nodevet-fix"])
def test_every_kind_of_input_is_passed_to_the_hook(hook):
    pattern = re.compile(HOOKS[hook]["files"])
    suffixes = names._DATA_SUFFIXES | names._OTHER_SUFFIXES | names._TEMPLATE_SUFFIXES
    inputs = [f"a.d/b.{suffix}".removesuffix(".") for suffix in suffixes]
    inputs += [".nodevet.yaml", "a/.helmignore", "A.YAML"]
    assert [path for path in inputs if not pattern.search(path)] == []
    assert not any(map(pattern.search, ["README.md", "a.yaml/main.go", "logo.png"]))


def test_the_local_hooks_are_those_of_the_manifest():
    local = {one["id"]: one for one in yaml.safe_load(bundled_text("local-hooks.yaml"))}
    assert list(local) == list(HOOKS)
    for name, hook in HOOKS.items():
        assert local[name].pop("entry").endswith(f"' {hook['entry']}\n")
        # prek warns of a minimum version anywhere but in a manifest.
        own = ("entry", "description", "additional_dependencies", "minimum_pre_commit_version")
        assert local[name] == {key: hook[key] for key in hook if key not in own} | {
            "language": "system"
        }
