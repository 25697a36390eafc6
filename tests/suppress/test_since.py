import pytest

from nodevet.core.limits import MAX_FILE_BYTES, UnreadableError
from nodevet.discover.bases import find_base
from nodevet.discover.revisions import RevisionStore
from nodevet.discover.work_tree import WorkTreeStore
from tests.support.diffing import change
from tests.support.manifests import node_class
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool


def since(project, revision="HEAD"):
    return check(project, "--since", revision)


def test_only_what_is_new_is_reported_and_the_checkout_is_untouched(project):
    commit(project, {"a.yaml": immortal_pool("a")})
    commit(project, {"a.yaml": f"# Moved\n{immortal_pool('a')}", "b.yaml": immortal_pool("b")})
    files = {path: path.stat().st_mtime_ns for path in project.rglob("*")}
    assert since(project, "HEAD~1").one(TTL)["path"] == "b.yaml"
    assert since(project).findings == []
    assert {path: path.stat().st_mtime_ns for path in project.rglob("*")} == files


def test_a_finding_that_a_deletion_causes_in_an_untouched_file_is_new(project):
    commit(project, {"pool.yaml": mortal_pool(), "a.yaml": node_class(), "b.yaml": node_class("b")})
    (project / "a.yaml").unlink()
    assert since(project).one("dangling-nodeclass-ref")["path"] == "pool.yaml"


def test_a_renamed_file_brings_no_new_finding_but_a_copy_does(project):
    script = "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh shop\n"
    commit(project, {"old/pool.yaml": immortal_pool(), "old/userdata.sh": script})
    assert check(project).of(UPGRADE)
    (project / "old").rename(project / "new")
    (project / "new/userdata.sh").rename(project / "new/node-userdata.sh")
    assert since(project).findings == []
    write_files(project, {"copy/other.yaml": immortal_pool()})
    assert since(project).one(TTL)["path"] == "copy/other.yaml"


def test_mending_one_file_does_not_excuse_another(project):
    commit(project, {"dev/pool.yaml": immortal_pool()})
    write_files(project, {"dev/pool.yaml": mortal_pool(), "prod/pool.yaml": immortal_pool()})
    assert since(project).one(TTL)["path"] == "prod/pool.yaml"


def test_a_new_version_in_the_settings_brings_its_findings(project):
    files = {"class.yaml": node_class(ami="alias: al2@latest")}
    commit(project, {**files, ".nodevet.yaml": "kubernetes-version: 1.32"})
    write_files(project, {".nodevet.yaml": "kubernetes-version: 1.33"})
    assert since(project).severities("al2-end-of-life") == ["error"]


def test_a_finding_that_the_settings_now_fail_on_is_new(project):
    change(
        project,
        {"a.yaml": immortal_pool(), ".nodevet.yaml": "fail-on: error"},
        {".nodevet.yaml": ""},
    )
    assert [one["rule"] for one in since(project).findings] == [TTL]


def test_a_baseline_and_a_revision_do_not_hide_one_occurrence_each(project):
    def upgrading(times):
        return {"class.yaml": node_class(user_data="#!/bin/bash\n" + "yum update -y\n" * times)}

    commit(project, upgrading(1))
    run("baseline")
    write_files(project, upgrading(2))
    assert len(since(project).of(UPGRADE)) == 1


def refusal(revision):
    done = run("check", f"--since={revision}")
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    return done.stderr


def test_what_is_not_a_revision_is_refused(project):
    assert "is not a Git repository" in refusal("main")
    git(project, "init", "--initial-branch=main")
    assert "nothing is committed yet" in refusal("HEAD")
    commit(project, {"a.yaml": ""})
    assert "unknown revision `mian`; did you mean `main`?" in refusal("mian")
    assert all("unknown revision" in refusal(one) for one in ("", "--all", "HEAD:a.yaml"))


@pytest.mark.parametrize(
    ("flag", "said"), [("--depth=1", "shallow clone"), ("--filter=blob:none", "partial clone")]
)
def test_a_clone_that_lacks_the_revision_says_so(project, monkeypatch, flag, said):
    commit(project, {"a.yaml": immortal_pool("a")})
    commit(project, {"a.yaml": immortal_pool("b")})
    git(project, "config", "uploadpack.allowFilter", "true")
    git(project, "clone", flag, project.as_uri(), "clone")
    monkeypatch.chdir(project / "clone")
    assert said in refusal("HEAD~1")


def test_a_revision_keeps_to_the_limits_of_the_disk(project):
    links = {"in": "real", "real/up": "../in/a.yaml", "out": "../elsewhere", "loop": "loop"}
    write_files(project, {"real/a.yaml": "a", "big": b"x" * (MAX_FILE_BYTES + 99)})
    for name, target in links.items():
        (project / name).symlink_to(target)
    commit(project, {})
    store = RevisionStore(project, find_base(project, "HEAD"), WorkTreeStore(project, [project]))
    assert [store.follow(path) for path in links] == ["real", "real/a.yaml", None, "loop"]
    assert len(store.load("big")) == MAX_FILE_BYTES + 1
    assert (store.load("real/a.yaml"), store.load("real/up")) == (b"a", None)
    with pytest.raises(UnreadableError):
        store.load("out")


OVERLAY = "resources: [../base]\n"
PATCHED = f"""{OVERLAY}patches:
- target: {{kind: NodePool}}
  patch: '- {{op: replace, path: /spec/template/spec/expireAfter, value: 24h}}'
"""
BASE = {"base/pool.yaml": immortal_pool(), "base/kustomization.yaml": "resources: [pool.yaml]"}


def overlays(strict=None, **texts):
    files = {f"{name}/kustomization.yaml": text for name, text in texts.items()}
    override = f"{{paths: [{strict}/**], rules: {{{TTL}: error}}}}" if strict else ""
    return {**files, ".nodevet.yaml": f"overrides: [{override}]"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (overlays("b", a=OVERLAY, b=PATCHED), overlays("b", a=OVERLAY, b=OVERLAY), ["error"]),
        (overlays(a=OVERLAY, b=PATCHED), overlays(a=OVERLAY, b=OVERLAY), ["warning"]),
        (overlays("a", a=OVERLAY, b=PATCHED), overlays("a", a=OVERLAY, b=OVERLAY), ["warning"]),
        (overlays(a=OVERLAY, b=PATCHED), overlays(b=OVERLAY), ["warning"]),
        (overlays(a=OVERLAY), overlays(a=OVERLAY, b=OVERLAY), ["warning"]),
        (overlays(), overlays(a=OVERLAY), ["warning"]),
        (overlays(a=OVERLAY), overlays("a", a=OVERLAY), ["error"]),
        (overlays("b", a=OVERLAY), overlays("b", b=OVERLAY), ["error"]),
        (overlays(a=OVERLAY), overlays(b=OVERLAY), []),
        (overlays("a", a=OVERLAY), overlays("b", b=OVERLAY), []),
        (overlays(a=OVERLAY, b=OVERLAY), overlays(a=OVERLAY, b=PATCHED), []),
    ],
)
def test_a_finding_that_spreads_or_is_graded_higher_is_new(project, before, after, expected):
    change(project, BASE | before, dict.fromkeys(before) | after)
    assert since(project).severities(TTL) == expected


def test_a_folder_that_gains_a_kustomization_brings_nothing_new(project):
    change(project, {"base/pool.yaml": immortal_pool()}, BASE)
    assert not since(project).of(TTL)


@pytest.mark.parametrize(
    ("rule", "condition"),
    [
        ("known-bad-ami", "containerd"),
        ("known-bad-package", "runc"),
        ("known-bad-karpenter", "karpenter"),
    ],
)
@pytest.mark.parametrize(("ids", "is_new"), [("abc", True), ("ac", True), ("a", False)])
def test_a_finding_that_gains_an_advisory_is_new(project, rule, condition, ids, is_new):
    def advisories(names):
        rest = "kind: regression, symptom: It stalls., sources: [https://example.com/a]"
        when = f"conditions: {{{condition}: ['>=1']}}"
        return {"ours.yaml": "".join(f"- {{id: our-{one}, {rest}, {when}}}\n" for one in names)}

    script = "#!/bin/bash\ndnf install -y runc-1.1.11\n"
    files = {
        "class.yaml": node_class(ami="alias: al2023@v20251209", user_data=script),
        ".nodevet.yaml": "{advisories: [ours.yaml], karpenter-version: 1.8.2}",
    }
    commit(project, files | advisories("ab"))
    run("baseline", "--baseline", "accepted.json")
    write_files(project, advisories(ids))
    assert check(project).of(rule)
    assert bool(since(project).of(rule)) == is_new
    assert bool(check(project, "--baseline", "accepted.json").of(rule)) == is_new


DANGLING = "dangling-nodeclass-ref"
POOL, CLASS = mortal_pool(), node_class()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"pool.yaml": POOL, "class.yaml": CLASS}, {"class.yaml": None}),
        ({"a.yaml": f"{POOL}---\n{CLASS}"}, {"a.yaml": POOL}),
        ({"pools/a.yaml": POOL, "classes/a.yaml": CLASS}, {"classes/a.yaml": None}),
        ({"pools/a.yaml": POOL, "classes/a.yaml": CLASS}, {"classes/a.yaml": node_class("b")}),
        (
            {"a/p.yaml": POOL, "a/c.yaml": CLASS, "b/p.yaml": POOL, "b/c.yaml": CLASS},
            {"a/c.yaml": None},
        ),
        (
            {"p.yaml": POOL, "c.yaml": CLASS, "kustomization.yaml": "resources: [p.yaml, c.yaml]"},
            {"c.yaml": None, "kustomization.yaml": "resources: [p.yaml]"},
        ),
        (
            {"p.yaml": POOL, "c.yaml": CLASS, "kustomization.yaml": "resources: [p.yaml, c.yaml]"},
            {"kustomization.yaml": "resources: [p.yaml]"},
        ),
        ({"p.yaml": POOL, "c.yaml": CLASS}, {"c.yaml": None, "p.yaml": None, "a/p.yaml": POOL}),
        ({"p.yaml": POOL, "c.yaml": CLASS}, {"c.yaml": None, "p.yaml": mortal_pool("other")}),
        (
            {
                "Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}",
                "templates/p.yaml": POOL,
                "templates/c.yaml": f"{{{{ if .Values.class }}}}\n{CLASS}{{{{ end }}}}",
                "values-prod.yaml": "class: true",
            },
            {"values-prod.yaml": "class: false"},
        ),
    ],
    ids=[
        *("file", "document", "apart", "renamed", "another cluster has one", "overlay"),
        *("unlisted", "its pool moves", "its pool is renamed", "switched off"),
    ],
)
def test_a_pool_whose_only_class_is_deleted_is_new(project, before, after):
    change(project, before, after)
    assert "this change removes its class" in since(project).one(DANGLING)["message"]
    assert check(project, "--since=HEAD", *after).of(DANGLING)
    assert not check(project).of(DANGLING)
    with_base = check(project, "--base=HEAD").findings
    assert [one for one in with_base if one["rule"] != DANGLING] == check(project).findings
    assert len(with_base) == len(check(project).findings) + 1


@pytest.mark.parametrize(
    "after",
    [
        {"class.yaml": None, "pool.yaml": None},
        {"class.yaml": None, "classes/a.yaml": CLASS},
        {"class.yaml": None, "classes/a.yaml": node_class("${NAME}")},
        {"class.yaml": None, "pool.yaml": mortal_pool(ref="of-another-repository")},
        {"class.yaml": f"{CLASS}stray words\n"},
        {".nodevet.yaml": "exclude: [class.yaml]"},
    ],
    ids=["with its pool", "moved", "templated", "replaced", "unread", "excluded"],
)
def test_a_class_that_may_still_be_deployed_is_not_lost(project, after):
    change(project, {"pool.yaml": POOL, "class.yaml": CLASS}, after)
    assert not since(project).of(DANGLING)


def test_a_class_that_was_never_listed_is_not_lost(project):
    before = {"p.yaml": POOL, "c.yaml": CLASS, "kustomization.yaml": "resources: [p.yaml]"}
    change(project, before, {"p.yaml": f"# Words\n{POOL}"})
    assert not since(project).of(DANGLING)
