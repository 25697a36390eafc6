import base64
import json
from textwrap import indent

import pytest

from tests.support.boot import (
    AL2,
    FULL_UNIT,
    SHEBANG,
    drop_in,
    embedded,
    full_unit,
    mime,
    script,
    standalone,
    writes,
    writes_drop_in,
)
from tests.support.manifests import node_class

UNIT_PATH = "/etc/systemd/system/containerd.service"
WITHOUT_NPROC = FULL_UNIT.replace("LimitNPROC=infinity\n", "")
EDITS_UNIT = writes_drop_in("LimitNOFILE=1048576")
RESTART = "systemctl restart containerd"
SHELL = "text/x-shellscript"


def cloud_config(body):
    return embedded(mime(("text/cloud-config", f"#cloud-config\n{body}")), AL2)


def unit_in_cloud_config(style, unit):
    entry = f"write_files:\n  - path: {UNIT_PATH}\n    content: {style}\n"
    return cloud_config(entry + indent(unit, "      "))


def test_a_unit_that_nothing_launches_is_fixed_without_the_unsafe_flag(mend):
    changes = mend("missing-limit-nproc", full_unit("LimitNPROC"), safe_only=True)
    assert changes == ["+LimitNPROC=infinity"]


@pytest.mark.parametrize("holding", [script, standalone])
def test_every_edit_of_user_data_is_unsafe(mend, holding):
    files = holding(writes(UNIT_PATH, WITHOUT_NPROC))
    assert mend("missing-limit-nproc", files, safe_only=True) == []
    assert [line.split() for line in mend("missing-limit-nproc", files)] in (
        [["+", "LimitNPROC=infinity"]],
        [["+LimitNPROC=infinity"]],
    )


def test_a_unit_that_terraform_wires_to_a_node_group_is_unsafe(mend):
    files = {
        "containerd.service": WITHOUT_NPROC,
        "main.tf": f"""
            resource "aws_launch_template" "nodes" {{
              user_data = base64encode(<<-EOT
                #!/bin/bash
                cat > {UNIT_PATH} <<'END'
                ${{file("${{path.module}}/containerd.service")}}
                END
                /etc/eks/bootstrap.sh main
              EOT
              )
            }}
            """,
    }
    assert mend("missing-limit-nproc", files, safe_only=True) == []
    assert mend("missing-limit-nproc", files) == ["+LimitNPROC=infinity"]


def test_a_new_line_has_the_indentation_of_every_layer(mend):
    files = unit_in_cloud_config("|", WITHOUT_NPROC)
    assert mend("missing-limit-nproc", files) == [f"+{' ' * 10}LimitNPROC=infinity"]


@pytest.mark.parametrize(
    "files",
    [
        unit_in_cloud_config(">", WITHOUT_NPROC.replace("\n", "\n\n")),
        unit_in_cloud_config("", json.dumps(WITHOUT_NPROC)),
        script(
            f"echo {base64.b64encode(WITHOUT_NPROC.encode()).decode()} | base64 -d >{UNIT_PATH}"
        ),
        {"containerd.service": f"{WITHOUT_NPROC}#LimitNPROC=infinity\n"},
        {"containerd.service": f"{WITHOUT_NPROC}LimitNPROCS=infinity\n"},
    ],
)
def test_folded_quoted_encoded_and_half_written_units_are_left(mend, files):
    assert mend("missing-limit-nproc", files) == []


def test_fixes_for_one_place_are_made_in_rounds(mend):
    files = {"containerd.service": "[Service]\nExecStart=/usr/bin/containerd\nKillMode=mixed\n"}
    added = ["+Delegate=yes", "+OOMScoreAdjust=-999", "+TasksMax=infinity"]
    assert sorted(mend("unsafe-runtime-unit", files)) == added


def test_execstart_is_reset_above_an_ignore_comment(mend, project):
    lines = "# nodevet: ignore[removed-kubelet-flag] old\nExecStart=/bin/a \\\n  --b"
    ((path, _),) = (files := drop_in(lines)).items()
    mend("execstart-not-reset", files)
    assert (project / path).read_text() == f"[Service]\nExecStart=\n{lines}\n"


def test_only_letter_case_is_mended_in_a_setting(mend):
    changes = mend("ignored-unit-setting", drop_in("limitnofile=1048576\nTaskMax=infinity"))
    assert changes == ["-limitnofile=1048576", "+LimitNOFILE=1048576"]


@pytest.mark.parametrize(
    ("code", "added"),
    [
        (RESTART, ["+    systemctl daemon-reload"]),
        (f"if test -e /a; then\n  sudo {RESTART}\nfi", ["+      sudo systemctl daemon-reload"]),
        (f"test -e /a &&\n  {RESTART}", []),
        (f"true; {RESTART}", []),
    ],
)
def test_a_reload_goes_before_a_restart_that_opens_its_line(mend, code, added):
    assert mend("missing-daemon-reload", script(EDITS_UNIT + code)) == added


@pytest.mark.parametrize(
    ("item", "added"),
    [
        (RESTART, ["+      - systemctl daemon-reload"]),
        (f'"{RESTART}"', ['+      - "systemctl daemon-reload"']),
        (f"true;\n    {RESTART}", []),
        (f">\n    true;\n    {RESTART}", []),
        ("[systemctl, restart, containerd]", []),
    ],
)
def test_a_reload_in_a_list_of_commands_is_an_item(mend, item, added):
    unit = f"write_files:\n  - path: {UNIT_PATH}.d/a.conf\n    content: '[Service]'\n"
    assert mend("missing-daemon-reload", cloud_config(f"{unit}runcmd:\n  - {item}")) == added


@pytest.mark.parametrize("space", ["\n", "\n\n  ", "  "])
def test_space_before_a_shebang_goes(mend, project, space):
    mend("bad-shebang", embedded(mime((SHELL, f"{space}{SHEBANG}true"))))
    expected = embedded(mime((SHELL, f"{SHEBANG}true")))["class.yaml"]
    assert (project / "class.yaml").read_text() == expected


@pytest.mark.parametrize(
    ("good", "bad"),
    [("\n--B--", ""), ("--B--", "--B\n\n"), ('"B"\n\n', '"B"\n'), ("script\n\n", "script\n")],
)
def test_mime_gets_its_blank_line_and_closing_delimiter(mend, project, good, bad):
    whole = mime((SHELL, f"{SHEBANG}if true; then\n  true\n  fi"))
    header = "  userData: |+\n"
    mend(
        "broken-mime", {"a.yaml": node_class() + header + indent(whole.replace(good, bad), "    ")}
    )
    assert (project / "a.yaml").read_text().rstrip() == node_class() + header + indent(
        whole, "    "
    )


def test_a_misspelt_closing_delimiter_is_left(mend):
    assert mend("broken-mime", embedded(mime((SHELL, f"{SHEBANG}true"), end="--C--"))) == []
