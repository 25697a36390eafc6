import pytest

from tests.support.lifecycle import budgeted_pool, window
from tests.support.manifests import node_pool

RULE = "budget-gap"
NIGHT = window(3, "0 1 * * *", "4h")


@pytest.mark.parametrize(
    ("budgets", "severities"),
    [
        ([NIGHT], ["warning"]),
        ([window(3, "@monthly", "24h")], ["warning"]),
        ([window(0, "0 9 * * *", "8h")], ["note"]),
        ([], ["note"]),
        (['nodes: "1", reasons: [Drifted]'], ["note"]),
        ([NIGHT, 'nodes: "10%"'], []),
        ([NIGHT, window(0, "0 5 * * *", "20h")], []),
        ([NIGHT, window(0, "0 5 * * *", "19h59m")], ["warning"]),
        ([window(1, "0 0 * 1-6 *", "24h"), window(5, "0 0 * 7-12 *", "24h")], []),
        (['nodes: "1", reasons: [Drifted, Underutilized]'], []),
        ([NIGHT, window(0, "${WHEN}", "20h")], []),
        ([window(3, "0 1 * * 7", "4h")], []),
    ],
)
def test_a_gap_beside_a_window_is_a_warning_and_any_other_a_note(lint, budgets, severities):
    assert lint({"pool.yaml": budgeted_pool(*budgets)}).severities(RULE) == severities


@pytest.mark.parametrize(
    "parts",
    [
        {"disruption": "consolidationPolicy: WhenEmpty"},
        {"disruption": "consolidateAfter: Never"},
        {"disruption": 'consolidationPolicy: "${POLICY}"'},
        {"spec": "replicas: 3"},
    ],
)
def test_a_reason_that_is_not_in_use_needs_no_budget(lint, parts):
    assert not lint({"pool.yaml": budgeted_pool("reasons: [Drifted]", **parts)}).of(RULE)


def test_the_message_measures_the_gap(lint):
    finding = lint({"pool.yaml": budgeted_pool(window(3, "0 1 * * *", "3h30m"))}).one(RULE)
    assert "for 143 hours and 30 minutes a week" in finding["message"]


@pytest.mark.parametrize(
    "budgets", ["null", "7", "{a: b}", "[7, null, [x]]", "[{nodes: [], schedule: 5, reasons: {}}]"]
)
def test_omitted_or_malformed_budgets_leave_no_gap(lint, budgets):
    assert not lint({"pool.yaml": node_pool(spec=f"disruption: {{budgets: {budgets}}}")}).of(RULE)
