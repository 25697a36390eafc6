"""However boot code is nested, a finding underlines the text that caused it."""

import base64
import gzip
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from textwrap import indent

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support.boot import CUSTOM, SHEBANG, embedded, mime
from tests.support.manifests import node_class
from tests.support.running import check, write_files

CAUSE = "LimitNPROC=512"
PATH = "/etc/systemd/system/containerd.service.d/limits.conf"
STYLES = st.sampled_from(["|", ">", "'", '"'])
COMMENTS = st.text("abé漢😀 :#", max_size=12).map(lambda words: f"# {words}.\n")


def scalar(key, text, style, width):
    node = yaml.MappingNode(
        "tag:yaml.org,2002:map",
        [
            (
                yaml.ScalarNode("tag:yaml.org,2002:str", key),
                yaml.ScalarNode("tag:yaml.org,2002:str", text, style=style),
            )
        ],
    )
    written = yaml.serialize(node, width=width, allow_unicode=True)
    assume(yaml.safe_load(written) == {key: text})  # PyYAML may fold an indented line, changing it
    return written


def nested(text, depth):
    return indent(text, " " * depth)


@st.composite
def classes(draw):
    unit = f"{draw(COMMENTS)}[Service]\n{CAUSE}\n"
    if draw(st.booleans()):
        content = nested(scalar("content", unit, draw(STYLES), 10_000), 4)
        kind, code = (
            "text/cloud-config",
            f"#cloud-config\nwrite_files:\n  - path: {PATH}\n{content}",
        )
    else:
        writers = [f"cat > {PATH} <<E\n{unit}E\n", f"cat <<'E' | tee {PATH}\n{unit}E\n"]
        code = draw(st.sampled_from([*writers, f"echo '{unit}' > {PATH}\n"]))
        for level in range(draw(st.integers(0, 3))):
            runners = [
                f"bash <<'L{level}'\n{code}L{level}\n",
                f"f{level}() {{\n{code}}}\nf{level}\n",
            ]
            runners += [f"cat > /s{level} <<'L{level}'\n{code}L{level}\nsh /s{level}\n"]
            code = draw(COMMENTS) + draw(st.sampled_from(runners))
        kind, code = "text/x-shellscript", SHEBANG + code
    user_data = mime((kind, code)) if draw(st.booleans()) else code
    style = draw(STYLES)
    width = 10_000 if style == '"' else draw(st.integers(20, 100))  # `\` would split a word
    return node_class(family="Custom") + nested(scalar("userData", user_data, style, width), 2)


@given(classes(), st.sampled_from(["\n", "\r\n"]))
def test_the_cause_is_underlined(manifest, line_end):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_files(folder, {"class.yaml": manifest.replace("\n", line_end).encode()})
        assert check(Path(folder)).underlined("low-process-limit") == [CAUSE]


@pytest.mark.parametrize("pack", [bytes, partial(gzip.compress, mtime=0)], ids=["plain", "gzip"])
def test_encoded_text_falls_back_to_its_scalar(lint, pack):
    encoded = base64.b64encode(pack(f"{SHEBANG}sysctl kernel.pid_max=9\n".encode())).decode()
    assert lint(embedded(encoded, CUSTOM)).underlined("low-process-limit") == [encoded]


def test_a_gzip_bomb_is_refused(lint):
    encoded = base64.b64encode(gzip.compress(b"#" * 5_000_000, mtime=0)).decode()
    assert "1 MiB" in lint(embedded(encoded, CUSTOM)).one("unreadable-input")["message"]


def test_shell_that_does_not_parse_is_skipped_from_there(lint):
    report = lint({"userdata.sh": f"{SHEBANG}sysctl kernel.pid_max=9\nls && && ls\n"})
    assert report.of("low-process-limit")
    assert "line 3" in report.skipped[0]["reason"]
