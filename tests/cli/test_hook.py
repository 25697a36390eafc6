"""`check --hook`, called as a hook runner calls it."""

import pytest

from tests.support.diffing import change
from tests.support.extras import needs_cel
from tests.support.manifests import node_class
from tests.support.policies import settings
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool

OLD = {"old/pool.yaml": immortal_pool("old")}
ROOT = {
    "main.tf": """
        variable "tier" { default = "short" }
        locals { lifetimes = { short = "24h", long = "Never" } }
        resource "kubectl_manifest" "pool" {
          yaml_body = templatefile("pool.tpl", { ttl = local.lifetimes[var.tier] })
        }
    """,
    "pool.tpl": mortal_pool().replace("720h", "${ttl}"),
    "terraform.tfvars": 'tier = "short"',
}


def failing(report):
    return [(one["rule"], one["path"]) for one in report.findings if one["severity"] != "note"]


def hook(project, before, after, *files):
    change(project, before, after)
    git(project, "add", "--all")
    return failing(check(project, "--hook", *files))


def test_a_commit_of_other_files_passes_whatever_the_tree_has(project):
    assert hook(project, OLD, {"README.md": "Words", "app.yaml": "a: 1"}, "app.yaml") == []
    assert failing(check(project, "--hook")) == []


def test_an_old_finding_of_a_staged_file_is_reported(project):
    after = {"old/pool.yaml": f"# Words\n{immortal_pool('old')}"}
    assert hook(project, OLD, after, "old/pool.yaml") == [(TTL, "old/pool.yaml")]


def test_a_deletion_is_blamed_for_what_it_causes(project):
    before = OLD | {"a/pool.yaml": mortal_pool(ref="a"), "a/class.yaml": node_class("a")}
    assert hook(project, before, {"a/class.yaml": None}) == [
        ("dangling-nodeclass-ref", "a/pool.yaml")
    ]


def test_the_settings_are_blamed_for_what_they_cause(project):
    before = OLD | {"a.yaml": node_class(ami="alias: al2@v20251103")}
    after = {".nodevet.yaml": "kubernetes-version: 1.33"}
    before |= {".nodevet.yaml": "kubernetes-version: 1.32"}
    assert ("al2-end-of-life", "a.yaml") in hook(project, before, after, ".nodevet.yaml")


@pytest.mark.parametrize("name", [".nodevet.yaml", "a/.nodevet.yml"])
def test_first_settings_are_blamed_for_what_they_cause(project, name):
    before = OLD | {"a/class.yaml": node_class(ami="alias: al2@v20251103")}
    found = hook(project, before, {name: "kubernetes-version: 1.33"}, name)
    assert ("al2-end-of-life", "a/class.yaml") in found
    assert (TTL, "old/pool.yaml") not in found


@needs_cel
@pytest.mark.parametrize("flags", [[], ["--config=.nodevet.yaml"]])
@pytest.mark.parametrize(
    ("before", "is_caused"), [("true", True), ("1 == 2", False), ("does not compile", False)]
)
def test_a_policy_is_blamed_for_its_new_breaches(project, before, is_caused, flags):
    found = hook(project, OLD | settings(before), settings("false"), *flags)
    assert found == [("own", "old/pool.yaml")] * is_caused


def test_a_file_that_only_chooses_a_value_is_blamed(project, monkeypatch):
    expected = [(TTL, "main.tf")]
    after = {"terraform.tfvars": 'tier = "long"'}
    assert hook(project, OLD | ROOT, after, "terraform.tfvars") == expected
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert failing(check(project, "terraform.tfvars")) == expected


def test_a_file_that_the_runner_holds_back_is_not_reported(project):
    after = {"a.yaml": immortal_pool("a"), "b.yaml": immortal_pool("b")}
    assert hook(project, OLD, after, "a.yaml") == [(TTL, "a.yaml")]


def test_the_first_commit_is_checked(project):
    git(project, "init")
    write_files(project, OLD)
    git(project, "add", "--all")
    assert failing(check(project, "--hook", *OLD)) == [(TTL, "old/pool.yaml")]


def test_a_merge_is_not_blamed_for_what_the_other_side_had(project):
    commit(project, ROOT)
    git(project, "switch", "--create", "topic")
    commit(project, {"terraform.tfvars": 'tier = "long"'})
    git(project, "switch", "main")
    commit(project, {"README.md": "Words"})
    git(project, "merge", "--no-commit", "topic")
    assert failing(check(project, "--hook")) == []


def test_a_push_is_compared_with_what_the_remote_has(project, monkeypatch):
    commit(project, ROOT)
    commit(project, {"terraform.tfvars": 'tier = "long"'})
    assert failing(check(project, "--hook", "terraform.tfvars")) == []
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD^")
    assert failing(check(project, "--hook", "terraform.tfvars")) == [(TTL, "main.tf")]


@pytest.mark.parametrize("name", [".nodevet-baseline.json", "accepted.json"])
def test_a_baseline_hides_nothing_until_it_is_added(project, name):
    commit(project, OLD)
    flags = ["--baseline", name] * (name == "accepted.json")
    run("baseline", *flags)
    assert failing(check(project, "--hook", *flags, *OLD))
    assert f"git add {name}" in run("check", "--hook", *flags, *OLD).stderr
    git(project, "add", name)
    assert not failing(check(project, "--hook", *flags, *OLD))


def test_the_calendar_fails_only_what_the_commit_brings(project):
    name = "name: amazon-eks-node-al2023-x86_64-standard-1.31-v20260714"
    ended = node_class(ami=name, family="AL2023")
    commit(project, {"a/class.yaml": ended}, day="2026-12-20")
    write_files(project, {"a/class.yaml": f"# Words\n{ended}", "b/class.yaml": ended})
    git(project, "add", "--all")
    report = check(project, "--hook", "a/class.yaml", "b/class.yaml")
    assert report.one("end-of-life-version")["path"] == "b/class.yaml"


def test_without_a_runner_no_name_need_be_passed(project):
    assert hook(project, OLD, {"a.yaml": immortal_pool("a")}) == [(TTL, "a.yaml")]


def test_a_file_that_is_named_is_checked_before_it_is_added(project):
    commit(project, OLD)
    write_files(project, {"a.yaml": immortal_pool("a")})
    assert failing(check(project, "--hook", "a.yaml")) == [(TTL, "a.yaml")]


def test_a_hook_that_names_no_stages_does_not_check_the_commit_message(project, monkeypatch):
    commit(project, OLD)
    write_files(project, {".git/COMMIT_EDITMSG": "yum update -y\n/etc/eks/bootstrap.sh prod\n"})
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert check(project, ".git/COMMIT_EDITMSG").findings == []


def test_the_push_of_another_branch_is_not_blamed_for_this_one(project, monkeypatch):
    commit(project, ROOT)
    git(project, "switch", "--create", "other")
    commit(project, {"README.md": "Words"})
    git(project, "switch", "main")
    commit(project, {"terraform.tfvars": 'tier = "long"'})
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD^")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "other")
    assert failing(check(project, "--hook")) == []


def test_a_skip_in_a_file_that_the_runner_holds_back_does_not_fail(project):
    unread = "apiVersion: eks.services.k8s.aws/v1alpha1\nkind: Nodegroup\nspec: {name: b}\n"
    hook(project, OLD, {"a.yaml": mortal_pool("a"), "b.yaml": unread})
    assert check(project, "--hook", "--fail-on-skipped", "a.yaml", "b.yaml").status == 1
    assert check(project, "--hook", "--fail-on-skipped", "a.yaml").status == 0


def test_a_staged_file_that_no_runner_passes_takes_part_all_the_same(project):
    script = "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh prod\n"
    root = 'resource "aws_launch_template" "nodes" { user_data = filebase64("boot.node") }'
    before = OLD | {"main.tf": root, "boot.node": script}
    assert hook(project, before, {"boot.node": f"{script}echo\n"}) == [(UPGRADE, "boot.node")]
