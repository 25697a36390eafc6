"""Scanned text is never obeyed by what reads a report, and a secret is never in one."""

import base64
import json
import os
import re
import sys
from xml.etree import ElementTree

import pytest

from nodevet.report import FORMATS
from nodevet.report.markup import prose
from tests.support.manifests import node_class, node_pool
from tests.support.running import run, write_files
from tests.support.samples import repeated_key

ODD = "\x1b[2J##[error]<img src=x>|[a](b)\u202e]]>"
SECRET = "hunter2-Correct-Horse"
PARSERS = dict.fromkeys(("json", "sarif", "gitlab"), json.loads) | {"junit": ElementTree.fromstring}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
@pytest.mark.parametrize("format", FORMATS)
def test_odd_names_and_text_are_shown_and_not_obeyed(project, format):
    name = os.fsdecode(b"::warning::\xff\n::error::") + f"{ODD}.yaml"
    line = f"{json.dumps(ODD)}: 1  # ##[error]"
    write_files(project, {name: repeated_key(line), f"{name}.json": b"karpenter.sh/v1\0"})
    done = run("check", "--select", "duplicate-key", "--format", format)
    assert done.exit_code == 1
    lines = done.stdout.split("\n")
    assert all(line.isprintable() and "##[" not in line for line in lines)
    assert sum(line.lstrip().startswith("::") for line in lines) == (format == "github")
    if format in PARSERS:
        assert len(PARSERS[format](done.stdout))
    if format == "markdown":
        assert not re.search(r"<img|\[a\]", done.stdout)
        assert {line.count("|") for line in lines if line.startswith("|")} == {5}


def test_markdown_links_no_address_and_mentions_no_one():
    assert prose("ask @ops at https://a.example or `*b*`") == (
        "ask `@ops` at `https://a.example` or <code>&#42;b&#42;</code>"
    )


@pytest.mark.parametrize("format", FORMATS)
def test_no_secret_is_printed_beside_another_finding(project, format):
    script = f"#!/bin/bash\nexport DB_PASSWORD={SECRET}; yum update -y\n"
    encoded = base64.b64encode(script.encode()).decode()
    files = {
        "a/class.yaml": node_class(user_data=script),
        "b/class.yaml": node_class(spec=f"userData: {encoded}"),
        "c/pool.yaml": repeated_key(f"password: {SECRET}"),
        "d/class.yaml": node_class(spec=f"detailedMonitoring: {SECRET}  # token: {SECRET}"),
    }
    write_files(project, files)
    output = run("check", "--format", format).stdout
    assert "c/pool.yaml" in output
    assert "hunter2" not in output
    assert encoded[20:40] not in output


def test_no_fingerprint_depends_on_a_secret(project):
    def report(secret):
        write_files(project, {"a.yaml": node_pool(spec=f"limits: {{token: {secret}}}\n" * 2)})
        run("baseline", "--baseline", "accepted.txt")
        (scan,) = json.loads(run("check", "--format", "sarif").stdout)["runs"]
        fingerprints = [result["partialFingerprints"] for result in scan["results"]]
        return fingerprints, (project / "accepted.txt").read_text()

    assert report(SECRET)[0]
    assert report(SECRET) == report("a-shorter-one")
