import pytest

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.evaluate.userdata.cloud_init import CloudInit
from nodevet.evaluate.userdata.effects import Effects
from nodevet.evaluate.userdata.payloads import UserData, read_payload
from tests.support.boot import SHEBANG, mime

CONFIG, SHELL = "text/cloud-config", "text/x-shellscript"
APPEND = "list(append)+dict(recurse_array)+str()"


def run(*parts):
    effects = Effects()
    text = Text.of(SourceFile("userdata", mime(*parts)))
    CloudInit(effects).run(read_payload(UserData(text), None).parts)
    return " ".join(command.name for command in effects.commands)


def named(name, command):
    return f'{SHELL}\nContent-Disposition: attachment; filename="{name}"', SHEBANG + command


def test_boothooks_come_first_and_scripts_run_by_name():
    config = (CONFIG, "runcmd: [f]\nbootcmd: [b]")
    scripts = named("z.sh", "g"), (SHELL, f"{SHEBANG}e"), named("a.sh", "d")
    early = (f"{SHELL}-per-boot", f"{SHEBANG}c"), ("text/cloud-boothook", f"{SHEBANG}a")
    assert run(config, *scripts, *early) == "a b c d e f g"


def test_a_script_overwrites_an_earlier_one_of_its_name():
    assert run(named("a.sh", "a"), named("a.sh", "b")) == "b"


@pytest.mark.parametrize(
    ("header", "key", "commands"),
    [
        ("", "", "c"),
        (f"\nMerge-Type: {APPEND}", "", "a b c"),
        ("", f"merge_how: {APPEND}", "a b c"),
        ("", "merge_type: list(prepend)+dict(recurse_list)", "c a b"),
        ("", "merge_how: [{name: list, settings: [append]}, [dict, recurse_list]]", "a b c"),
        ("", "merge_how: list(append)+dict()", "a b"),
        ("", "merge_how: list()+dict(recurse_list)", "c b"),
        ("", "merge_how: ${how}", "a b c"),
    ],
)
def test_a_later_cloud_config_says_how_lists_merge(header, key, commands):
    assert run((CONFIG, "runcmd: [a, b]"), (CONFIG + header, f"runcmd: [c]\n{key}")) == commands


def test_a_later_cloud_config_leaves_other_keys_alone():
    assert run((CONFIG, "bootcmd: [a]"), (CONFIG, "runcmd: [b]")) == "a b"
