"""Files that Git stores in another form than the work tree has."""

import json
import os
from hashlib import sha256

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool, mortal_pool

CIPHER = b"\0GITCRYPT\0\x93\x01"
ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
DRIVERS = {
    "git-crypt": (r"printf '\0GITCRYPT\0'; base64", "tail -c +11 | base64 -d"),
    "base64": ("base64", "base64 -d"),
    "rot13": (ROT13, ROT13),
}
PINNED = "alias: al2023@v20260714"
FILES = {"pool.yaml": immortal_pool(), "class.yaml": node_class(ami=PINNED)}


def diff(*arguments):
    done = run("diff", "HEAD", "--format=json", "--fail-on-replace", *arguments)
    report = json.loads(done.stdout)
    return {one["name"]: one["effect"] for one in report["pools"]}, report["skipped"]


def assert_unchanged(project):
    assert check(project, "--since=HEAD").findings == []
    assert diff() == ({"web": "none"}, [])


def encrypt(project, clean, smudge, files=FILES, only="*.yaml"):
    """Commit through a filter, which leaves a trace from then on."""
    commit(project, {".gitattributes": f"{only} filter=vault\n"})
    git(project, "config", "filter.vault.clean", f"touch .git/ran; {clean}")
    git(project, "config", "filter.vault.smudge", f"touch .git/ran; {smudge}")
    git(project, "config", "filter.vault.required", "true")
    commit(project, files)
    (project / ".git/ran").unlink()


@pytest.fixture(params=DRIVERS.values(), ids=DRIVERS)
def unlocked(project, request):
    encrypt(project, *request.param)
    yield project
    assert not (project / ".git/ran").exists()


def test_an_unlocked_tree_is_unchanged(unlocked):
    assert check(unlocked).of(TTL)
    assert_unchanged(unlocked)
    assert not (unlocked / ".git/ran").exists()
    git(unlocked, "mv", "pool.yaml", "moved.yaml")
    (unlocked / ".git/ran").unlink(missing_ok=True)
    assert_unchanged(unlocked)


def test_an_edit_of_the_same_size_is_never_passed(unlocked):
    write_files(unlocked, {"class.yaml": FILES["class.yaml"].replace("role: node", "role: mode")})
    os.utime(unlocked / "class.yaml", (1, 1))
    effects, (skip,) = diff()
    assert (effects, skip["path"]) == ({"web": "unknown"}, "class.yaml")
    write_files(unlocked, {"pool.yaml": immortal_pool("new")})
    report = check(unlocked, "--since=HEAD")
    assert report.one(TTL)["path"] == "pool.yaml"
    assert "count as new" in report.skipped[-1]["reason"]
    assert diff()[0] == {"new": "unknown"}


def test_a_deleted_file_is_listed(unlocked):
    (unlocked / "pool.yaml").unlink()
    assert [one["path"] for one in diff()[1]] == ["pool.yaml"]


@pytest.mark.parametrize(
    ("path", "moved_to", "status"),
    [
        ("more.yaml", None, 2),
        ("karpenter/a.yaml", None, 2),
        ("more.yaml", "moved.yaml", 0),
        ("secret.yaml", None, 0),
        ("app/a.yaml", None, 0),
    ],
)
def test_a_deleted_file_that_may_have_held_a_pool_does_not_pass(project, path, moved_to, status):
    commit(project, FILES | {path: CIPHER})
    (project / path).unlink()
    write_files(project, {moved_to: CIPHER} if moved_to else {})
    assert run("diff", "HEAD", "--fail-on-replace").exit_code == status
    assert run("diff", "HEAD").exit_code == 0


def test_a_locked_tree_loses_nothing(unlocked):
    write_files(unlocked, {"a.yml": mortal_pool("a"), "b.yml": node_class("b", ami=PINNED)})
    run("baseline")
    accepted = (unlocked / ".nodevet-baseline.json").read_text()
    git(unlocked, "config", "--remove-section", "filter.vault")
    for name in FILES:
        (unlocked / name).unlink()
    git(unlocked, "checkout", ".")
    report = check(unlocked)
    assert (report.findings, [one["path"] for one in report.skipped]) == ([], sorted(FILES))
    run("baseline")
    assert (unlocked / ".nodevet-baseline.json").read_text() == accepted
    assert diff() == ({"a": "added"}, [])


def test_a_filter_that_leaves_a_file_legible_keeps_its_findings_old(project):
    encrypt(project, "sed s/default/NAME/", "sed s/NAME/default/")
    write_files(project, {"pool.yaml": f"# Words\n{immortal_pool()}"})
    assert check(project, "--since=HEAD").findings == []
    assert diff()[0] == {"web": "unknown"}


def test_a_filter_that_only_cleans_hides_nothing(project):
    encrypt(project, "sed /^#/d", "cat")
    git(project, "config", "--unset", "filter.vault.smudge")
    write_files(project, {"pool.yaml": mortal_pool()})
    assert diff() == ({"web": "replaces-all"}, [])


def test_settings_that_change_under_a_filter_hide_nothing(project):
    encrypt(project, *DRIVERS["git-crypt"], FILES | {".nodevet.yaml": "rules: {}"})
    write_files(project, {".nodevet.yaml": f"rules: {{{TTL}: error}}"})
    assert check(project, "--since=HEAD").severities(TTL) == ["error"]


def test_a_pool_that_moves_into_a_locked_file_is_not_removed(project):
    commit(project, FILES | {"more.yaml": CIPHER})
    write_files(project, {"more.yaml": CIPHER * 2, "pool.yaml": ""})
    assert diff()[0] == {"web": "unknown"}


def test_a_locked_secret_that_changes_excuses_no_removal(project):
    commit(project, FILES | {"secret.yaml": CIPHER})
    write_files(project, {"secret.yaml": CIPHER * 2, "pool.yaml": ""})
    assert diff()[0] == {"web": "removed"}


def test_a_class_that_changes_while_locked_may_replace_nodes(project):
    commit(project, FILES | {"class.yaml": CIPHER})
    write_files(project, {"class.yaml": CIPHER * 2})
    assert diff()[0] == {"web": "unknown"}


@pytest.mark.parametrize("exhaustive", ["", "1"])
def test_locked_files_are_listed_briefly(lint, monkeypatch, exhaustive):
    monkeypatch.setenv("NODEVET_EXHAUSTIVE", exhaustive)
    paths = ["app/secret.yaml", "tls.key", "a.png", "live/a.yaml", "live/eu/b.tf"]
    report = lint(FILES | dict.fromkeys(paths, CIPHER))
    assert [(one["path"], "encrypted" in one["reason"]) for one in report.skipped] == [
        ("live", True)
    ]


def test_an_ignore_may_be_for_what_a_locked_file_causes(lint):
    pool = node_pool(template=f"expireAfter: 24h  # nodevet: ignore[{TTL}]")
    assert lint({"pool.yaml": pool}).of("unused-ignore")
    assert not lint({"prod/kustomization.yaml": CIPHER}).of("unused-ignore")


@pytest.mark.parametrize(
    "attribute", ["ident", "text eol=crlf", "working-tree-encoding=UTF-16LE-BOM", "text=auto"]
)
def test_what_git_converts_is_no_change(project, attribute):
    script = "#!/bin/bash\n# $Id$\nyum update -y\n/etc/eks/bootstrap.sh a\n"
    commit(project, FILES | {"userdata.sh": script})
    git(project, "config", "core.autocrlf", "true")
    write_files(project, {".git/info/attributes": f"* {attribute}\n"})
    for name in (*FILES, "userdata.sh"):
        (project / name).unlink()
    git(project, "checkout", ".")
    assert (project / "userdata.sh").read_bytes() != script.encode()
    os.utime(project / "userdata.sh", (1, 1))
    assert_unchanged(project)
    data = (project / "userdata.sh").read_bytes()
    (project / "userdata.sh").write_bytes(data + data[-2:])
    assert check(project, "--since=HEAD").findings == []


def test_the_old_content_of_a_file_in_lfs_is_read_if_it_is_there(project):
    content = immortal_pool()
    oid = sha256(content.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"
    commit(project, FILES | {"pool.yaml": pointer})
    write_files(project, {"pool.yaml": f"# Words\n{content}"})
    assert check(project, "--since=HEAD").of(TTL)
    assert diff()[0] == {"web": "unknown"}
    write_files(project, {f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}": content})
    assert_unchanged(project)


MENDING = (
    "- {target: {kind: NodePool}, patch: "
    "'[{op: replace, path: /spec/template/spec/expireAfter, value: 24h}]'}"
)
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
PATCH = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec: "


@pytest.mark.parametrize(
    ("use", "path", "before", "after"),
    [
        (
            "components: [more]",
            "more/kustomization.yaml",
            f"{COMPONENT}patches:\n{MENDING}",
            f"{COMPONENT}patches: []",
        ),
        (
            "patches: [{path: more.yaml}]",
            "more.yaml",
            f"{PATCH}{{template: {{spec: {{expireAfter: 24h}}}}}}",
            f"{PATCH}{{weight: 1}}",
        ),
    ],
)
def test_a_file_that_cannot_be_read_may_have_mended_a_finding(project, use, path, before, after):
    overlay = f"resources: [pool.yaml]\n{use}"
    commit(project, {"pool.yaml": immortal_pool(), "kustomization.yaml": overlay})
    encrypt(project, *DRIVERS["git-crypt"], {path: before}, only=path)
    assert not check(project).of(TTL)
    write_files(project, {path: after})
    assert check(project, "--since=HEAD").of(TTL)
    assert diff()[0] == {"web": "unknown"}


def test_an_edited_secret_makes_no_finding_beside_it_new(project):
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
    commit(project, FILES | {"kustomization.yaml": "resources: [pool.yaml, secret.yaml]"})
    encrypt(project, *DRIVERS["git-crypt"], {"secret.yaml": secret}, only="secret.yaml")
    write_files(project, {"secret.yaml": f"{secret}data: {{}}"})
    report = check(project, "--since=HEAD")
    assert (report.findings, report.skipped) == ([], [])
    assert diff()[0] == {"web": "none"}
