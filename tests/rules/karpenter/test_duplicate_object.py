import pytest

from tests.support.lifecycle import beta_pool, pool_patch
from tests.support.manifests import node_class, node_pool

RULE = "duplicate-object"


def test_the_later_name_is_reported(lint):
    finding = lint({"all.yaml": f"{node_pool()}---\n{beta_pool()}"}).one(RULE)
    assert finding["line"] > finding["related"][0]["line"] == 4


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": node_pool(), "b.yaml": node_pool()},
        {"a.yaml": f"{node_pool('x')}---\n{node_class('x')}"},
        {"a.yaml": f"{node_pool()}---\n{pool_patch()}"},
        {"a.yaml": "---\n".join([node_pool("${NAME}")] * 2)},
        {"a.yaml.j2": f"{{% if a %}}\n{node_pool()}{{% else %}}\n{beta_pool()}{{% endif %}}\n"},
    ],
)
def test_objects_that_may_not_meet_are_no_duplicates(lint, files):
    assert not lint(files).of(RULE)


@pytest.mark.parametrize(("name", "reported"), [("web", True), ("{{ . }}", False)])
def test_a_loop_in_a_chart_must_vary_the_name(lint, name, reported):
    chart = {
        "nodes/Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "nodes/templates/pools.yaml": "{{ range list 1 2 | toStrings }}\n---\n"
        + node_pool(f"p{name}")
        + "{{ end }}\n",
    }
    assert len(lint(chart).of(RULE)) == reported
