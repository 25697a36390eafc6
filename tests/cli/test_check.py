"""What `check` looks at, what it reports, and how it ends."""

import json
import os

import pytest

from nodevet.api import Pool
from nodevet.check.registry import built_in_rules
from tests.support.manifests import node_class
from tests.support.repositories import commit
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool, mortal_pool, repeated_key

DANGLING = "dangling-nodeclass-ref"


@pytest.mark.parametrize(
    ("fail_on", "status"), [("note", 1), ("warning", 1), ("error", 0), ("never", 0)]
)
@pytest.mark.parametrize("format", ["text", "sarif"])
def test_the_status_follows_fail_on_in_any_format(project, format, fail_on, status):
    write_files(project, {"pool.yaml": immortal_pool()})
    assert run("check", "--format", format, "--fail-on", fail_on).exit_code == status


def test_select_and_ignore_take_ids_and_areas(lint):
    def found(*arguments):
        report = lint(
            {"a.yaml": immortal_pool(), "b/b.yaml": repeated_key("weight: 1")}, *arguments
        )
        return {finding["rule"] for finding in report.findings}

    assert found("--select", f"{TTL},duplicate-key") == {TTL, "duplicate-key"}
    assert found("--select", "schema") == {"duplicate-key"}
    assert found("--select", TTL, "--select", "schema", "--ignore", "duplicate-key") == {TTL}
    assert found("--ignore", "karpenter") == {"duplicate-key"}


def test_a_path_chooses_the_findings_and_the_project_is_their_context(project):
    files = {"a/pool.yaml": mortal_pool(ref="defualt"), "a/class.yaml": node_class()}
    commit(project, {**files, "b/pool.yaml": immortal_pool(), "b/big.yaml": b"karpenter.sh/v1\0"})
    whole, part = check(project), check(project, "a/pool.yaml")
    assert whole.of(TTL)
    assert [one["path"] for one in whole.skipped] == ["b/big.yaml"]
    assert part.one(DANGLING)["path"] == "a/pool.yaml"
    assert (part.of(TTL), part.skipped, part.summary["objects"]) == ([], [], 1)


def test_a_related_place_in_the_paths_is_enough(project):
    commit(project, {"pool.yaml": mortal_pool(ref="defualt"), "class.yaml": node_class()})
    assert check(project, "class.yaml").one(DANGLING)["path"] == "pool.yaml"


def test_paths_count_from_the_working_folder_but_for_ci_from_the_root(project, monkeypatch):
    commit(project, {"a/pool.yaml": immortal_pool()})
    monkeypatch.chdir(project / "a")
    assert check(project / "a").one(TTL)["path"] == "pool.yaml"
    (issue,) = json.loads(run("check", "--select", TTL, "--format", "gitlab").stdout)
    assert issue["location"]["path"] == "a/pool.yaml"


def test_a_folder_behind_a_link_is_named_as_it_was_typed(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    write_files(elsewhere, {"pool.yaml": immortal_pool()})
    (project / "link").symlink_to(elsewhere)
    assert check(project, "link").one(TTL)["path"] == "link/pool.yaml"


def test_settings_apply_when_a_second_path_lies_outside(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    write_files(elsewhere, {"pool.yaml": immortal_pool("other")})
    commit(project, {"old/pool.yaml": immortal_pool(), ".nodevet.yaml": "exclude: [old/**]"})
    assert check(project, ".", str(elsewhere)).one(TTL)["object"] == "NodePool/other"


def test_in_a_hook_a_file_that_was_not_added_hides_nothing(project, monkeypatch):
    commit(project, {"pool.yaml": mortal_pool(ref="new"), "class.yaml": node_class()})
    write_files(project, {"new.yaml": node_class("new")})
    assert not check(project, "pool.yaml").of(DANGLING)
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert check(project, "pool.yaml").of(DANGLING)


def test_standard_input_is_reported_alone_under_the_settings(project):
    commit(
        project, {"pool.yaml": immortal_pool("own"), ".nodevet.yaml": f"rules: {{{TTL}: error}}"}
    )
    done = run("check", "-", "--format", "json", "--select", TTL, stdin=immortal_pool())
    (finding,) = json.loads(done.stdout)["findings"]
    assert (finding["path"], finding["severity"]) == ("<stdin>", "error")


def test_a_scan_outside_git_that_finds_nothing_says_how_little_it_read(project):
    write_files(project, {"prod/kustomization.yaml": "resources: [../base]"})
    assert "outside Git, only the PATHs are read" in run("check", "prod").stdout
    assert "outside Git" not in run("check").stdout
    commit(project, {"notes.md": ""})
    assert "outside Git" not in run("check", "prod").stdout


@pytest.mark.parametrize("stdin", ["", " \n", "\ufeff"])
def test_empty_standard_input_is_a_wrong_argument(project, stdin):
    done = run("check", "-", stdin=stdin)
    assert (done.exit_code, "standard input is empty" in done.stderr) == (2, True)


def test_what_was_named_and_not_read_is_not_passed_off_as_clean(project):
    write_files(project, {"old/a.yaml": "", "notes.md": "", ".nodevet.yaml": "exclude: [old/**]"})
    output = run("check", "old/a.yaml", "notes.md").stdout
    assert "skipped old/a.yaml: the settings exclude it" in output
    assert "skipped notes.md: it is neither a manifest" in output
    assert "Found no node configuration to check; 2 skipped." in output


def test_one_scan_writes_several_reports(project):
    write_files(project, {"pool.yaml": immortal_pool(), "old.json": "{}"})
    os.chmod("old.json", 0o640)
    formats = ["--format=text", "--format=json=old.json", "--format=sarif=out/a.sarif"]
    assert f"warning[{TTL}]" in run("check", "--color=never", *formats).stdout
    assert json.loads((project / "old.json").read_text())["summary"]["warnings"] >= 1
    assert os.stat("old.json").st_mode & 0o777 == 0o640
    assert os.listdir("out") == ["a.sarif"]


def test_with_output_only_the_summary_is_shown(project):
    write_files(project, {"pool.yaml": immortal_pool()})
    done = run("check", "--select", TTL, "--output", "report.txt", env={"FORCE_COLOR": "1"})
    assert (done.stdout, done.stderr) == ("", "1 warning. Checked 1 object in 1 file.\n")
    assert (project / "report.txt").read_text().startswith("pool.yaml:14:20: warning[")


def test_a_failed_write_leaves_the_old_report(project, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    write_files(project, {"report.txt": "old"})
    monkeypatch.setattr(os, "fsync", disk_full)
    done = run("check", "--output", "report.txt")
    assert (done.exit_code, done.stderr.count("No space left")) == (2, 1)
    assert [(one.name, one.read_text()) for one in project.iterdir()] == [("report.txt", "old")]


@pytest.mark.parametrize("debug", ["", "1"])
def test_a_crash_is_one_line_and_hides_no_other_finding(project, monkeypatch, debug):
    monkeypatch.setattr(built_in_rules()["yaml-syntax"], "checks", [(Pool, lambda pool: 1 / 0)])
    write_files(project, {"a.yaml": immortal_pool("a"), "b.yaml": immortal_pool("b")})
    done = run("check", "--fail-on", "never", env={"NODEVET_DEBUG": debug})
    assert (done.exit_code, done.stdout.count(f"warning[{TTL}]")) == (2, 2)
    assert done.stderr.startswith("nodevet: internal error while running yaml-syntax on a.yaml:4")
    assert ("Traceback" in done.stderr) == (done.stderr.count("\n") > 1) == bool(debug)
