"""The nearest settings above a deployment govern it."""

import json
from xml.etree.ElementTree import fromstring

import pytest

from tests.support.extras import needs_cel
from tests.support.gitops import application, flux, helm_release, pool_chart
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit, git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool, mortal_pool, repeated_key

ERROR, NOTE, OFF = (f"rules: {{{TTL}: {level}}}\n" for level in ("error", "note", "off"))
POOLS = {"a/pool.yaml": immortal_pool("a"), "b/pool.yaml": immortal_pool("b")}
BROKEN = "rulez: ["


def graded(report, rule=TTL):
    return {one["object"].partition("/")[2]: one["severity"] for one in report.of(rule)}


def settings(**by_folder):
    return {
        f"{folder}/.nodevet.yaml".removeprefix("top/"): one for folder, one in by_folder.items()
    }


def overlays(base):
    files = {"base/pool.yaml": base, "base/kustomization.yaml": "resources: [pool.yaml]"}
    return files | {f"{name}/kustomization.yaml": "resources: [../base]" for name in "ab"}


def policy(require, more="message: Breach."):
    return f"policies: [{{id: team, kind: NodePool, require: '{require}', {more}}}]\n"


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("name", [".nodevet.yaml", ".nodevet.yml"])
@pytest.mark.parametrize("top", [{}, settings(top=NOTE)])
def test_no_path_or_working_folder_changes_the_answer(project, monkeypatch, in_git, name, top):
    (commit if in_git else write_files)(project, {**POOLS, **top, f"a/{name}": ERROR})
    both = {"a": "error", "b": "note" if top else "warning"}
    for paths in ([], ["a/pool.yaml", "b/pool.yaml"], ["b", "a"]):
        assert (graded(report := check(project, *paths)), report.skipped) == (both, [])
    assert graded(check(project, "a/pool.yaml")) == {"a": "error"}
    for folder in "ab":
        monkeypatch.chdir(project / folder)
        assert graded(check(project)) == {folder: both[folder]}
        assert graded(check(project, "../a", "../b")) == both


def test_nothing_is_taken_from_the_settings_above(lint):
    files = POOLS | settings(top=OFF + "exclude: [pool.yaml]\nfail-on: never", a="# empty")
    assert (graded(report := lint(files)), report.status) == ({"a": "warning"}, 1)


def test_patterns_count_from_their_own_folder(lint):
    files = {f"a/{name}/pool.yaml": immortal_pool(name) for name in ("old", "prod", "dev")}
    written = f"exclude: [/old]\noverrides: [{{paths: [prod/**], {ERROR}}}]"
    assert graded(lint(files | settings(a=written))) == {"prod": "error", "dev": "warning"}


@pytest.mark.parametrize("pattern", ["a", "a/", "/a/**", "a/*"])
def test_an_excluded_folder_is_not_entered(project, monkeypatch, pattern):
    foreign = {"a/.nodevet.yaml": "# empty", "a/deep/.nodevet.yaml": BROKEN, "a/.nodevet.yml": ""}
    write_files(project, POOLS | foreign | settings(top=f"exclude: ['{pattern}']"))
    assert graded(check(project)) == {"b": "warning"}
    monkeypatch.chdir(project / "a")
    assert not check(project, "pool.yaml").findings


def test_a_pattern_for_hidden_files_drops_no_settings(lint):
    assert graded(lint(POOLS | settings(top="exclude: ['.*']", a=OFF))) == {"b": "warning"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a/.nodevet.yml": "fail_on: note"}, "a/.nodevet.yml:1: unknown setting"),
        ({"a/.nodevet.yml": "", "a/.nodevet.yaml": ""}, "`a/.nodevet.yaml` and `a/.nodevet.yml`"),
        (settings(top=policy("true"), a="rules: {team: off}"), "a/.nodevet.yaml:1: unknown rule"),
    ],
)
def test_a_fault_in_any_of_them_ends_the_run(project, files, said):
    commit(project, POOLS | files)
    done = run("check", "b")
    assert (done.exit_code, done.stderr.startswith(f"nodevet: {said}")) == (2, True)


def test_config_replaces_them_all(lint):
    files = POOLS | settings(top=OFF, a=ERROR, b=BROKEN) | {"ci.yaml": NOTE}
    assert graded(lint(files, "--config", "ci.yaml")) == {"a": "note", "b": "note"}


@pytest.mark.parametrize(
    ("written", "severity", "status", "affected"),
    [
        (settings(a=ERROR, b=OFF), "error", 1, "`a`"),
        (settings(top=OFF, b=NOTE, base=ERROR), "note", 0, "`b`"),
        (settings(a=ERROR + "fail-on: never", b=NOTE), "error", 0, "`a` and `b`"),
        (settings(a=ERROR + "fail-on: never"), "error", 1, "`a` and `b`"),
    ],
)
def test_a_shared_base_is_graded_for_each_user(lint, written, severity, status, affected):
    report = lint(overlays(immortal_pool()) | written)
    assert (report.one(TTL)["severity"], report.status) == (severity, status)
    assert report.one(TTL)["message"].endswith(f"It affects {affected}.")


def test_settings_that_govern_only_a_base_are_pointed_out(project):
    write_files(project, overlays(immortal_pool()) | settings(base=OFF, empty=OFF))
    (line,) = run("check").stderr.splitlines()
    assert "`base` govern no deployment: those above `a/kustomization.yaml`" in line
    write_files(project, {"base/own/pool.yaml": immortal_pool("own")})
    assert run("check").stderr == ""


@pytest.mark.parametrize(("others", "expected"), [("note", ["note"]), ("off", [])])
def test_a_fault_in_a_base_is_graded_by_its_users(lint, others, expected):
    written = settings(a="rules: {duplicate-key: off}", b=f"rules: {{duplicate-key: {others}}}")
    report = lint(overlays(repeated_key("weight: 1")) | written)
    assert report.severities("duplicate-key") == expected


@pytest.mark.parametrize("declared", [flux("./a"), application("path: a")])
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (settings(a=ERROR), "error"),
        (settings(top=NOTE, a=ERROR), "error"),
        (settings(cluster=NOTE), "note"),
        (settings(cluster=NOTE, a=ERROR), "note"),
    ],
)
def test_a_folder_that_is_deployed_from_elsewhere(lint, declared, written, expected):
    files = {"a/pool.yaml": immortal_pool("a"), "cluster/nodes.yaml": declared}
    assert graded(lint(files | written)) == {"a": expected}


@pytest.mark.parametrize(
    "declared",
    [
        flux("./chart/plain"),
        helm_release("chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: x}}}"),
    ],
)
def test_what_a_base_declares_belongs_to_the_overlay(lint, declared):
    deployed = {"chart/plain/pool.yaml": immortal_pool()}
    files = deployed if "plain" in declared else pool_chart(values="ttl: Never")
    assert lint(overlays(declared) | files | settings(a=OFF, b=NOTE)).severities(TTL) == ["note"]


def test_each_has_its_own_variables(project):
    pool = node_pool(template="expireAfter: ${TTL}")
    root = 'variable "ttl" {}\nresource "kubectl_manifest" "p" {\nyaml_body = <<Y\n%s\nY\n}\n'
    files = overlays(pool) | {"c/main.tf": root % pool.replace("TTL", "var.ttl")}
    files |= {"d/pool.yaml": pool, "flux.yaml": flux("./d", "postBuild: {substitute: {A: b}}")}
    never, day = "vars: {TTL: Never, ttl: Never}", "vars: {TTL: 24h, ttl: 24h}"
    write_files(project, files | settings(top=day, b=never, c=never, d=never))
    found = check(project).of(TTL)
    assert [one["path"][0] for one in found] == ["b", "c", "d"]
    assert found[0]["message"].endswith("It affects `b`.")
    assert not check(project, "--var", "TTL=24h", "--var", "ttl=24h").of(TTL)


def test_each_has_its_own_versions(project):
    base = f"{node_pool()}\n---\n{node_class(ami='alias: al2@latest')}"
    written = settings(a="kubernetes-version: 1.33", b="kubernetes-version: 1.31")
    write_files(project, overlays(base) | written)
    assert check(project).severities("al2-end-of-life") == ["error"]
    assert all(version in run("nodes").stdout for version in ("1.31", "1.33"))


@pytest.mark.parametrize("files", [POOLS, overlays(immortal_pool())])
@pytest.mark.parametrize(("rules", "is_found"), [("", True), ("known-bad-karpenter: off", False)])
def test_each_has_its_own_advisories(lint, files, rules, is_found):
    advisory = "- {id: ours, kind: regression, symptom: It stalls., sources: [https://example.com],"
    files = files | {"b/ours.yaml": f"{advisory} conditions: {{karpenter: ['>=9']}}}}"}
    version = "karpenter-version: 9.0.0\n"
    files |= settings(a=version, b=f"{version}advisories: [ours.yaml]\nrules: {{{rules}}}")
    found = lint(files).of("known-bad-karpenter")
    assert [one["path"][0] for one in found] == ["b"] * is_found


@needs_cel
def test_two_files_may_have_policies_of_one_id(project):
    mild, grave = "message: Mild., severity: note", "message: Grave., severity: error"
    files = POOLS | {"c/pool.yaml": immortal_pool("c"), "d/pool.yaml": immortal_pool("d")}
    commit(project, files | settings(a=policy("false", mild), b=policy("false", grave)))
    write_files(project, settings(c=policy("true")))
    report = check(project, "--select", "team")
    assert graded(report, "team") == {"a": "note", "b": "error"}
    assert [one["message"].split()[-1] for one in report.findings] == ["Mild.", "Grave."]
    sarif = json.loads(run("check", "--format", "sarif").stdout)["runs"][0]
    assert [one["id"] for one in sarif["tool"]["driver"]["rules"]].count("team") == 1
    for command in (["rules"], ["explain", "team"]):
        assert "In `a` (note): Mild. In `b` (error): Grave." in run(*command).stdout


@needs_cel
def test_a_policy_lists_as_skipped_only_what_it_governs(lint):
    old = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: old}\nspec: {}"
    report = lint({"a/old.yaml": old, "b/old.yaml": old} | settings(a=policy("true")))
    assert [one["path"] for one in report.skipped] == ["a/old.yaml"]


@needs_cel
def test_an_ignore_comment_is_unused_only_where_its_rule_ran(lint):
    pool = f"# nodevet: ignore[team]\n# nodevet: ignore[{TTL}]\n{mortal_pool()}"
    report = lint({"a/pool.yaml": pool, "b/pool.yaml": pool} | settings(a=policy("true"), b=OFF))
    assert [one["path"] for one in report.of("unused-ignore")] == ["a/pool.yaml"] * 2


def test_a_comment_in_a_base_keeps_its_use_if_the_rule_is_off_for_all_users(lint):
    pool = immortal_pool(comment=f"  # nodevet: ignore[{TTL}]")
    assert not lint(overlays(pool) | settings(a=OFF, b=OFF)).of("unused-ignore")


@pytest.mark.parametrize(
    ("arguments", "failing"),
    [([], ["b"]), (["a"], []), (["--fail-on", "warning"], ["a", "b"]), (["--fail-on=error"], [])],
)
def test_each_finding_meets_its_own_threshold(project, arguments, failing):
    commit(project, POOLS | settings(top="fail-on: error", a="fail-on: never", b=""))
    done = run("check", "--select", TTL, "--format", "junit", *arguments)
    cases = fromstring(done.stdout).iterfind(".//testcase[failure]")
    assert ([one.get("file")[0] for one in cases], done.exit_code) == (failing, bool(failing))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [([], 1), (["b"], 0), (["b", "--fail-on-skipped"], 1), (["--no-fail-on-skipped"], 0)],
)
def test_each_skip_meets_its_own_setting(project, arguments, status):
    files = {f"{name}/nodes.yaml": flux("./karpenter", source="far") for name in "ab"}
    commit(project, files | settings(top="fail-on-skipped: true", b=""))
    report = check(project, *arguments)
    assert (report.status, bool(report.skipped), report.findings) == (status, True, [])


def test_select_runs_a_rule_that_a_folder_switches_off(lint):
    assert len(lint(POOLS | settings(a=OFF), "--select", TTL).of(TTL)) == 2


def test_a_baseline_and_fixes_obey_them(project):
    pool = node_pool(template="expireAfter: 30d")
    off = "rules: {schema-violation: off}"
    commit(project, {"a/pool.yaml": pool, "b/pool.yaml": pool} | settings(a=off))
    run("baseline", "--baseline", "accepted.json")
    accepted = (project / "accepted.json").read_text().splitlines()
    assert ["b/pool.yaml" in one for one in accepted if "schema-violation" in one] == [True]
    run("check", "--fix", "--unsafe-fixes")
    assert git(project, "diff", "--name-only").split() == ["b/pool.yaml"]


def test_standard_input_has_those_of_the_working_folder(project, monkeypatch):
    commit(project, settings(top=OFF, a=ERROR))
    monkeypatch.chdir(project / "a")
    assert f"error[{TTL}]" in run("check", "-", stdin=immortal_pool()).stdout


@pytest.mark.parametrize("name", [".nodevet.yaml", "a/.nodevet.yaml"])
def test_in_a_hook_those_that_git_does_not_track_hide_nothing(project, monkeypatch, name):
    commit(project, {"a/pool.yaml": immortal_pool()})
    write_files(project, {name: OFF})
    assert TTL not in run("check").stdout
    monkeypatch.setenv("PRE_COMMIT", "1")
    done = run("check")
    assert TTL in done.stdout
    assert done.stderr == f"nodevet: `{name}` is not used, as Git does not track it; add it\n"
    assert TTL in run("check", "--hook", name, "a/pool.yaml").stdout
    git(project, "add", name)
    assert (TTL in (done := run("check")).stdout, done.stderr) == (False, "")


def test_those_that_git_ignores_count_only_at_the_top(project):
    commit(project, POOLS | settings(top=NOTE, a=OFF) | {".gitignore": ".nodevet.yaml"})
    assert graded(check(project, "a")) == {"a": "note"}
    assert "`a/.nodevet.yaml` is not used, as Git ignores it" in run("check", "a").stderr


def test_their_words_do_not_make_an_overlay_one_of_nodes(lint):
    files = {"a/kustomization.yaml": "resources: [gone.yaml]", "flux.yaml": flux("./a", name="web")}
    files |= settings(a="karpenter-version: 1.8.2") | {"b/pool.yaml": mortal_pool()}
    assert not lint(files | {"c/kustomization.yaml": "resources: [../a]"}).of("does-not-render")


def test_init_writes_no_second_file_beside_a_yml(project):
    write_files(project, {".nodevet.yml": ""})
    assert run("init").stdout.startswith("Kept .nodevet.yml")
