"""Every rule has a page, and the page's examples are true."""

import re
import shlex
from pathlib import Path

import pytest

import nodevet_rules
from nodevet.check.registry import built_in_rules, page_of

RULES = built_in_rules()
EXAMPLE = re.compile(r'^```\w* file=(\S+)(?: args="(.*)")?\n((?:.*\n)*?)```$', re.MULTILINE)


def section(rule, title):
    return page_of(rule).split(f"\n## {title}\n")[1].split("\n## ")[0]


def run_example(lint, rule, title):
    blocks = EXAMPLE.findall(section(rule, title))
    assert blocks
    arguments = [word for _, args, _ in blocks for word in shlex.split(args)]
    return lint({name: content.encode() for name, _, content in blocks}, *arguments)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_bad_example_is_reported(lint, rule):
    assert run_example(lint, rule, "Bad").of(rule.id)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_good_example_is_not_reported_and_has_no_error(lint, rule):
    report = run_example(lint, rule, "Good")
    assert not report.of(rule.id)
    assert [finding for finding in report.findings if finding["severity"] == "error"] == []


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_page_opens_with_id_and_summary_and_has_a_source(rule):
    assert page_of(rule).startswith(f"# {rule.id}\n\n{rule.summary}.\n")
    assert any(source in section(rule, "Sources") for source in ("https://", "`docs/"))


def test_every_rule_module_has_a_page():
    modules = Path(nodevet_rules.__file__).parent.glob("*/[!_]*.py")
    assert {module.stem.replace("_", "-") for module in modules} == set(RULES)
