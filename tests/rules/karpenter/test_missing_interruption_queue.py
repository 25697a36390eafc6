import pytest

from tests.support.gitops import flux
from tests.support.lifecycle import auto_mode_pool, release
from tests.support.manifests import node_pool

RULE = "missing-interruption-queue"
OLD_KEY = "aws: {interruptionQueueName: q}"
SPOT = "- {key: karpenter.sh/capacity-type, operator: In, values: [spot]}"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (release(), [("note", "settings")]),
        (release('interruptionQueue: ""'), [("note", "interruptionQueue")]),
        (release(OLD_KEY, partial=True), [("warning", "interruptionQueueName")]),
        (release(values="interruptionQueue: q"), [("warning", "interruptionQueue")]),
        (release("interruptionQueue: https://sqs/1/q"), [("warning", "https://sqs/1/q")]),
        (release(OLD_KEY, version="0.32.1"), []),
        (release(f"interruptionQueue: q, {OLD_KEY}"), []),
        (release("aws: {clusterName: c, interruptionQueueName: q}", version="*", partial=True), []),
        (release('interruptionQueue: "${QUEUE}"'), []),
        (release(partial=True), []),
        (release(values="controller: {env: [{name: INTERRUPTION_QUEUE, value: q}]}"), []),
        (release(values="controller: {envFrom: [{configMapRef: {name: c}}]}"), []),
    ],
)
def test_a_missing_queue_is_a_note_and_an_unusable_one_a_warning(lint, written, expected):
    assert lint({"release.yaml": written}).graded(RULE) == expected


@pytest.mark.parametrize(
    ("more", "severities"),
    [
        ({"a/pool.yaml": node_pool(requirements=SPOT)}, ["warning"]),
        ({"a/pool.yaml": node_pool(requirements=SPOT.replace("In", "NotIn"))}, ["note"]),
        ({"a/pool.yaml": auto_mode_pool(requirements=SPOT)}, ["note"]),
    ],
)
def test_the_rest_of_the_project_has_a_say(lint, more, severities):
    assert lint({"release.yaml": release(), **more}).severities(RULE) == severities


@pytest.mark.parametrize(
    ("beside", "severity"), [("", "warning"), ("interruptionQueue: q", "note")]
)
def test_a_spot_pool_of_another_controller_does_not_count(lint, beside, severity):
    files = {f"clusters/{name}/nodes.yaml": flux(f"./{name}") for name in "ab"}
    files |= {"a/release.yaml": release(), "b/pool.yaml": node_pool(requirements=SPOT)}
    files |= {"b/release.yaml": release(beside)} if beside else {}
    assert lint(files).severities(RULE) == [severity]
