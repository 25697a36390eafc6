"""A file whose name tells no format is read by its content."""

import json

import pytest
import yaml

from tests.support.manifests import node_pool
from tests.support.repositories import commit
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool

POOL = immortal_pool()
SCRIPT = "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh prod\n"
UPGRADE = "unpinned-package-upgrade"
MANIFESTS = {
    "plain": POOL,
    "after comments": f"# Web\n\n---\n{POOL}",
    "after another kind": f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: a}}\n---\n{POOL}",
    "in a condition": f"{{{{ if .on }}}}\n{POOL}{{{{ end }}}}\n",
    "JSON": json.dumps(yaml.safe_load(POOL), indent=1),
    "with a byte order mark": POOL.encode("utf-8-sig"),
    "UTF-16": POOL.encode("utf-16"),
}


@pytest.fixture(autouse=True)
def _whole_project(project):
    """Without settings or Git, a named file would be all that is seen."""
    write_files(project, {".nodevet.yaml": ""})


@pytest.mark.parametrize("content", MANIFESTS.values(), ids=MANIFESTS)
@pytest.mark.parametrize("name", ["nodepool", "pool.txt"])
def test_manifests_under_a_vague_name_are_found_named_or_not(lint, name, content):
    files = {name: content, "other.yaml": "a: 1"}
    whole, named = lint(files), lint(files, name)
    assert whole.one(TTL)["path"] == name
    assert (named.findings, named.skipped) == (whole.findings, [])


@pytest.mark.parametrize("name", ["pool.yaml.bak", "pool.manifest", "v1.2/pool.prod"])
def test_manifests_under_an_unusual_name_are_read_only_when_named(lint, name):
    assert lint({name: POOL}).findings == []
    report = lint({}, name)
    assert (report.places(TTL), report.skipped) == ([(name, "Never")], [])


def test_a_named_copy_is_no_duplicate_of_its_original(lint):
    report = lint({"pool.yaml": node_pool("a"), "pool.yaml.bak": node_pool("a")}, "pool.yaml.bak")
    assert (report.status, report.summary["objects"]) == (0, 1)


@pytest.mark.parametrize("name", ["boot", "boot.sh.orig", "node.init"])
def test_named_user_data_is_read_whatever_its_name(lint, name):
    report = lint({name: SCRIPT}, name)
    assert (report.one(UPGRADE)["path"], report.skipped) == (name, [])


def test_a_named_script_applies_its_manifests(lint):
    script = f"#!/bin/sh\nkubectl apply -f - <<E\n{POOL}E\n"
    assert lint({"deploy.old": script}, "deploy.old").underlined(TTL) == ["Never"]


def test_a_broken_manifest_without_an_extension_is_an_error(lint):
    assert lint({"nodepool": f"{POOL} a: [\n"}).one("yaml-syntax")["path"] == "nodepool"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pool.md", POOL),
        ("pool.md.orig", POOL),
        ("pool.cue", POOL),
        ("README", f"Apply this:\n\n{POOL}\nThen wait."),
        ("NOTES", f"# Pools\n\n```yaml\n{POOL}```\n"),
        ("Makefile", f"all:\n\techo $(POOL)\ndefine POOL\n{POOL}endef\n"),
        ("make.rb", f"puts <<E\n{POOL}E\n"),
        ("boot.rb", f"#!/usr/bin/env ruby\nputs <<E\n{SCRIPT}E\n"),
        ("logo.png", b"\x89PNG\0nodeadm"),
    ],
)
def test_prose_and_programs_are_not_read_and_say_so(lint, name, content):
    report = lint({name: content}, name)
    assert (report.status, report.findings) == (0, [])
    assert {one["path"] for one in report.skipped} == {name}


def test_the_names_that_a_hook_passes_make_no_noise(lint):
    files = {"LICENSE": "Free.", "CODEOWNERS": "* @a", "config": "apiVersion: v1\nkind: Config\n"}
    report = lint(files, *files)
    assert (report.findings, report.skipped) == ([], [])


def test_a_revision_reads_the_named_file_too(project):
    commit(project, {"pool.manifest": POOL})
    write_files(project, {"pool.manifest": f"{POOL}---\n{immortal_pool('new')}"})
    assert "`new`" in check(project, "pool.manifest", "--since=HEAD").one(TTL)["message"]


def test_a_fix_is_the_same_under_any_name(project):
    broken = POOL.replace("expireAfter", "expiresAfter")
    write_files(project, {"a/pool.yaml": broken, "b/pool": broken})
    run("check", "--fix", "--unsafe-fixes")
    assert (project / "b/pool").read_text() == (project / "a/pool.yaml").read_text() != broken
