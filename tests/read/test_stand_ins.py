"""Placeholders in words, and in the syntax of less common tools."""

import pytest

from nodevet.read.stand_ins import asks_to_be_replaced
from tests.support.manifests import node_class, node_pool

STAND_INS = """injected-by-deployer REPLACE_ME replaceMe changeme CHANGE-ME to-be-set TBD todo
your-subnet-id subnet-id-goes-here al2023@set-by-ci will-be-overridden override-in-env not-set
KarpenterNodeRole-PLACEHOLDER fill-me-in replace-with-role REPLACE patched.by.overlay
ami-todo todo-role todo-fill-in web-TODO"""
NAMES = """replace-unhealthy override-unmanaged managed-by-karpenter created-by-terraform set-a
daemon-set sidecar-injected yourself here-maps update-at-night me-south-1 30x mastodon Never
todo-api my-todo TodoApp runner-scale-set-with-dind daemon-set-per-zone placeholder-pods"""


@pytest.mark.parametrize("value", STAND_INS.split())
def test_words_that_ask_to_be_replaced(value):
    assert asks_to_be_replaced(value)


@pytest.mark.parametrize("value", NAMES.split())
def test_real_names_and_real_slips_are_kept_apart(value):
    assert not asks_to_be_replaced(value)


@pytest.mark.parametrize("form", ["?", "web-?", '"?"', "?-web"])
@pytest.mark.parametrize(
    "blank",
    [
        *("#{Name}", "#{App.Name}#", "[[ .name ]]", "<%= name %>", "@NAME@", "@@NAME@@"),
        *("set-by-ci", "%s", "%[1]s", "%(app.name)s", "[% name %]", "[[ name | lower ]]"),
    ],
)
def test_only_the_value_with_the_placeholder_is_unknown(lint, blank, form):
    name = form.replace("?", blank)
    pool = node_pool(name, ref=name, template=f"expireAfter: {name}", spec="weight: 500")
    report = lint({"nodes.yaml": f"{pool}---\n{node_class(name, ami=f'alias: {name}')}"})
    assert [one["rule"] for one in report.findings if one["severity"] == "error"] == [
        "schema-violation"
    ]
    assert (report.underlined("schema-violation"), report.skipped) == (["500"], [])


@pytest.mark.parametrize("tag", ["<% ? %>", "[[- ? ]]", "[% ? %]", "[%- ? -%]"])
def test_the_arms_of_their_conditions_are_kept_apart(lint, tag):
    opening, otherwise, closing = (tag.replace("?", one) for one in ("if .big", "else", "end"))
    arms = f"{opening}\n  weight: 1\n{otherwise}\n  weight: 500\n{closing}\n"
    report = lint({"pool.yaml": node_pool() + arms})
    assert (report.underlined("schema-violation"), report.of("duplicate-key")) == (["500"], [])


def test_a_comment_that_looks_like_one_is_still_a_comment(lint):
    report = lint({"pool.yaml": "#{Name} is filled in by CI\n" + node_pool(spec="weight: 500")})
    assert report.underlined("schema-violation") == ["500"]


def test_template_toolkit_has_its_directives_in_capitals(lint):
    arms = "[% IF big %]\n  weight: 1\n[% ELSE %]\n  weight: 500\n[% END %]\n"
    report = lint({"pool.yaml": node_pool() + arms})
    assert (report.underlined("schema-violation"), report.summary["errors"]) == (["500"], 1)


@pytest.mark.parametrize(("nodes", "errors"), [("10%%", 0), ("%d%%", 0), ("10%s", 1)])
def test_a_format_string_doubles_its_percent_signs(lint, nodes, errors):
    pool = node_pool(spec=f'disruption: {{consolidateAfter: 1m, budgets: [{{nodes: "{nodes}"}}]}}')
    assert lint({"pool.yaml": pool}).summary["errors"] == errors


def test_a_reference_to_a_real_name_is_followed(lint):
    pool = node_pool("todo-api", ref="todo-apy")
    report = lint({"nodes.yaml": f"{pool}---\n{node_class('todo-api')}"})
    assert report.underlined("dangling-nodeclass-ref") == ["todo-apy"]
