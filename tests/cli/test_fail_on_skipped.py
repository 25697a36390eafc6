"""`--fail-on-skipped` fails a run on what could not be checked."""

import pytest

from tests.support.repositories import commit
from tests.support.running import check, run, write_files
from tests.support.samples import mortal_pool

FLAG = "--fail-on-skipped"
PROGRAM = "new Manifest({apiVersion: 'karpenter.sh/v1', kind: 'NodePool', spec: {}})\n"
SETTINGS = {".nodevet.yaml": "fail-on-skipped: true"}


@pytest.mark.parametrize(
    ("settings", "arguments", "status"),
    [
        ({}, [], 0),
        ({}, [FLAG], 1),
        ({}, [FLAG, "--fail-on", "never"], 1),
        (SETTINGS, [], 1),
        (SETTINGS, ["--no-fail-on-skipped"], 0),
        (SETTINGS, ["--fail-on", "never"], 0),
        ({".nodevet.yaml": "exclude: [pool.ts]"}, [FLAG], 0),
    ],
)
def test_flags_and_settings_decide(lint, settings, arguments, status):
    assert lint({"pool.ts": PROGRAM, **settings}, *arguments).status == status


def test_a_file_that_was_named_in_vain_does_not_fail(lint):
    files = {"logo.png": "x", "old.yaml": mortal_pool(), ".nodevet.yaml": "exclude: [old.yaml]"}
    report = lint(files, FLAG, "logo.png", "old.yaml")
    assert (report.status, len(report.skipped)) == (0, 2)


def test_against_a_revision_only_a_new_skip_fails(project):
    commit(project, {"pool.ts": PROGRAM, "later.ts": "// nothing yet\n"})
    assert check(project, FLAG, "--since", "HEAD").status == 0
    write_files(project, {"pool.ts": f"// moved\n{PROGRAM}"})
    assert check(project, FLAG, "--since", "HEAD").status == 0
    write_files(project, {"later.ts": PROGRAM})
    assert check(project, FLAG, "--since", "HEAD").status == 1


@pytest.mark.parametrize(
    ("format", "sign"),
    [
        ("text", "fails the run"),
        ("markdown", "fails the run"),
        ("github", "::error file=pool.ts"),
        ("junit", "<failure"),
    ],
)
def test_a_report_says_why_it_failed(project, format, sign):
    write_files(project, {"pool.ts": PROGRAM})
    assert sign not in run("check", "--format", format).stdout
    assert sign in run("check", "--format", format, FLAG).stdout
