"""One small project of each kind gives the same findings, however its files were saved."""

import os
import re
import sys
from base64 import b64encode

import pytest

from nodevet.report import FORMATS
from tests.support.repositories import git
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, immortal_pool
from tools.fuzz.projects import SEEDS, read_project

PROJECTS = {path.stem: read_project(path) for path in sorted(SEEDS.iterdir())}
TAKES_TABS = (".json", ".tf", ".conf", ".toml", ".sh")


def accented(text):
    return re.sub(r"(?m)^( *#) (?!nodevet)", r"\1 Zoë’s café: ", text)  # noqa: RUF001


def tabbed(path, text):
    """Here-documents hold YAML, in which a tab is a fault."""
    parts = re.split(r"(?s)(<<-YAML.*?YAML)", text)
    if path.endswith(TAKES_TABS):
        parts[::2] = [re.sub(r"(?m)^( {2})+", "\t", part) for part in parts[::2]]
    return "".join(parts)


WAYS = {
    "byte order mark": lambda _, text: text.encode("utf-8-sig"),
    "CRLF": lambda _, text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda _, text: accented(text).replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda _, text: text.encode("utf-16-be"),
    "accents": lambda _, text: accented(text).encode(),
    "Windows-1252": lambda _, text: accented(text).encode("cp1252"),
    "tabs": lambda path, text: tabbed(path, text).encode(),
    "no last line end": lambda _, text: text.rstrip("\n").encode(),
}


def findings(folder, files, save, monkeypatch):
    # Git reads no UTF-16 in a .gitignore, so neither does nodevet.
    saved = {p: text.encode() if p == ".gitignore" else save(p, text) for p, text in files.items()}
    write_files(folder, saved)
    monkeypatch.chdir(folder)
    report = check(folder)
    read = (one for one in report.findings if "Save the file as UTF-8" not in str(one))
    found = [(one["rule"], one["severity"], one["path"], one["line"]) for one in read]
    return found, report.skipped, report.summary["suppressed"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", PROJECTS)
def test_the_findings_stay_the_same(project, monkeypatch, kind, way):
    usual = findings(project / "a/p", PROJECTS[kind], lambda _, text: text.encode(), monkeypatch)
    assert usual[0]
    assert usual[1] == []
    assert findings(project / "Zoë's [1]/p", PROJECTS[kind], WAYS[way], monkeypatch) == usual


@pytest.mark.parametrize(
    ("typed", "cause"), [("\tname: web", "a tab"), ("  name:\xa0web", "a no-break space")]
)
@pytest.mark.parametrize("placeholder", ["${S}", "{{ .s }}"])
def test_wrong_white_space_is_an_error_despite_a_placeholder(lint, typed, cause, placeholder):
    text = PROJECTS["manifests"]["nodes.yaml"].replace("  name: web", typed)
    report = lint({"nodes.yaml": text.replace("${STAGE}", placeholder).encode()})
    assert cause in report.one("yaml-syntax")["message"]


ODD_NAMES = ["my pool.yaml", "POOL.YML", "节点 é.yaml", "-a [1] #%&.yaml", ".hidden.yaml"]
if os.name != "nt":
    ODD_NAMES += ['a"b*?:\\.yaml', "a\nb\t.yaml"]


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_file_with_an_odd_name_is_checked(lint, project, name, in_git):
    if in_git:
        git(project, "init", "--quiet")
    assert lint({name: immortal_pool()}, "--", name).places(TTL) == [(name, "Never")]


@pytest.mark.parametrize("format", FORMATS)
def test_a_name_that_is_not_utf8_reaches_every_report(project, format):
    try:
        write_files(project, {os.fsdecode(b"caf\xe9.yaml"): immortal_pool()})
    except (OSError, UnicodeError):
        pytest.skip("this file system takes no such name")
    done = run("check", "--format", format)
    assert (done.exit_code, TTL in done.stdout_bytes.decode()) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize(
    "resource",
    [
        'resource "kubectl_manifest" "p" {\nyaml_body = yamlencode(%s)\n}',
        'resource "kubernetes_manifest" "p" {\nmanifest = %s\n}',
    ],
)
def test_a_file_name_that_is_not_utf8_is_a_value_like_any_other(lint, resource):
    spec = '{template = {spec = {expireAfter = one(fileset("ttl", "*"))}}}'
    pool = f'{{apiVersion = "karpenter.sh/v1", kind = "NodePool", spec = {spec}}}'
    report = lint({"main.tf": resource % pool, "ttl/caf\udce9": ""})
    assert any("expireAfter" in one["message"] for one in report.of("schema-violation"))


def test_encoded_user_data_is_read_despite_a_byte_that_is_not_utf8(lint):
    script = b64encode(b"#!/bin/bash\n# caf\xe9\nyum update -y\n/etc/eks/bootstrap.sh a\n").decode()
    main = f"""resource "aws_launch_template" "n" {{ user_data = "{script}" }}
resource "aws_eks_node_group" "n" {{
  launch_template {{ id = aws_launch_template.n.id }}
}}"""
    report = lint({"main.tf": main})
    assert report.of("unpinned-package-upgrade")
