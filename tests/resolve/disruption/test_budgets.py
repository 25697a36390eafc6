import pytest

from nodevet.resolve.disruption.budgets import Reason, timetable_of
from nodevet.resolve.disruption.cron import DAY
from tests.support.lifecycle import beta_pool, budgeted_pool, provisioner, scan_of, window
from tests.support.manifests import node_pool

MONDAY_NINE = DAY + 9 * 60
OFFICE_HOURS = window(0, "0 9 * * mon-fri", "8h", "reasons: [Drifted]")
USUAL = budgeted_pool('nodes: "20%"', 'nodes: "5"', 'nodes: "9"', OFFICE_HOURS)


def allowance(project, pool, reason=Reason.DRIFTED, minute=0, karpenter=""):
    scan = scan_of(project, {"pool.yaml": pool}, karpenter)
    return timetable_of(scan.pools[0]).allowance(reason, minute)


@pytest.mark.parametrize(
    ("reason", "minute", "limits"),
    [
        (Reason.DRIFTED, MONDAY_NINE - 1, ["5", "20%"]),
        (Reason.DRIFTED, MONDAY_NINE, ["0"]),
        (Reason.DRIFTED, MONDAY_NINE + 8 * 60, ["5", "20%"]),
        (Reason.EMPTY, MONDAY_NINE, ["5", "20%"]),
    ],
)
def test_the_least_active_budgets_apply(project, reason, minute, limits):
    assert list(map(str, allowance(project, USUAL, reason, minute).limits)) == limits


def test_percentages_round_up(project):
    assert [allowance(project, USUAL).of(size) for size in (0, 1, 19, 100)] == [0, 1, 4, 5]


@pytest.mark.parametrize(
    ("pool", "karpenter", "of_a_hundred", "certain"),
    [
        (node_pool(), "", 10, True),
        (beta_pool(), "0.33.2", 100, True),
        (provisioner(), "", 100, True),
        (budgeted_pool(), "", 100, True),
        (budgeted_pool(window(3, "0 0 * * 7", "1h")), "", 0, True),
        (budgeted_pool('nodes: "7"', 'nodes: "${N}"'), "", 7, False),
        (budgeted_pool('nodes: "7"', window(0, "@monthly", "1h")), "", 7, False),
        (node_pool(spec="disruption: ${DISRUPTION}"), "", 100, False),
    ],
)
def test_defaults_faults_and_unknowns(project, pool, karpenter, of_a_hundred, certain):
    allowed = allowance(project, pool, karpenter=karpenter)
    assert (allowed.of(100), allowed.certain) == (of_a_hundred, certain)
