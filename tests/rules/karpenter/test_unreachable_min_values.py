import pytest

from tests.support.capacity import (
    auto_pool,
    pool,
    together,
)
from tests.support.gitops import karpenter

RULE = "unreachable-min-values"
SHORT = "arch In amd64; family In m6i m6a m6g +3"


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (pool(SHORT), "leave 2 (`m6a` and `m6i`)"),
        (pool(f"{SHORT}; cpu Gt ${{CPUS}}"), "leave at most 2"),
        (pool("family In t3; type Exists +8"), "leave 7"),
        (auto_pool(".family In t3; type Exists +5"), "leave 4"),
    ],
)
def test_the_values_that_are_left_are_counted(lint, document, words):
    assert words in lint(together(document)).one(RULE)["message"]


@pytest.mark.parametrize(
    "lines",
    [
        "family In t3; type Exists +7",
        "family In m6i m99i +2",
        "family In m6i ${OTHER} +2",
        "family In m6i +2",
        "zone Exists +9; =team Exists +9",
        "arch In arm64; family In m6i m6a +2",
    ],
)
def test_what_is_reachable_or_another_rules_is_not_reported(lint, lines):
    assert lint(together(pool(lines))).of(RULE) == []


@pytest.mark.parametrize(
    ("values", "version", "findings"),
    [
        ("settings: {minValuesPolicy: BestEffort}", "1.6.0", 0),
        ("settings: {minValuesPolicy: '${POLICY}'}", "1.6.0", 0),
        ("controller: {env: [{name: MIN_VALUES_POLICY, value: BestEffort}]}", "1.6.0", 0),
        ("settings: {minValuesPolicy: BestEffort}", "1.5.0", 1),
        ("settings: {minValuesPolicy: Strict}", "1.6.0", 1),
    ],
)
def test_a_release_can_relax_the_policy(lint, values, version, findings):
    release = karpenter(version, f"values: {{{values}}}")
    assert len(lint({"release.yaml": release, **together(pool(SHORT))}).of(RULE)) == findings


@pytest.mark.parametrize(("least", "found"), [(2, 0), (3, 1)])
def test_types_that_are_only_known_to_exist_count(lint, least, found):
    assert len(lint(together(pool(f"family In trn2; size Exists +{least}"))).of(RULE)) == found
