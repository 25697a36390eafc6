"""The hooks, as pre-commit installs and runs them."""

import re
import subprocess
import sys

import pytest
import yaml

from nodevet.core.facts import bundled_text
from nodevet.discover import names
from tests.support.integration import (
    MENDED_CLASS,
    UPGRADING_CLASS,
    committed_source,
    outside_environment,
)
from tests.support.repositories import commit, git
from tests.support.running import write_files
from tests.support.samples import UPGRADE, mortal_pool
from tests.support.shared import REPOSITORY

HOOKS = {
    one["id"]: one for one in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return committed_source(tmp_path_factory.mktemp("source"))


@pytest.fixture
def pre_commit(project, tmp_path_factory):
    pytest.importorskip("pre_commit")
    environment = outside_environment(PRE_COMMIT_HOME=tmp_path_factory.mktemp("home"))

    def stage_and_run(files, *arguments):
        write_files(project, files)
        git(project, "add", "--all")
        command = [sys.executable, "-m", "pre_commit", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    commit(project, {"pool.yaml": mortal_pool()})
    return stage_and_run


@pytest.mark.slow
def test_an_upgrade_at_boot_blocks_the_commit_until_it_is_mended(source, pre_commit):
    status, log = pre_commit({"class.yaml": UPGRADING_CLASS}, "try-repo", source, "nodevet")
    assert (status, UPGRADE in log) == (1, True), log
    status, log = pre_commit({"class.yaml": MENDED_CLASS}, "try-repo", source, "nodevet")
    assert (status, "Passed" in log) == (0, True), log


@pytest.mark.slow
def test_the_other_hooks(source, pre_commit, project):
    revision = git(source, "rev-parse", "HEAD").strip()
    repository = {"repo": str(source), "rev": revision, "hooks": [{"id": one} for one in HOOKS]}
    files = {".pre-commit-config.yaml": yaml.safe_dump({"repos": [repository]})}
    commit(project, files | {"class.yaml": UPGRADING_CLASS, "unused.yaml": ""})
    (project / "unused.yaml").unlink()
    status, log = pre_commit({}, "run")
    assert (status, re.findall(r"(Skipped|Failed)$", log, re.MULTILINE)) == (
        1,
        ["Skipped", "Skipped", "Failed"],
    ), log
    status, log = pre_commit({"class.yaml": MENDED_CLASS}, "run")
    assert (status, log.count("Passed")) == (0, len(HOOKS)), log


@pytest.mark.parametrize("hook", ["nodevet", "nodevet-fix"])
def test_every_kind_of_input_starts_the_hook(hook):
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
        own = ("entry", "description", "additional_dependencies")
        assert local[name] == {key: hook[key] for key in hook if key not in own} | {
            "language": "system"
        }
