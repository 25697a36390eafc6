import pytest

from tests.support.lifecycle import release

RULE = "node-repair-disabled"


def gates(value):
    return release(values=f"controller: {{env: [{{name: FEATURE_GATES, {value}}}]}}")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (release(), [("note", "settings")]),
        (release("featureGates: {nodeRepair: false}"), [("note", "false")]),
        (release("featureGates: {NodeRepair: true}", partial=True), [("warning", "NodeRepair")]),
        (release(values="featureGates: {nodeRepair: true}"), [("warning", "nodeRepair")]),
        (release('featureGates: {nodeRepair: "true", NodeRepair: true}'), []),
        (release('featureGates: {nodeRepair: "${ON}"}'), []),
        (release(partial=True), []),
        (release(version="1.0.8"), []),
        (gates('value: "A=false, NodeRepair=true"'), []),
        (gates("valueFrom: {}"), []),
        (gates('value: "NodeRepair=false"'), [("note", "settings")]),
    ],
)
def test_a_gate_that_is_off_is_a_note_and_an_ignored_one_a_warning(lint, written, expected):
    assert lint({"release.yaml": written}).graded(RULE) == expected
