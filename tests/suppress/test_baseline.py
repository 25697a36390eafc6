import json

import pytest
import yaml

from tests.support.manifests import node_class
from tests.support.repositories import commit
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool

FILE = ".nodevet-baseline.json"


def accept(project, files, *arguments):
    write_files(project, files)
    assert run("baseline", *arguments).exit_code == 0


def test_accepted_findings_are_counted_and_not_reported(project):
    write_files(project, {"pool.yaml": immortal_pool()})
    found = len(check(project).findings)
    accept(project, {})
    report = check(project)
    assert (report.status, report.findings, report.summary["suppressed"]) == (0, [], found)
    assert f"{found} in the baseline" in run("check").stdout


@pytest.mark.parametrize(
    "style", [{"default_flow_style": True}, {"default_style": '"'}, {"indent": 6}]
)
def test_entries_and_fingerprints_survive_moves_and_reformatting(project, style):
    script = "#!/bin/bash\nyum update -y\n"
    files = {"pool.yaml": immortal_pool(), "class.yaml": node_class(user_data=script)}
    write_files(project, files)
    before = {finding["fingerprint"] for finding in check(project).findings}
    accept(project, {}, "--baseline", "accepted.json")
    for name, text in files.items():
        write_files(project, {name: "# Moved\n\n" + yaml.safe_dump(yaml.safe_load(text), **style)})
    assert {finding["fingerprint"] for finding in check(project).findings} == before
    assert check(project, "--baseline", "accepted.json").findings == []


def test_a_second_occurrence_is_reported_where_it_was_added(project):
    old = "echo a\nyum update -y\necho b\n"
    accept(project, {"class.yaml": node_class(user_data=f"#!/bin/bash\n{old}")})
    new = node_class(user_data=f"#!/bin/bash\nyum update -y\n{old}")
    write_files(project, {"class.yaml": new})
    assert check(project).one(UPGRADE)["line"] == new.split("\n").index("    yum update -y") + 1


def test_another_object_does_not_inherit_an_entry(project):
    accept(project, {"pools.yaml": immortal_pool("a")})
    write_files(project, {"pools.yaml": f"{mortal_pool('a')}---\n{immortal_pool('b')}"})
    assert check(project).one(TTL)["object"] == "NodePool/b"


def test_another_pool_from_the_same_template_is_new(project):
    template = f"{{{{- range .Values.pools }}}}\n---\n{immortal_pool('{{ . }}')}{{{{- end }}}}\n"
    chart = {
        "Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}",
        "templates/a.yaml": template,
    }
    accept(project, {**chart, "values.yaml": "pools: [a]"})
    assert not check(project).of(TTL)
    write_files(project, {"values.yaml": "pools: [a, b]"})
    assert check(project).of(TTL)


def test_a_finding_that_grew_worse_is_new_but_one_that_the_settings_raise_is_not(project):
    rule = "al2-end-of-life"
    accept(project, {"a.yaml": node_class(ami="alias: al2@latest")}, "--kubernetes-version=1.32")
    assert check(project, "--kubernetes-version=1.33").severities(rule) == ["error"]
    write_files(project, {".nodevet.yaml": f"rules: {{{rule}: error}}"})
    assert not check(project, "--kubernetes-version=1.32").of(rule)


def test_with_paths_the_other_entries_are_kept(project):
    commit(project, {f"{name}/pool.yaml": immortal_pool() for name in "ab"})
    accept(project, {})
    changes = {
        "a/pool.yaml": mortal_pool(),
        "b/pool.yaml": mortal_pool(),
        "c/p.yaml": immortal_pool(),
    }
    accept(project, changes, "a")
    entries = json.loads((project / FILE).read_text())["findings"]
    assert [entry["path"] for entry in entries if entry["rule"] == TTL] == ["b/pool.yaml"]


def test_writing_it_twice_changes_nothing(project):
    accept(project, {"pool.yaml": immortal_pool()})
    first = (project / FILE).read_bytes()
    accept(project, {})
    assert (project / FILE).read_bytes() == first


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"version": 1,\n<<<<<<< HEAD', "2: the baseline has a merge conflict; keep the entries"),
        ("", "1: the baseline is damaged"),
        ("[" * 100_000, "1: the baseline is damaged"),
        ("[]", "1: the baseline is damaged: it has no `version`"),
        ('{"version": 1}', "1: the baseline is damaged: it has no list"),
        ('{"version": 1, "findings": [\n\n{"path": 1}]}', "3: the baseline is damaged: entry 1"),
        ('{\n"version": 2}', "2: this nodevet reads baselines of version 1, not 2"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("command", ["check", "baseline"])
def test_a_damaged_baseline_ends_the_run_and_is_left_alone(project, command, content, said):
    write_files(project, {FILE: content})
    done = run(command)
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith(f"nodevet: {FILE}:{said}")
    assert (project / FILE).read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_keeps_its_line_ends_and_encoding(project, line_end, encoding):
    accept(project, {"pool.yaml": immortal_pool()})
    saved = (project / FILE).read_text().replace("\n", line_end).encode(encoding)
    accept(project, {FILE: saved})
    assert (project / FILE).read_bytes() == saved


@pytest.mark.parametrize("given", [".", "new/", "-", "/dev/stdout"])
@pytest.mark.parametrize("command", ["check", "baseline"])
def test_a_folder_or_a_stream_is_no_baseline(project, command, given):
    write_files(project, {"pool.yaml": immortal_pool()})
    done = run(command, "--baseline", given)
    assert (done.exit_code, f"`{given}` is not one" in done.stderr) == (2, True)
    assert [one.name for one in project.iterdir()] == ["pool.yaml"]


def test_an_entry_that_a_merge_has_doubled_is_made_one_again(project):
    accept(project, {"pool.yaml": immortal_pool()})
    before = (project / FILE).read_text()
    accept(
        project, {FILE: json.dumps({"version": 1, "findings": json.loads(before)["findings"] * 2})}
    )
    assert (project / FILE).read_text() == before


def test_an_entry_for_an_object_without_a_name_holds_once_the_name_is_known(project):
    named = immortal_pool()
    accept(project, {"pool.yaml": named.replace("name: web", "name: ${NAME}", 1)})
    write_files(project, {"pool.yaml": named})
    assert check(project).of(TTL) == []
