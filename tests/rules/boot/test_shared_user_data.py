import pytest

from tests.support.boot import AL2, AL2023, BOTTLEROCKET, SHEBANG, launch_template
from tests.support.manifests import node_class

BOOTSTRAPS = f"{SHEBANG}/etc/eks/bootstrap.sh shop\n"
DNS = '[settings.kubernetes]\ncluster-dns-ip = "10.96.0.53"\n'
DROPPED = '[settings.kubernetes]\nhostname-override = "a"\n'
CUSTOM = {"ami": "id: ami-0123456789abcdef0", "family": "Custom"}


def with_class(**fields):
    body = 'templatefile("class.tpl", { data = file("boot") })'
    return {
        "class.tpl": node_class(**fields) + "  userData: ${jsonencode(data)}\n",
        "class.tf": f'resource "kubectl_manifest" "class" {{\n  yaml_body = {body}\n}}\n',
    }


@pytest.mark.parametrize(
    ("rule", "fields", "user_data", "severity"),
    [
        ("setting-overridden-by-karpenter", {"ami": f"alias: {BOTTLEROCKET}"}, DNS, "note"),
        ("ignored-bottlerocket-setting", {"ami": f"alias: {BOTTLEROCKET}"}, DROPPED, "warning"),
        ("bootstrap-called-twice", {"ami": f"alias: {AL2}"}, BOOTSTRAPS, "warning"),
        ("bootstrap-sh-on-al2023", {"ami": f"alias: {AL2023}"}, BOOTSTRAPS, "warning"),
        ("missing-unregistered-taint", CUSTOM, BOOTSTRAPS, "warning"),
    ],
)
def test_the_remedy_spares_a_group_that_needs_the_text(lint, rule, fields, user_data, severity):
    alone = lint(with_class(**fields) | {"boot": user_data}).one(rule)
    shared = lint(launch_template('filebase64("boot")', "CUSTOM")).one(rule)
    assert (alone["severity"], shared["severity"]) == ("warning", severity)
    assert "give each its own" not in alone["help"]
    assert shared["help"].startswith("Node group `web` has the same user data")


def test_the_remedy_stands_if_it_suits_every_user(lint):
    files = with_class(ami=f"alias: {AL2023}") | launch_template('filebase64("boot")')
    finding = lint(files | {"boot": BOOTSTRAPS}).one("bootstrap-sh-on-al2023")
    assert finding["help"].startswith("Remove the call")
