"""A byte order mark or CRLF is an error only where it reaches the node and breaks its boot."""

import pytest

from tests.support.boot import AL2, AL2023, BOTTLEROCKET, SHEBANG, launch_template, mime
from tests.support.manifests import node_class

BOM = "\ufeff"
SCRIPT = f"{SHEBANG}mkdir /data\n"
MIME = mime(("text/x-shellscript", SCRIPT))
TOML = "[settings.kernel]\nlockdown = 'none'\n"
FILE = 'file("boot")'


def crlf(text):
    return text.replace("\n", "\r\n")


def of_class(expression=FILE, image=AL2023):
    body = f'templatefile("class.tpl", {{ data = {expression} }})'
    return {
        "class.tpl": node_class(ami=f"alias: {image}") + "  userData: ${jsonencode(data)}\n",
        "main.tf": f'resource "kubectl_manifest" "class" {{\n  yaml_body = {body}\n}}\n',
    }


def of_module(expression=FILE, groups="self_managed_node_groups"):
    source = 'source = "terraform-aws-modules/eks/aws"\nversion = "19.21.0"'
    group = f"{groups} = {{ web = {{ pre_bootstrap_user_data = {expression} }} }}"
    return {"main.tf": f'module "eks" {{\n{source}\n{group}\n}}\n'}


def of_chart(code):
    user_data = f"  userData: |\n    {code}\n"
    return {
        "Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "templates/class.yaml": node_class(ami=f"alias: {AL2023}") + user_data,
    }


def around(part):
    return launch_template(f'base64encode(templatefile("outer", {{ code = {FILE} }}))') | {
        "outer": mime(part)
    }


WRITES_IT = f'"{SHEBANG[:-1]}\\necho ${{filebase64("boot")}} | base64 -d > /a\\n/a\\n"'


def boot_findings(lint, files, content):
    files = {name: text.encode() for name, text in files.items()}
    saved = content if isinstance(content, bytes) else content.encode()
    report = lint(files | {"boot": saved}, "--select", "boot")
    assert report.skipped == []
    return [(one["rule"], one["severity"], one["path"], one["line"]) for one in report.findings]


@pytest.mark.parametrize(
    ("files", "content", "rule", "line"),
    [
        (of_class(), BOM + SCRIPT, "bad-shebang", 1),
        (of_class(), BOM + MIME, "broken-mime", 1),
        (of_class(image=BOTTLEROCKET), BOM + TOML, "user-data-wrong-format", 1),
        (of_class(WRITES_IT), crlf(SCRIPT), "bad-shebang", 1),
        (launch_template('filebase64("boot")', "AL2_x86_64"), BOM + SCRIPT, "bad-shebang", 1),
        (launch_template('filebase64("boot")'), BOM + "#cloud-config\na: b\n", "bad-shebang", 1),
        (launch_template('filebase64("boot")'), MIME.encode("utf-16"), "broken-mime", 1),
        (launch_template('filebase64("boot")'), SHEBANG + crlf("# a\nls\n"), "shell-syntax", 3),
        (around(("text/x-shellscript", "${code}")), BOM + SCRIPT, "bad-shebang", 1),
        (around(("text/x-shellscript", SHEBANG + "${code}")), crlf(SCRIPT), "shell-syntax", 2),
        (of_module(), crlf(SCRIPT), "shell-syntax", 2),
        (of_module('templatefile("boot", {})'), crlf(SCRIPT), "shell-syntax", 2),
        (of_module(), BOM + SCRIPT, "shell-syntax", 1),
    ],
)
def test_what_breaks_the_boot_is_an_error_in_that_file(lint, files, content, rule, line):
    assert boot_findings(lint, files, content) == [(rule, "error", "boot", line)]


@pytest.mark.parametrize(
    ("files", "content"),
    [
        (of_class('templatefile("boot", {})'), BOM + crlf(SCRIPT)),
        (of_class(f'trimprefix({FILE}, "\\ufeff")'), BOM + SCRIPT),
        (of_class(f"yamldecode({FILE}).script"), BOM + crlf("script: |\n  #!/bin/bash\n  ls\n")),
        (of_class(), SHEBANG + crlf("ls\n")),
        (of_class(), crlf(MIME)),
        (of_chart('{{- .Files.Get "boot" | nindent 4 }}'), BOM + crlf(SCRIPT)),
        (of_chart('{{- tpl (.Files.Get "boot") . | nindent 4 }}'), crlf(SCRIPT + "{{ 1\n-}}\n")),
        (of_class(image=AL2), BOM + SCRIPT),
        (of_class(image=BOTTLEROCKET), crlf(TOML)),
        (launch_template('filebase64("boot")'), crlf(MIME)),
        (around(("text/x-shellscript", "${code}")), crlf(SCRIPT)),
        (around(("text/cloud-config", "${code}")), BOM + crlf("#cloud-config\nruncmd: [ls]\n")),
        (of_module(groups="eks_managed_node_groups"), crlf(SCRIPT)),
        (of_module(f'replace({FILE}, "\\r\\n", "\\n")'), crlf(SCRIPT)),
        ({"main.tf": crlf(of_module()["main.tf"])}, crlf(SCRIPT)),
    ],
)
def test_what_is_removed_on_the_way_is_silent(lint, files, content):
    assert boot_findings(lint, files, content) == []


def test_a_chart_that_encodes_a_script_keeps_its_line_ends(lint):
    files = of_chart('#!/bin/bash\n    echo {{ .Files.Get "boot" | b64enc }} | base64 -d > /a')
    assert boot_findings(lint, files, SCRIPT) == []
    assert boot_findings(lint, files, crlf(SCRIPT))[0][:2] == ("bad-shebang", "error")
