"""Many files, each within the limits, end the run before they exhaust the machine."""

import base64
import gzip
import os
import subprocess
import sys

import pytest

from nodevet.core import limits
from tests.support.boot import embedded, standalone
from tests.support.manifests import node_pool
from tests.support.repositories import commit
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool

MIB = limits.MIB
POOL = node_pool("other")
CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000,) * 2);"
    "resource.setrlimit(resource.RLIMIT_CPU, (60, 60));"
    "from nodevet.cli import main; main()"
)
ALIASES = "status:\n  a: &a [" + "1, " * 300 + "]\n  b: [" + "*a, " * 300 + "]\n"
SHELL_CALLS = "f() { " + "true; " * 100 + "}\n" + "f\n" * 150


def zipped(script):
    return embedded(base64.b64encode(gzip.compress(script.encode(), mtime=0)).decode())


def chart(code):
    return {"Chart.yaml": "name: c\nversion: 1.0.0\n", "templates/pool.yaml": POOL + code}


def terraform(weight, more=""):
    manifest = f'apiVersion = "karpenter.sh/v1", kind = "NodePool", spec = {{weight = {weight}}}'
    return {
        "main.tf": f'resource "kubernetes_manifest" "p" {{\nmanifest = {{{manifest}}}\n}}\n{more}'
    }


def appliers():
    """Each of 140 applies a folder that declares 140 more."""

    def flux(name, path):
        head = "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
        return f"{head}metadata: {{name: {name}}}\nspec: {{path: {path}}}\n"

    return {
        "top.yaml": "".join(flux(f"a{n}", "./middle") for n in range(140)),
        "middle/all.yaml": "".join(flux(f"b{n}", "./base") for n in range(140)),
        "base/pool.yaml": POOL,
    }


ONE_OF_MANY = {
    "large data": lambda: {"a.json": f'["{"a" * (10 * MIB - 9)}"]'},
    "large scalar": lambda: {"a.yaml": f"{POOL}# {'a' * (10 * MIB - 999)}"},
    "large documents": lambda: {"a.yaml": POOL + f"---\na: [{'1,' * 99_000}]\n" * 50},
    "aliases": lambda: {"a.yaml": POOL + ALIASES},
    "encoded comments": lambda: zipped("#!/bin/bash\n" + "#" * (MIB - 99)),
    "encoded commands": lambda: zipped("#!/bin/bash\n" + "mkdir -p /a/b/c/d\n" * 50_000),
    "TOML": lambda: {
        "userdata.toml": "[settings.a]\n" + "".join(f"a{n}=1\n" for n in range(99_000))
    },
    "unit": lambda: {"kubelet.service": "[Service]\n" + "Nice=1\n" * 140_000},
    "template steps": lambda: chart("{{ range until 400 }}{{ range until 400 }}{{ end }}{{ end }}"),
    "template tokens": lambda: chart("{{ if 0 }}" + "{{ 1 }}" * 60_000 + "{{ end }}"),
    "template output": lambda: chart("# {{ repeat 1000000 `a` }}"),
    "HCL steps": lambda: terraform("length([for a in range(400): length(range(999))])"),
    "large HCL": lambda: terraform(1, f"locals {{ a = [{'1,' * 150_000}] }}"),
    "shell steps": lambda: standalone(SHELL_CALLS),
    "written files": lambda: standalone("echo a > /a\n" + "sed -i s/b/c/ /a\n" * 1400),
    "declared targets": appliers,
}


def write_copies(folder, files):
    """Of the largest so few that loading them is not what is refused."""
    write_files(folder / "0", files)
    for n in range(1, 60 if max(map(len, files.values())) > 5 * MIB else 500):
        for name in files:
            (copy := folder / str(n) / name).parent.mkdir(parents=True, exist_ok=True)
            os.link(folder / "0" / name, copy)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")
@pytest.mark.parametrize("files", ONE_OF_MANY.values(), ids=ONE_OF_MANY)
def test_many_inputs_just_under_the_limits_are_refused(project, files):
    write_copies(project, files())
    done = subprocess.run([sys.executable, "-c", CAPPED, "check"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert line.startswith("nodevet: the scan takes more than")
    assert "(the limit)" in line
    assert "`exclude`" in line


@pytest.fixture
def heavy(monkeypatch):
    """Write pools of which one scan may read two, and not three."""
    monkeypatch.setattr(limits, "MAX_SCAN_STEPS", 700_000)
    broken = immortal_pool().replace("expireAfter", "expiresAfter")
    return lambda *names: dict.fromkeys(names, broken + ALIASES)


@pytest.mark.parametrize("command", [["check"], ["check", "--fix"], ["nodes"], ["baseline"]])
def test_every_command_is_refused_and_writes_nothing(project, heavy, command):
    files = heavy("a.yaml", "b.yaml", "c.yaml")
    write_files(project, files)
    done = run(*command)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "700,000 steps (the limit) after reading 'c.yaml'" in done.stderr
    assert {one.name: one.read_text() for one in project.iterdir()} == files


def test_excluding_files_helps(lint, heavy):
    report = lint(heavy("a.yaml", "b.yaml", "c.yaml") | {".nodevet.yaml": "exclude: [c.yaml]"})
    assert {one["path"] for one in report.findings} == {"a.yaml", "b.yaml"}


def test_each_scan_of_a_run_has_its_own_count(project, heavy):
    commit(project, heavy("a.yaml", "b.yaml"))
    write_files(project, {name: f"# a\n{text}" for name, text in heavy("a.yaml", "b.yaml").items()})
    assert check(project, "--since=HEAD").findings == []
    assert run("diff", "HEAD").exit_code == 0
    assert run("check", "--fix", "--unsafe-fixes").exit_code != 2
    assert check(project).underlined(TTL) == ["Never", "Never"]


def test_memory_has_a_limit_of_its_own(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCAN_MIB", 1)
    write_files(project, {"a.yaml": f"{POOL}# {'a' * MIB}"})
    assert "more than 1 MiB (the limit)" in run("check").stderr


def test_small_files_may_be_many(lint, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCAN_STEPS", 10_000)
    assert len(lint({f"{n}/a.yaml": immortal_pool() for n in range(200)}).of(TTL)) == 200


def test_a_runaway_template_takes_no_steps_from_another(lint):
    runaway = chart("{{ range 999999999 }}a{{ end }}")
    costly = chart("{{ range until 200 }}{{ range until 200 }}{{ end }}{{ end }}")
    alone = lint({f"b/{name}": text for name, text in costly.items()})
    together = lint({f"a/{name}": text for name, text in runaway.items()})
    assert (
        alone.findings == [one for one in together.findings if one["path"].startswith("b/")] != []
    )
    assert not any(one["path"].startswith("b/") for one in together.skipped)
