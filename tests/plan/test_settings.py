"""What installs a termination handler, and what only speaks of one."""

import pytest

from tests.support import gitops
from tests.support.manifests import node_pool

HANDLER = "aws-node-termination-handler"
SPOT = "- {key: karpenter.sh/capacity-type, operator: In, values: [spot]}"
FILES = {
    "karpenter.yaml": gitops.karpenter("1.8.2", "values: {settings: {clusterName: a}}"),
    "pool.yaml": node_pool(requirements=SPOT),
}


@pytest.mark.parametrize(
    ("path", "text", "installs"),
    [
        ("a.yaml", gitops.helm_release(f"chart: {{spec: {{chart: {HANDLER}}}}}", "a"), True),
        ("a.yaml", f"# we dropped {HANDLER}\na: b  # and {HANDLER}", False),
        ("a.yaml", f"script: |\n  # helm install {HANDLER}\n  true", False),
        ("a.yaml", f"{HANDLER}: false", False),
        ("a.yaml", f"a: {{ b: {HANDLER}", True),
        ("a.sh", f"helm install a eks/{HANDLER}  # for spot", True),
        ("a.sh", f"true  # helm install a eks/{HANDLER}", False),
        ("a.tf", 'module "a" { enable_aws_node_termination_handler = true }', True),
        ("a.tf", 'module "a" { enable_aws_node_termination_handler = false }', False),
        ("a.tf", f'/*\nchart = "{HANDLER}"\n*/\n// {HANDLER}\nlocals {{}}', False),
    ],
)
def test_only_what_installs_a_handler_excuses_a_missing_queue(lint, path, text, installs):
    report = lint(FILES | {f"other/{path}": text})
    assert bool(report.of("missing-interruption-queue")) is not installs


def test_the_values_for_a_copy_of_karpenters_chart_are_a_controllers(lint):
    files = {
        "charts/karpenter/Chart.yaml": "name: karpenter\nversion: 1.8.2",
        "charts/karpenter/values.yaml": "settings: {clusterName: '', featureGates: {}}",
        "values/karpenter.yaml": "settings: {clusterName: a}",
    }
    assert lint(files).one("missing-interruption-queue")["path"] == "values/karpenter.yaml"
