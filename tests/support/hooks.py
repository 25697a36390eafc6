"""A clone in which Git, through real pre-commit or prek, runs this tree's hooks."""

import os
import re
import subprocess
import sysconfig

import yaml

from tests.support.integration import outside_environment
from tests.support.repositories import git
from tests.support.running import write_files
from tests.support.shared import REPOSITORY

RUNNERS = ("pre-commit", "prek")
CONFIGURATION = ".pre-commit-config.yaml"
PROGRAMS = sysconfig.get_path("scripts")
HOOKS = {
    one["id"]: one for one in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
}

_FINDING = re.compile(r"^\W*?([\w.][^\s:]*):\d+:\d+: (?:error|warning)\[([\w-]+)\]", re.MULTILINE)


def configuration(hook="nodevet", **options):
    """One hook of the manifest, which runs the installed command and so builds no environment."""
    local = HOOKS[hook] | {"language": "system", "additional_dependencies": []} | options
    del local["minimum_pre_commit_version"]
    return {CONFIGURATION: yaml.safe_dump({"repos": [{"repo": "local", "hooks": [local]}]})}


class Clone:
    def __init__(self, folder, runner, home):
        self.folder, self.runner, self.log = folder, runner, ""
        self.environment = outside_environment(
            PATH=os.pathsep.join([PROGRAMS, *os.get_exec_path()]),
            PYTHONPATH=os.pathsep.join(str(REPOSITORY / a) for a in ("lint", "rules", "schemas")),
            PRE_COMMIT_HOME=home,
            PREK_HOME=home,
            GIT_EDITOR="true",
            NODEVET_DEBUG=1,
        )

    def git(self, *arguments):
        """Run Git without the hooks."""
        return git(self.folder, "-c", f"core.hooksPath={os.devnull}", *arguments)

    def write(self, files):
        """None deletes a file."""
        write_files(self.folder, {name: one for name, one in files.items() if one is not None})
        for name in (name for name in files if files[name] is None):
            (self.folder / name).unlink()

    def stage(self, files):
        self.write(files)
        self.git("add", "--all")

    def has(self, files):
        """Commit without the hooks."""
        self.stage(files)
        self.git("commit", "--allow-empty", "--message=Earlier")

    def commit(self, files, *options):
        self.stage(files)
        return self.hooked("commit", "--message=Change", *options)

    def hooked(self, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        return self._refusals("git", *identity, *arguments)

    def run(self, *arguments):
        return self._refusals(os.path.join(PROGRAMS, self.runner), *arguments)

    def _refusals(self, *command):
        """Return the file and rule of each finding. The command must fail just if there is one."""
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8"
        )
        self.log = done.stdout + done.stderr
        found = sorted(_FINDING.findall(self.log))
        assert bool(done.returncode) == (bool(found) or "were modified" in self.log), self.log
        return found
