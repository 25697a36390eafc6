import json

import pytest

from tests.support.expanding import expanded, reasons

SCRIPT = "ami/files/userdata.sh"
BOOTS = "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh oak\n"


def in_hcl(field, more=""):
    return {"ami/a.pkr.hcl": f'{more}\nbuild {{\n provisioner "shell" {{\n {field}\n }}\n}}\n'}


def in_json(**fields):
    template = {"variables": {"dir": "files"}, "builders": [], "provisioners": [fields]}
    return {"ami/a.json": json.dumps(template)}


@pytest.mark.parametrize(
    "template",
    [
        in_hcl('script = "files/userdata.sh"'),
        in_hcl('scripts = ["ami/files/userdata.sh"]'),
        in_hcl('source = "${path.root}/files/"'),
        in_hcl('script = "${var.unset}/userdata.sh"'),
        in_hcl('scripts = fileset(path.root, "files/*.sh")'),
        in_hcl("script = local.s", 'locals {\n s = "files/userdata.sh"\n}'),
        in_hcl("scripts = try(var.step.scripts, [])")
        | {"ami/x.pkrvars.hcl": 'step = { scripts = ["files/userdata.sh"] }'},
        in_hcl("", 'source "amazon-ebs" "a" {\n user_data_file = "files/userdata.sh"\n}'),
        in_json(script="{{template_dir}}/{{ user `dir` }}/userdata.sh"),
        in_json(source="./files"),
    ],
)
def test_what_packer_runs_or_uploads_is_not_boot_code(lint, template):
    assert lint(template | {SCRIPT: BOOTS}).findings == []


@pytest.mark.parametrize(
    "template",
    [
        in_hcl('script = "files/other.sh"'),
        in_hcl('script = "${path.root}/${var.unset}"'),
        in_hcl('source = "../"'),
        in_json(source="{{template_dir}}"),
        in_json(destination="files/userdata.sh"),
    ],
)
def test_other_scripts_still_are(lint, template):
    assert len(lint(template | {SCRIPT: BOOTS}).of("unpinned-package-upgrade")) == 1


def test_the_units_of_a_baked_script_are_checked_and_its_commands_are_not(lint):
    unit = "[Service]\nExecStart=/usr/bin/containerd\nLimitNPROC=512\n"
    writes = f"{BOOTS}cat > /etc/systemd/system/containerd.service <<EOF\n{unit}EOF\n"
    report = lint(in_json(script="files/userdata.sh") | {SCRIPT: writes})
    assert "LimitNPROC=512" in report.underlined("low-process-limit")
    assert not report.of("unpinned-package-upgrade")


@pytest.mark.parametrize(
    "template",
    [
        in_hcl("script = ["),
        in_hcl("script = local.s", "locals {\n s = local.s\n}"),
        {"a.json": '{"builders": [], "provisioners": ['},
    ],
)
def test_what_cannot_be_read_is_listed(tmp_path, template):
    assert len(reasons(expanded(tmp_path, template))) == 1
