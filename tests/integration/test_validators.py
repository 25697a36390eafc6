"""Independent validators accept the action and the documented files, and refuse broken ones."""

import re
import shutil
import subprocess

import pytest

from tests.support.actions import ACTION
from tests.support.integration import documented_files
from tests.support.repositories import commit
from tests.support.shared import REPOSITORY

WORKFLOWS = [name for name in documented_files() if name.startswith(".github/")]
SCHEMA = ("check-jsonschema", "--builtin-schema")


@pytest.mark.parametrize(
    ("command", "files", "right", "wrong"),
    [
        ((*SCHEMA, "vendor.github-actions"), ["action.yml"], "shell: bash", ""),
        ((*SCHEMA, "vendor.github-workflows"), WORKFLOWS, "runs-on", "run-on"),
        ((*SCHEMA, "vendor.gitlab-ci"), [".gitlab-ci.yml"], "when: always", "when: ever"),
        (("zizmor", "--offline"), ["action.yml"], '"$STATUS"', "${{ inputs.paths }}"),
        (("zizmor", "--offline"), WORKFLOWS, "credentials: false", "credential: false"),
        (("actionlint",), WORKFLOWS, "sarif:", "serif:"),
    ],
)
def test_validators(project, command, files, right, wrong):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    tree = documented_files() | {"action.yml": (REPOSITORY / "action.yml").read_text()}
    if command[0] == "actionlint":  # it checks the inputs of a local action
        tree = {name: re.sub(r"uses: \./\S+", "uses: ./", text) for name, text in tree.items()}
    for text, passes in ((right, True), (wrong, False)):
        commit(project, tree | {name: tree[name].replace(right, text) for name in files})
        done = subprocess.run([*command, *files], capture_output=True, text=True)
        assert (done.returncode == 0) == passes, done.stdout + done.stderr


def test_the_page_names_every_input():
    page = (REPOSITORY / "docs/ci.md").read_text()
    assert [name for name in ACTION["inputs"] if f"`{name}`" not in page] == []
