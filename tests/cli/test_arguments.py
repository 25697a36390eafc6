"""A wrong argument is one line that names the nearest right one."""

import pytest

from nodevet import __version__
from nodevet.check.registry import built_in_rules
from nodevet.resolve.inventory.lifecycle import data_date
from tests.support.running import run, write_files
from tests.support.samples import immortal_pool


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("chekc", "unknown command `chekc`; did you mean `check`?"),
        ("lint-it", "use check, baseline"),
        ("--verison", "did you mean `--version`?"),
        ("check --fromat json", "unknown flag `--fromat`; did you mean `--format`?"),
        ("check --kubernetes 1.30", "did you mean `--kubernetes-version`?"),
        ("check --zzz", "`nodevet check --help` lists them"),
        ("check --format", "requires an argument"),
        ("check --format jsno", "did you mean `json`?"),
        ("check --format xml", "use text, json, sarif"),
        ("check --format json --format sarif", "two formats go to one place"),
        ("check --output a --output b", "`--output b` has no `--format`"),
        ("check --output clusters", "needs a file"),
        ("check --output reports/", "needs a file"),
        ("check --select yaml-syntx", "did you mean `yaml-syntax`?"),
        ("check --ignore duplicate-key,qqqq", "`qqqq`"),
        ("check --fail-on warn", "did you mean `warning`?"),
        ("check --color yes", "use auto, always or never"),
        ("check --today tomorrow", "YYYY-MM-DD"),
        ("check --kubernetes-version latest", "is not a Kubernetes version"),
        ("check --karpenter-version 1", "is not a Karpenter version"),
        ("check clusters/pol.yaml", "does not exist; did you mean `pool.yaml`?"),
        ("check clustrs/pool.yaml", "does not exist; did you mean `clusters`?"),
        ("check clusters/pool.yaml/x", "cannot be opened"),
        ("check --values gone.yaml", "`gone.yaml` does not exist"),
        ("check --values clusters", "is not a regular file"),
        ("check --crd gone", "`gone` does not exist"),
        ("check --config gone.yaml", "`gone.yaml` does not exist"),
        ("check --baseline gone.json", "`gone.json` does not exist"),
        ("explain duplicate-kye", "did you mean `duplicate-key`?"),
        ("explain", "missing argument"),
        ("rules --format sarif", "use text or json"),
    ],
)
def test_a_wrong_argument_is_one_line_and_status_2(project, arguments, said):
    write_files(project, {"clusters/pool.yaml": immortal_pool()})
    done = run(*arguments.split())
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_the_version_names_the_date_of_the_data():
    assert run("--version").stdout == f"nodevet {__version__} (data of {data_date()})\n"


def test_no_command_shows_the_help_and_fails():
    done = run()
    assert done.exit_code == 2
    assert "check" in done.stderr


def test_rules_lists_every_rule_with_its_summary(project):
    listing = run("rules").stdout
    assert all(r.id in listing and r.summary in listing for r in built_in_rules().values())


def test_explain_prints_the_page_even_if_the_settings_are_broken(project):
    write_files(project, {".nodevet.yaml": "fail-on: ["})
    page = run("explain", "duplicate-key").stdout
    assert page.startswith("duplicate-key (error)\n\nA key is set twice")
    assert "  pool.yaml:\n    apiVersion: karpenter.sh/v1\n" in page
    assert "```" not in page
