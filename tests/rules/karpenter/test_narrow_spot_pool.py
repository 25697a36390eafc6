import pytest

from tests.support.capacity import (
    azure_pool,
    pool,
    together,
)
from tests.support.manifests import node_class

RULE = "narrow-spot-pool"
FOUR = "family In c6i c6a c7i c7a; size In large"


@pytest.mark.parametrize(
    ("documents", "findings"),
    [
        ([pool(f"capacity In spot; {FOUR}")], 1),
        ([pool(FOUR, labels="{karpenter.sh/capacity-type: spot}")], 1),
        ([pool(f"capacity NotIn on-demand; {FOUR}"), node_class()], 1),
        ([pool(f"capacity NotIn on-demand; {FOUR}")], 0),
        ([pool("capacity In spot; type In g5.xlarge m5.large")], 1),
        ([pool("capacity In spot; type In g5.xlarge inf2.xlarge")], 0),
        ([pool(f"capacity In spot; {FOUR.replace('c6i', 'c5 c6i')}")], 0),
        ([pool(f"capacity In spot; {FOUR.replace('c6i', 'c99i')}")], 0),
        ([pool(f"capacity In spot ${{OTHER}}; {FOUR}")], 0),
        ([pool(f"capacity In spot; {FOUR}; arch In arm64")], 0),
        ([pool(FOUR)], 0),
        ([azure_pool("capacity In spot; type In D4")], 0),
    ],
)
def test_only_spot_with_under_five_types_is_reported(lint, documents, findings):
    assert len(lint(together(*documents)).of(RULE)) == findings
