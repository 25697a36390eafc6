import pytest

from tests.support.lifecycle import budgeted_pool, window

RULE = "budget-blocks-disruption"
ZERO = 'nodes: "0"'
NIGHT = window(3, "0 1 * * *", "4h")
MONTHLY = window(3, "0 1 1 * *", "4h")


@pytest.mark.parametrize(
    ("budgets", "severities"),
    [
        ([ZERO, NIGHT], ["warning"]),
        ([ZERO, MONTHLY], ["warning"]),
        ([window("0%", "0 23 * * *", "6h"), NIGHT], ["warning"]),
        ([window(0, "0 23 * * *", "5h59m"), NIGHT], []),
        ([window(0, "0 23 * * *", "6h"), MONTHLY], []),
        ([f"{ZERO}, reasons: [Drifted]", NIGHT], ["note"]),
        ([f"{ZERO}, reasons: [Underutilized]"], []),
        ([window(0, "0 7,19 * * *", "12h")], ["note"]),
        ([window(0, "0 0 * 12 *", "24h")], []),
        (['nodes: "1%"'], []),
        (['nodes: "${N}"', NIGHT], []),
        ([ZERO + ', reasons: "${R}"', NIGHT], []),
        ([ZERO, window(3, "0 1 * * 7", "4h")], []),
    ],
)
def test_a_dead_window_is_a_warning_and_a_freeze_a_note(lint, budgets, severities):
    assert lint({"pool.yaml": budgeted_pool(*budgets)}).severities(RULE) == severities
