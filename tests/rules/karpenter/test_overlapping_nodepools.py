import pytest

from tests.support.capacity import (
    auto_pool,
    azure_pool,
    pool,
    together,
)

RULE = "overlapping-nodepools"
TAINTS = ["{key: a, effect: NoSchedule}", "{key: b, effect: NoSchedule}"]


@pytest.mark.parametrize(
    ("first", "second", "overlap"),
    [
        ({"lines": "category In m"}, {"lines": "family In m5"}, True),
        ({"lines": "zone In a b"}, {"lines": "zone In b c"}, True),
        ({"lines": "=team In a"}, {}, True),
        ({"lines": "=team DoesNotExist"}, {"lines": "=team NotIn a"}, True),
        (
            {"template": f"taints: [{', '.join(TAINTS)}]"},
            {"template": f"taints: [{', '.join(reversed(TAINTS))}]"},
            True,
        ),
        ({"lines": "category In c"}, {"lines": "family In m5"}, False),
        ({"lines": "zone In a"}, {"lines": "zone In b"}, False),
        ({"lines": "zone In a"}, {"lines": "zone NotIn a"}, False),
        ({"lines": "zone In ${A}"}, {"lines": "zone In ${B}"}, False),
        ({"lines": "family In m5 p9"}, {}, False),
        ({"labels": "{team: a}"}, {}, False),
        ({"template": f"taints: [{TAINTS[0]}]"}, {}, False),
        ({"spec": "weight: 5"}, {}, False),
        ({"spec": "weight: ${WEIGHT}"}, {}, False),
        ({"spec": "replicas: 2"}, {}, False),
    ],
)
def test_two_pools_of_one_file(lint, first, second, overlap):
    report = lint(together(pool(name="zebra", **first), pool(name="ant", **second)))
    assert report.underlined(RULE) == ["ant"] * overlap
    assert all("`zebra` is tried first" in one["message"] for one in report.of(RULE))


def test_other_files_names_and_providers_are_not_compared(lint):
    files = together(
        pool(), pool(), auto_pool(name="b"), azure_pool(name="c"), azure_pool(name="d")
    )
    assert lint({**files, "other.yaml": pool(name="e")}).of(RULE) == []


def test_each_later_pool_is_reported_once(lint):
    zones = {"a": "x", "b": "y", "c": "y z", "d": "x y", "e": "w"}
    report = lint(together(*(pool(f"zone In {some}", name=name) for name, some in zones.items())))
    assert [one["message"][:29] for one in report.of(RULE)] == [
        "NodePool `c` and NodePool `b`",
        "NodePool `d` and NodePool `a`",
    ]
