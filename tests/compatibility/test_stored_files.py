"""What the first release stored still opens, and hides the same findings.

`project` has its settings, an advisory file, ignore comments and the baseline that it wrote.
`findings.json` is what it reported there: as stored, without the baseline, and without the comments
too.
"""

import json

import pytest

from tests.support.extras import needs_cel
from tests.support.released import BASELINE, disarm_comments, findings_in, released, stored_project
from tests.support.running import run

pytestmark = needs_cel

FINDINGS = released("findings")
RULES = {*released("names")["rules"], "team-label"}
# The first release missed that this pin is older than any image for the class's Kubernetes 1.33.
MISSED = "plain/classes.yaml:8: error unusable-ami-selector EC2NodeClass/default"


@pytest.fixture
def stored(project):
    return stored_project(project)


def found():
    """The findings of the rules that the first release had, but for the one that it missed."""
    done = run("check", "--format", "json")
    assert (done.exit_code in (0, 1), done.stderr) == (True, "")
    findings = [one for one in json.loads(done.stdout)["findings"] if one["rule"] in RULES]
    lines = findings_in({"findings": findings})
    lines.remove(MISSED)
    return lines


def test_only_what_came_after_the_baseline_is_reported(stored):
    assert found() == FINDINGS["as stored"]


def test_the_settings_and_comments_hide_and_grade_the_same_findings(stored):
    (stored / BASELINE).unlink()
    assert found() == FINDINGS["without the baseline"]


def test_what_the_comments_hide_is_still_found_without_them(stored):
    (stored / BASELINE).unlink()
    disarm_comments(stored)
    assert found() == FINDINGS["without the comments"]


def test_the_advisory_file_is_read(stored):
    (stored / BASELINE).unlink()
    printed = run("check", "--select", "known-bad-ami", "--format", "json").stdout
    messages = [one["message"] for one in json.loads(printed)["findings"]]
    assert ["our-image-pull-stall" in message for message in messages] == [True, True]


def test_rewriting_a_part_of_the_baseline_keeps_the_rest(stored):
    assert run("baseline", "later").exit_code == 0
    assert found() == []
