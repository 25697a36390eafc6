"""What the first release documented still works. `names.json` was recorded from that release."""

import json
import re
import shlex

import pytest
import yaml

from tests.support.actions import ACTION
from tests.support.extras import needs_cel
from tests.support.released import (
    BASELINE,
    change_nodes,
    fields_in,
    probing_policies,
    released,
    stored_project,
)
from tests.support.running import run
from tests.support.shared import REPOSITORY

NAMES = released("names")


@pytest.fixture
def changed(project):
    change_nodes(stored_project(project))
    (project / BASELINE).rename(project / "accepted.json")
    return project


@pytest.mark.parametrize("command", NAMES["flags"])
def test_flags(command):
    shown = re.findall(r"--[a-z-]+", run(*command.split()[1:], "--help").stdout)
    assert set(NAMES["flags"][command]) - set(shown) == set()


@needs_cel
@pytest.mark.parametrize(("arguments", "status"), NAMES["exit statuses"].items())
def test_exit_statuses(changed, arguments, status):
    done = run(*shlex.split(arguments), stdin=(changed / "later/pool.yaml").read_text())
    assert done.exit_code == status, done.stderr
    assert "internal error" not in done.stderr


@needs_cel
@pytest.mark.parametrize("arguments", NAMES["JSON fields"])
def test_json_fields_and_their_types(changed, arguments):
    fields = set(fields_in(json.loads(run(*arguments.split()).stdout)))
    fields |= {field.partition(":")[0] for field in fields}
    assert set(NAMES["JSON fields"][arguments]) - fields == set()


def test_rule_ids_and_their_areas(project):
    areas = {one["id"]: one["area"] for one in json.loads(run("rules", "--format=json").stdout)}
    assert {rule: areas.get(rule) for rule in NAMES["rules"]} == NAMES["rules"]


@needs_cel
def test_policy_variables_and_functions(project):
    (stored_project(project) / ".nodevet.yaml").write_text(probing_policies(NAMES["policies"]))
    done = run("check", "--format=json")
    assert done.exit_code == 1, done.stderr
    fired = {one["rule"] for one in json.loads(done.stdout)["findings"]}
    assert [one for at, one in enumerate(NAMES["policies"]) if f"probe-{at}" not in fired] == []


def test_action_inputs_with_their_defaults_and_outputs():
    defaults = {name: one["default"] for name, one in ACTION["inputs"].items()}
    expected = NAMES["action inputs"] | {"only-new": "auto"}  # the changelog has this one
    assert {name: defaults.get(name) for name in expected} == expected
    assert set(NAMES["action outputs"]) <= set(ACTION["outputs"])


def test_hook_ids():
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert set(NAMES["hooks"]) <= {hook["id"] for hook in hooks}
