import pytest

from tests.support.capacity import (
    azure_pool,
    beta_pool,
    pool,
    provisioner,
    together,
)

RULE = "nodepool-fails-validation"
TAINT = "{key: gpu, effect: NoSchedule}"
VALUED = "{key: gpu, value: a, effect: NoSchedule}"


@pytest.mark.parametrize(
    ("document", "underlined"),
    [
        (
            pool(template=f"startupTaints: [{VALUED}]\ntaints: [{TAINT}]"),
            [VALUED],
        ),
        (azure_pool(template=f"taints: [{TAINT}, {TAINT}, {TAINT}]"), [TAINT, TAINT]),
        (pool(template=f"taints: [{TAINT}, {{key: gpu, effect: NoExecute}}]"), []),
        (pool(template=f"taints: [{TAINT}, {TAINT}]".replace("gpu", "'${KEY}'")), []),
        (
            pool(labels="{Example.com/a: x, a/b/c: x, /a: x, a-: x}"),
            ["Example.com/a", "a/b/c", "/a", "a-"],
        ),
        (pool(labels=f"{{{'a' * 64}: x, {'b' * 63}: x}}"), ["a" * 64]),
        (pool(labels="{example.com/Cost_Centre.1: x, '${DOMAIN}/a': x}"), []),
        (beta_pool("size NotIn nano,micro ${SIZE}"), ['"nano,micro"']),
        (pool("cpu Gt -1"), []),
        (provisioner("type NotIn t3.*", f"taints: [{TAINT}, {TAINT}]"), []),
    ],
)
def test_each_fault_is_underlined(lint, document, underlined):
    assert lint(together(document)).underlined(RULE) == underlined


def test_a_taint_that_an_alias_repeats_is_reported(lint):
    document = pool(template=f"taints: &same [{TAINT}]\nstartupTaints: *same")
    assert "`gpu:NoSchedule` twice" in lint(together(document)).one(RULE)["message"]


def test_taints_under_two_conditions_may_never_meet(lint):
    optional = "".join(f"%{{ if {name} }}\n  - {TAINT}\n%{{ endif }}\n" for name in "ab")
    assert lint({"pool.yaml.tpl": pool(template=f"taints:\n{optional}")}).of(RULE) == []
