"""Runs the steps of action.yml as a GitHub runner would. Other actions are only recorded."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.integration import outside_environment
from tests.support.repositories import git
from tests.support.shared import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
CLONES = {
    "whole": [],
    "shallow": ["--depth=1"],
    "blobless": ["--depth=1", "--filter=blob:none"],
    "treeless": ["--filter=tree:0"],
    "sparse": ["--depth=1", "--filter=blob:none", "--sparse"],
}


def sha(repository, name):
    return git(repository, "rev-parse", name).strip()


def check_out(url, branch, folder, clone="shallow"):
    """A sparse clone has the folder `nodes`."""
    git(folder.parent, "clone", *CLONES[clone], f"--branch={branch}", url, folder.name)
    if clone == "sparse":
        git(folder, "sparse-checkout", "set", "nodes")
    return folder


class Job:
    def __init__(self, workspace, temp, event=None, inputs=None, action=REPOSITORY, **variables):
        self.variables = variables
        self._action = action
        self._workspace = workspace
        self._temp = Path(tempfile.mkdtemp(dir=temp))
        self._summary = self._temp / "summary"
        self.context = {
            "github.token": "unused",
            "steps.python.outputs.python-path": sys.executable,
        }
        self.context |= {f"github.event.{name}": value for name, value in (event or {}).items()}
        self.log = ""
        self.given(inputs or {})

    def given(self, inputs):
        """Begin a use of the action."""
        defaults = {name: one["default"] for name, one in ACTION["inputs"].items()}
        for name, value in (defaults | inputs).items():
            self.context[f"inputs.{name}"] = self._filled(value)
        self.used = {}
        self.status = 0
        return self

    @property
    def summary(self):
        return self._summary.read_text()

    @property
    def annotations(self):
        """Each as its level, file and title."""
        found = re.findall(r"^::(\w+) (.*?)::", self.log, re.MULTILINE)
        parsed = [(level, dict(p.split("=") for p in rest.split(","))) for level, rest in found]
        return [(level, one.get("file"), one["title"]) for level, one in parsed]

    def run(self, steps):
        for step in steps:
            if self.status or not self._holds(step.get("if")):
                continue
            if "uses" in step:
                given = {name: self._filled(str(value)) for name, value in step["with"].items()}
                self.used[step["uses"].partition("@")[0]] = given
            else:
                self._shell(step)
        return self

    def _holds(self, condition):
        return condition is None or self.context.get(re.fullmatch(r"(\S+) != ''", condition)[1])

    def _filled(self, text):
        def value(match):
            options = (self.context.get(name.strip()) for name in match[1].split("||"))
            return next(filter(None, options), "")

        return re.sub(r"\$\{\{(.*?)\}\}", value, text)

    def _shell(self, step):
        output, exported = self._temp / "output", self._temp / "exported"
        output.write_text("")
        exported.write_text("")
        environment = outside_environment(
            GITHUB_ACTION_PATH=self._action,
            GITHUB_OUTPUT=output,
            GITHUB_STEP_SUMMARY=self._summary,
            GITHUB_ENV=exported,
            RUNNER_TEMP=self._temp,
            **{"GITHUB_SERVER_URL": "https://github.invalid", **self.variables},
            **{name: self._filled(value) for name, value in step["env"].items()},
        )
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(
            command, cwd=self._workspace, env=environment, capture_output=True, text=True
        )
        self.log += done.stdout + done.stderr
        self.status = done.returncode
        self.variables |= dict(line.split("=", 1) for line in exported.read_text().splitlines())
        for name, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
