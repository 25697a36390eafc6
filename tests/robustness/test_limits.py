"""Input past a limit is refused by name, and the file beside it is still checked."""

import base64
import gzip
import json
import os
import subprocess
import sys

import pytest

from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.discover.stores import OverlayStore
from tests.support.boot import embedded, mime, standalone
from tests.support.manifests import node_pool
from tests.support.running import Report, write_files
from tests.support.samples import TTL, immortal_pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")

N = 100_000
POOL = node_pool("other")
DEEP = "more than 100 levels deep (the limit)"
VALUES = "more than 100,000 values (the limit)"
STEPS = "500,000 steps (the limit)"
CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30));"
    # Not a measure of speed: where time grows with the square, these inputs take many minutes.
    "resource.setrlimit(resource.RLIMIT_CPU, (60, 60));"
    "from nodevet.cli import main; main()"
)


def pool(more):
    return {"pool.yaml": f"{POOL}{more}\n"}


def aliases(levels=11):
    lines = (f"  x{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))
    return f"  x0: &a0 [1]\n{''.join(lines)}"


def zipped(size):
    return base64.b64encode(gzip.compress(b"#!/bin/bash\n" + b"#" * size, mtime=0)).decode()


def chart(*templates, values="a: 1"):
    files = {f"c/templates/{n}.yaml": POOL + one for n, one in enumerate(templates)}
    return files | {"c/Chart.yaml": "name: c\nversion: 1.0.0\n", "c/values.yaml": values}


def terraform(weight, more=""):
    manifest = f'apiVersion = "karpenter.sh/v1", kind = "NodePool", spec = {{weight = {weight}}}'
    block = f'resource "kubernetes_manifest" "pool" {{\n  manifest = {{{manifest}}}\n}}\n'
    return {"t/main.tf": block + more}


def toml(line):
    return {"userdata.toml": f"[settings.kubernetes]\n{line}\n"}


def overlay(kustomization):
    return {"k/kustomization.yaml": kustomization, "k/pool.yaml": POOL}


BASE64_PART = "text/x-shellscript\nContent-Transfer-Encoding: base64"
NODE_CONFIG = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n"
RUNAWAY = "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}"

REFUSED = {
    "aliases": (lambda: pool(aliases()), VALUES),
    "aliases of a long text": (lambda: pool(f"  x: [&a {'a' * 10 * N}{', *a' * 99}]"), VALUES),
    "aliases in many documents": (
        lambda: {"pool.yaml": f"---\n{POOL}{aliases(4)}" * 200},
        "aliases repeat more than 500,000 values (the limit)",
    ),
    "aliases in values": (lambda: chart("", values=f"a:\n{aliases()}"), VALUES),
    "aliases in a NodeConfig": (lambda: embedded(NODE_CONFIG + aliases()), VALUES),
    "aliases in an overlay": (lambda: overlay(f"resources: [pool.yaml]\nx:\n{aliases()}"), VALUES),
    "gzip": (lambda: embedded(zipped(200 * N)), "larger than 1 MiB decoded (the limit)"),
    "gzip in parts": (
        lambda: embedded(mime(*[(BASE64_PART, zipped(9 * N))] * 500)),
        "larger than 1 MiB decoded (the limit)",
    ),
    "gzip in files": (
        lambda: embedded(
            "#cloud-config\nwrite_files:\n"
            + f"- {{path: /a, encoding: gz+b64, content: {zipped(9 * N)}}}\n" * 500
        ),
        "writing its files takes more than 3,000,000 steps (the limit)",
    ),
    "deep YAML": (lambda: pool(f"  x:\n  {'- ' * N}a"), DEEP),
    "deep JSON": (
        lambda: {"a.json": '{"apiVersion": "karpenter.sh/v1", "a": ' + "[" * N + "]" * N + "}"},
        DEEP,
    ),
    "deep HCL": (lambda: terraform("[" * N + "]" * N), DEEP),
    "deep TOML": (lambda: toml(f"a = {'[' * N}{']' * N}"), DEEP),
    "deep TOML key": (lambda: toml("a" + ' . "b c"' * N + " = 1"), DEEP),
    "deep shell": (lambda: standalone("$(" * N + "a" + ")" * N), DEEP),
    "deep eval": (lambda: standalone("eval " * 20_000), "steps (the limit)"),
    "deep template": (lambda: chart("{{ if 1 }}" * N + "{{ end }}" * N), DEEP),
    "deep field": (lambda: chart("{{ " + ".a" * N + " }}"), DEEP),
    "huge scalar": (lambda: pool(f"  x: {'a' * 500 * N}"), "larger than 10 MiB (the limit)"),
    "pool after a huge scalar": (
        lambda: {"a.yaml": f"x: {'a' * 110 * N}\n---\n{POOL}"},
        "larger than 10 MiB (the limit)",
    ),
    "huge unit": (lambda: {"kubelet.service": "a=b\n" * 3 * N}, "larger than 1 MiB (the limit)"),
    "huge script": (lambda: standalone("a\n" * 2 * N), "more than 400,000 parts (the limit)"),
    "huge HCL": (lambda: terraform(f"[{'1,' * 3 * N}]"), "1,000,000 parts (the limit for HCL)"),
    "huge template": (lambda: chart("{{ 1 }}" * N), "more than 200,000 tokens (the limit)"),
    "endless edits": (
        lambda: standalone("echo a > /a\n" + "sed -i s/b/c/ /a\n" * 2000),
        "writing its files takes more than 3,000,000 steps (the limit)",
    ),
    "endless findings": (
        lambda: pool("".join(f"  a{n}: 1\n" for n in range(20_000))),
        "more than 200 findings of `unknown-field` (the limit)",
    ),
    "recursive template": (
        lambda: chart('{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}'),
        "nest more than 50 deep (the limit)",
    ),
    "runaway template": (lambda: chart("{{ range 999999999 }}a{{ end }}"), STEPS),
    "runaway templates": (lambda: chart(*[RUNAWAY] * 5), STEPS),
    "runaway HCL": (lambda: terraform("[for a in range(999): length(range(999))]"), STEPS),
    "recursive module": (lambda: terraform(1, 'module "a" { source = "./" }'), "calls itself"),
    "overlay from outside": (lambda: overlay("resources: [pool.yaml, ../../a]"), "leaves the"),
    "file from outside": (lambda: terraform('file("../../a")'), "outside the project"),
}

CHECKED = {
    "unclosed placeholders": lambda: pool(f"  x: a{'${ {{ $(' * N}"),
    "placeholder lines": lambda: pool("".join(f"  a{n}:\n  ${{a}}\n" for n in range(20_000))),
    "directives in a line": lambda: pool("  x: a" + "{{if 1}}{{end}}" * 10_000),
    "ignore comments": lambda: pool("# nodevet: ignore[missing-limits] a\n" * 30_000 + "  x: 1"),
    "ignored findings": lambda: pool(
        "".join(f"  a{n}: 1 # nodevet: ignore[unknown-field] a\n" for n in range(5000))
    ),
    "appends": lambda: standalone("echo a=b >> /lib/systemd/system/kubelet.service\n" * 5000),
    "wrappers": lambda: standalone("sudo " * N + "a"),
    "secrets in a line": lambda: standalone('token="abcdefgh1" ' * 20_000),
    "placeholders in TOML": lambda: toml(f'a = {"${a}" * 50_000}"'),
    "long key": lambda: pool(f"  ? {'a' * N}\n  : 1"),
}


def checked(folder, files):
    write_files(folder, files | {"beside/pool.yaml": immortal_pool()})
    command = [sys.executable, "-c", CAPPED, "check", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    printed = json.loads(done.stdout)
    report = Report(folder, 1, printed["findings"], printed["skipped"], printed["summary"])
    assert ("beside/pool.yaml", "Never") in report.places(TTL)
    return report


def refusals(report):
    errors = [finding["message"] for finding in report.of("unreadable-input")]
    return "\n".join(errors + [one["reason"] for one in report.skipped])


@pytest.mark.parametrize(("files", "cause"), REFUSED.values(), ids=REFUSED)
def test_the_refusal_names_its_cause(project, files, cause):
    assert cause in refusals(checked(project, files()))


@pytest.mark.parametrize("files", CHECKED.values(), ids=CHECKED)
def test_much_of_one_thing_within_the_limits_is_checked(project, files):
    report = checked(project, files())
    assert not report.of("unreadable-input")
    assert max(len(finding["message"]) for finding in report.findings) < 2500


def test_links_and_pipes_are_not_followed(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    write_files(outside, {"pool.yaml": immortal_pool("outside")})
    os.mkfifo("pipe.yaml")
    links = {"loop.yaml": "loop.yaml", "here": ".", "out.yaml": outside / "pool.yaml"}
    for name, target in links.items():
        os.symlink(target, name)
    assert {one["path"]: one["reason"] for one in checked(project, {}).skipped} == {
        "loop.yaml": "it cannot be opened (Too many levels of symbolic links)",
        "out.yaml": "it is a link that leaves the project",
        "pipe.yaml": "it is not a regular file",
    }


def test_folders_may_be_deeper_than_python_recurses():
    path = "a/" * 1500 + "pool.yaml"
    project = Project(Index(OverlayStore({path: b""})))
    assert project.files_in("a", recursive=True) == [path]


def test_a_large_chart_is_rendered_with_only_some_values_and_never_for_its_tests(lint):
    files = {
        "c/Chart.yaml": "name: c\nversion: 1.0.0",
        "c/templates/pool.yaml": node_pool(spec="weight: {{ .Values.weight }}"),
        "c/templates/_long.tpl": "{{/* " + "a" * 200_000 + " */}}",
        "c/ci/a-values.yaml": "weight: 900",
        **{f"c/envs/{name}/values.yaml": "weight: 900" for name in "abcdefgh"},
    }
    report = lint(files)
    assert len(report.of("schema-violation")) == 7
    assert [one["path"] for one in report.skipped] == ["c/envs/h/values.yaml"]
