"""Runs the steps of action.yml as a GitHub runner would. Other actions are only recorded."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.integration import outside_environment
from tests.support.shared import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


class Job:
    def __init__(self, workspace, temp, event=None, inputs=None, action=REPOSITORY):
        self._action = action
        self._workspace = workspace
        self._temp = Path(tempfile.mkdtemp(dir=temp))
        self._summary = self._temp / "summary"
        self.context = {
            "github.token": "unused",
            "steps.python.outputs.python-path": sys.executable,
        }
        self.context |= {f"github.event.{name}": value for name, value in (event or {}).items()}
        defaults = {name: one["default"] for name, one in ACTION["inputs"].items()}
        for name, value in (defaults | (inputs or {})).items():
            self.context[f"inputs.{name}"] = self._filled(value)
        self.used = {}
        self.log = ""
        self.status = 0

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
        output = self._temp / "output"
        output.write_text("")
        environment = outside_environment(
            GITHUB_ACTION_PATH=self._action,
            GITHUB_OUTPUT=output,
            GITHUB_STEP_SUMMARY=self._summary,
            GITHUB_SERVER_URL="https://github.invalid",
            RUNNER_TEMP=self._temp,
            **{name: self._filled(value) for name, value in step["env"].items()},
        )
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(
            command, cwd=self._workspace, env=environment, capture_output=True, text=True
        )
        self.log += done.stdout + done.stderr
        self.status = done.returncode
        for name, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
