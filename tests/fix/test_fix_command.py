import codecs
import json
import os
import stat
import subprocess

import pytest

from nodevet.fix import saving
from tests.support.boot import CUSTOM, script
from tests.support.fixing import UNSAFE, changed_lines, contents, fix
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import run, write_files

TTL = ("--select", "missing-node-ttl")
ADDED = ["+      expireAfter: 720h"]
POOL = f"# caf\u00e9\n{node_pool()}"
FIXED = POOL.replace("      nodeClassRef", "      expireAfter: 720h\n      nodeClassRef")
MOVES_KUBELET = {
    "class.yaml": node_class(),
    "pool.yaml": node_pool(template="kubelet:\n  maxPods: 9"),
}


@pytest.mark.parametrize(
    "stored",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 3).encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.rstrip().encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r\n").encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_encoding_line_ends_and_mode_stay(project, stored):
    write_files(project, {"a.yaml": stored(POOL)})
    (project / "a.yaml").chmod(0o750)
    mode = stat.S_IMODE((project / "a.yaml").stat().st_mode)
    fix()
    assert contents(project) == {"a.yaml": stored(FIXED)}
    assert stat.S_IMODE((project / "a.yaml").stat().st_mode) == mode


def test_the_report_and_status_are_those_of_the_fixed_tree(project):
    write_files(project, {"a.yaml": node_pool(spec="limts: {cpu: 10}")})
    assert run("check", "--select", "schema").exit_code == 1
    done = fix("--select", "schema", "--format", "json")
    assert (done.exit_code, json.loads(done.stdout)["findings"]) == (0, [])
    assert "Fixed 1 finding in 1 file" in done.stderr
    assert "replaced" not in done.stderr


def test_unsafe_fixes_say_whose_nodes_are_replaced(project):
    write_files(project, {"a.yaml": node_class("gpu"), "b.yaml": node_pool(ref="gpu")})
    assert "1 finding can be fixed with `--fix`, and 1 more with" in run("check").stdout
    done = fix(*UNSAFE)
    assert "will be replaced when this is deployed: those of `EC2NodeClass/gpu`." in done.stderr
    assert "can be fixed" not in done.stdout


def test_a_fix_that_brings_an_error_is_dropped_and_the_others_are_kept(project):
    spec = "wieght: 500\nlimts: {cpu: 10}"
    changes = changed_lines(project, {"a.yaml": node_pool(spec=spec)}, "--select", "unknown-field")
    assert changes == ["-  limts: {cpu: 10}", "+  limits: {cpu: 10}"]
    assert "can be fixed" not in fix("--select", "unknown-field").stdout


@pytest.mark.parametrize(
    ("more", "arguments"),
    [
        ({"b.yaml": f"# nodevet: ignore[missing-node-ttl] why\n{node_pool('b')}"}, TTL),
        ({"b.yaml": node_pool("b"), ".nodevet.yaml": "exclude: [b.yaml]"}, TTL),
        ({"b.yaml": node_pool("b")}, (*TTL, "a.yaml")),
        ({"b.yaml": node_pool("b", template="expireAfter: 1h", spec="limts: {}")}, TTL),
    ],
)
def test_only_what_is_reported_is_fixed(project, more, arguments):
    assert changed_lines(project, {"a.yaml": node_pool("a"), **more}, *arguments) == ADDED


def test_known_findings_are_not_fixed(project):
    commit(project, {"a.yaml": node_pool("a")})
    assert changed_lines(project, {"b.yaml": node_pool("b")}, "--since", "HEAD") == ADDED
    run("baseline")
    assert changed_lines(project, {"c.yaml": node_pool("c")}) == ADDED


def test_the_diff_writes_nothing_and_git_can_apply_it(project):
    files = {"a.yaml": POOL.replace("\n", "\r\n").encode(), "b.yaml": node_class().rstrip()}
    commit(project, files)
    before = contents(project)
    done = run("check", "--diff", *UNSAFE)
    assert (done.exit_code, contents(project)) == (1, before)
    assert "Would fix 2 findings in 2 files" in done.stderr
    subprocess.run(["git", "apply"], input=done.stdout_bytes, check=True, capture_output=True)
    patched = contents(project)
    write_files(project, files)
    fix(*UNSAFE)
    assert contents(project) == patched != before


def test_the_diff_shows_no_secret_escape_or_log_command(project):
    code = "PASSWORD=hunter2hunter2\nyum update -y # \x1b[2J\n::error::made up\n"
    write_files(project, {"userdata.sh": f"#!/bin/bash\n{code}"})
    shown = run("check", "--diff", *UNSAFE).stdout
    assert "+yum update -y --exclude" in shown
    assert not any(part in shown for part in ("hunter2", "\x1b", "::error"))


def test_standard_input_can_be_previewed(project):
    assert ADDED[0] in run("check", "--diff", "-", stdin=node_pool()).stdout


@pytest.mark.parametrize("arguments", [UNSAFE, ("--fix", "-"), ("--diff", "--format", "json")])
def test_flags_that_cannot_work_together_are_refused(project, arguments):
    done = run("check", *arguments)
    assert (done.exit_code, f"`{arguments[0]}`" in done.stderr) == (2, True)


def test_a_failed_write_undoes_the_other_half_of_a_move(project, monkeypatch):
    write_files(project, MOVES_KUBELET)
    before, replace = contents(project), os.replace

    def refuse_the_pool(draft, target):
        if target.name == "pool.yaml":
            raise OSError(28, "No space left on device")
        replace(draft, target)

    monkeypatch.setattr(os, "replace", refuse_the_pool)
    done = run("check", "--fix", *UNSAFE)
    assert (done.exit_code, "No space left" in done.stderr) == (2, True)
    assert contents(project) == before


def test_a_file_that_is_saved_during_the_run_is_not_overwritten(project, monkeypatch):
    def edit_and_save(changes, places):
        write_files(project, {"pool.yaml": "edited"})
        saving.save(changes, places)

    write_files(project, MOVES_KUBELET)
    monkeypatch.setattr("nodevet.cli.fixing.save", edit_and_save)
    done = run("check", "--fix", *UNSAFE)
    assert (done.exit_code, "changed during the run" in done.stderr) == (2, True)
    assert contents(project) == {"class.yaml": node_class().encode(), "pool.yaml": b"edited"}


@pytest.mark.parametrize(
    ("files", "rule", "safe"),
    [
        ({"a.yaml": POOL}, "missing-node-ttl", True),
        (MOVES_KUBELET, "unknown-field", False),
        (script("yum update -y", CUSTOM), "unpinned-package-upgrade", False),
    ],
)
def test_a_sarif_fix_makes_the_same_edit(project, files, rule, safe):
    write_files(project, files)
    log = json.loads(run("check", "--select", rule, "--format", "sarif").stdout)
    ((offered,),) = (result["fixes"] for result in log["runs"][0]["results"])
    texts = dict(files)
    for change in offered["artifactChanges"]:
        path = change["artifactLocation"]["uri"]
        for replacement in reversed(change["replacements"]):
            text, region = texts[path], replacement["deletedRegion"]
            start, end = (
                offset(text, region[f"{a}Line"], region[f"{a}Column"]) for a in ("start", "end")
            )
            texts[path] = text[:start] + replacement["insertedContent"]["text"] + text[end:]
    fix("--select", rule, *UNSAFE)
    assert contents(project) == {path: text.encode() for path, text in texts.items()}
    assert offered["properties"]["safe"] is safe


def offset(text, line, column):
    return sum(map(len, text.splitlines(keepends=True)[: line - 1])) + column - 1


@pytest.mark.parametrize(("encoding", "moves"), [("utf-8", True), ("cp1252", False)])
def test_no_move_loses_a_byte_that_is_not_text(project, encoding, moves):
    old = node_pool(template="weight: 1  # café").encode(encoding)
    write_files(project, {"a.yaml": old})
    fix("--select", "schema")
    new = contents(project)["a.yaml"]
    assert "café".encode(encoding) in new
    assert (new != old) is moves
