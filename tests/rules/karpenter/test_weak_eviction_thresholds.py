import pytest

from tests.support.capacity import (
    beta_class,
    beta_pool,
    kubelet_class,
    together,
)

RULE = "weak-eviction-thresholds"
MEMORY_ONLY = "{evictionHard: {memory.available: 500Mi}}"


@pytest.mark.parametrize(
    ("value", "reported"),
    [
        ("0%", True),
        ("100.0%", True),
        ("500m", True),
        ("49Mi", True),
        ("50Mi", False),
        ("1%", False),
        ("${VALUE}", False),
    ],
)
def test_a_memory_threshold_that_never_acts(lint, value, reported):
    used = kubelet_class(f"{{evictionHard: {{memory.available: {value}}}}}")
    assert lint(together(used)).underlined(RULE) == [value] * reported


@pytest.mark.parametrize(
    ("documents", "reported"),
    [
        ([kubelet_class(MEMORY_ONLY, "bottlerocket")], True),
        ([kubelet_class("{evictionHard: {pid.available: 5%}}", "al2")], True),
        ([beta_pool(template=f"kubelet: {MEMORY_ONLY}"), beta_class("AL2")], True),
        ([beta_pool(template=f"kubelet: {MEMORY_ONLY}")], False),
        ([kubelet_class(MEMORY_ONLY)], False),
        ([kubelet_class(MEMORY_ONLY, "al2", user_data="tune --Eviction-hard")], False),
        ([kubelet_class("{evictionHard: {}}", "al2")], False),
        ([kubelet_class("{evictionHard: {memory.available: 5%, '${SIGNAL}': 5%}}", "al2")], False),
        (
            [
                kubelet_class(
                    "{evictionHard: {memory.available: 5%}, evictionSoft: {nodefs.available: 9%}}",
                    "al2",
                )
            ],
            False,
        ),
    ],
)
def test_a_signal_that_is_left_out(lint, documents, reported):
    assert lint(together(*documents)).underlined(RULE) == ["evictionHard"] * reported
