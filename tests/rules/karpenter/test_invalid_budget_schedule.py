import pytest

from tests.support.capacity import beta_pool
from tests.support.lifecycle import budgeted_pool, window

RULE = "invalid-budget-schedule"


@pytest.mark.parametrize(
    ("schedule", "underlined", "advice"),
    [
        ("0 0 * * mon,sat-sun", "sat-sun", "`sat,sun`"),
        ("0 22-6 * * *", "22-6", "`22-23,0-6`"),
        ("0 0 * * 1-7", "1-7", "0 for Sunday"),
        ("0 0 L * *", "L", "1 to 31"),
        ("0 0 * * 1#2", "1#2", "`sun` to `sat`"),
        ("*/0 0 * * *", "*/0", "1 or more"),
        ("TZ=UTC 0 0 * * *", "TZ=UTC", "to UTC"),
        ("0 0 0 * * *", "0 0 0 * * *", "five fields"),
        ("@Daily", "@Daily", "`@daily`"),
    ],
)
def test_the_part_at_fault_is_underlined(lint, schedule, underlined, advice):
    report = lint({"pool.yaml": budgeted_pool(window(0, schedule, "${LENGTH}"))})
    assert [text.strip('"') for text in report.underlined(RULE)] == [underlined]
    assert advice in report.one(RULE)["help"]


@pytest.mark.parametrize("schedule", ["@hourly", "5/20 8-16/4 ? JAN-mar 1-5", "0 ${HOUR} * * *"])
def test_valid_and_unknown_schedules_pass(lint, schedule):
    assert not lint({"pool.yaml": budgeted_pool(window(0, schedule, "1h"))}).of(RULE)


def test_each_is_reported_with_what_really_follows(lint):
    pool = budgeted_pool(window(0, "0 0 * * 7", "1h"), window(0, "0 0 *", "1h"))
    accepted, refused = (finding["message"] for finding in lint({"pool.yaml": pool}).of(RULE))
    assert "drift and consolidation stop" in accepted
    assert "API server refuses" in refused


@pytest.mark.parametrize(("karpenter", "found"), [("0.34.1", 0), ("0.34.2", 1)])
def test_the_first_releases_with_budgets_took_a_time_zone(lint, karpenter, found):
    budget = "{nodes: '0', schedule: 'CRON_TZ=Asia/Tokyo 0 9 * * *', duration: 8h}"
    files = {"pool.yaml": beta_pool(spec=f"disruption: {{budgets: [{budget}]}}")}
    assert len(lint(files, "--karpenter-version", karpenter).of(RULE)) == found
