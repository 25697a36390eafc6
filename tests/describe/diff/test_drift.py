"""Which edits replace nodes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.describe.diff.texts import may_be_equal
from tests.support.diffing import only_pool, places
from tests.support.manifests import node_class, node_pool
from tests.support.texts import text_of

ALL, SOME, NONE, UNKNOWN = "replaces-all", "replaces-some", "none", "unknown"
A, B = "{key: a, effect: NoSchedule}", "{key: b, effect: NoExecute}"


def effect(project, old, new, other):
    return only_pool(project, {"a.yaml": old, "b.yaml": other}, {"a.yaml": new})["effect"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "expireAfter: 720h", NONE),
        ("expireAfter: 720h", "expireAfter: '43200m'  # a month", NONE),
        ("", "expireAfter: 168h", ALL),
        ("expireAfter: Never", "", ALL),
        ("", "terminationGracePeriod: 1h", ALL),
        (f"taints: [{A}, {B}]", f"taints:\n  - {B}\n  - {A}", NONE),
        (f"taints: [{A}]", "taints: [{key: a, value: '', effect: NoSchedule}]", NONE),
        (f"taints: [{A}]", f"taints: [{A}, {B}]", ALL),
        (f"taints: [{A}]", f"startupTaints: [{A}]", ALL),
        ("kubelet: {maxPods: 20}", "", NONE),
        ("expireAfter: ${TTL}", "expireAfter: '${TTL}'", NONE),
        ("expireAfter: ${TTL}", "expireAfter: ${LIFE}", UNKNOWN),
        ("expireAfter: 90m", "expireAfter: ${HOURS}h", UNKNOWN),
        ("", "taints: ${TAINTS}", UNKNOWN),
        ("expireAfter: ${TTL}", f"expireAfter: ${{TTL}}\ntaints: [{A}]", ALL),
        ("${MORE}", "${OTHER}", UNKNOWN),
        ("taints: 3", "taints: {a: [b]}", ALL),
    ],
)
def test_node_template(project, old, new, expected):
    pools = node_pool(template=old), node_pool(template=new)
    assert effect(project, *pools, node_class()) == expected


def test_limits_weight_and_disruption_are_not_hashed(project):
    spec = "limits: {cpu: 9}\nweight: 3\ndisruption: {consolidateAfter: 5m}"
    assert effect(project, node_pool(), node_pool(spec=spec), node_class()) == NONE


def families(values):
    key = "karpenter.k8s.aws/instance-family"
    return node_pool(requirements=f"- {{key: {key}, operator: In, values: [{values}]}}")


@pytest.mark.parametrize(
    ("new", "expected"),
    [("c5, m5", NONE), ("m5, c5, r5", NONE), ("m5", SOME), ("r5", ALL), ("$FAMILY", UNKNOWN)],
)
def test_requirements_replace_only_what_no_longer_matches(project, new, expected):
    assert effect(project, families("m5, c5"), families(new), node_class()) == expected


def test_instance_types_gained_and_lost(project):
    pool = only_pool(project, {"a.yaml": families("m5, c5")}, {"a.yaml": families("m5, r5")})
    found = {verb: {n.split(".")[0] for n in ns} for verb, ns in pool["instance_types"].items()}
    assert found == {"gained": {"r5"}, "lost": {"c5"}}


def disk(size, more=""):
    return f"blockDeviceMappings: [{{deviceName: /dev/xvda, {more}ebs: {{volumeSize: {size}}}}}]"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "metadataOptions: {httpPutResponseHopLimit: 1, httpTokens: required}", NONE),
        ("", "metadataOptions: {httpPutResponseHopLimit: 2}", ALL),
        ("", "amiFamily: AL2023", NONE),
        ("", "amiFamily: Custom", ALL),
        ("", "ipPrefixCount: 1", NONE),
        ("", "detailedMonitoring: false", ALL),
        (disk("1024Gi"), disk("1Ti", "rootVolume: false, "), NONE),
        (disk("100Gi"), disk("100G"), ALL),
        ("kubelet: {kubeReserved: {cpu: '1'}}", "kubelet: {kubeReserved: {cpu: 1000m}}", ALL),
        ("tags: {a: b}", "tags: {a: c}", ALL),
        ("tags: {a: prod-$X}", "tags: {a: test-$Y}", ALL),
        ("tags: {a: prod-1}", "tags: {a: prod-$Y}", UNKNOWN),
        ('userData: "a\\nb\\n"', "userData: |\n  a\n  b", NONE),
        ("userData: |\n  a", "userData: |-\n  a", ALL),
        ("userData: |\n  echo $A", "userData: |\n  echo $A\n  echo $B", ALL),
        ("userData: |\n  echo ${A}", "userData: |\n  echo ${B}", UNKNOWN),
    ],
)
def test_class_fields(project, old, new, expected):
    assert effect(project, node_class(spec=old), node_class(spec=new), node_pool()) == expected


def test_a_comment_in_user_data_is_found_on_its_line(project):
    old, new = (node_class(user_data=f"#!/bin/bash\nls\n{line}pwd") for line in ("", "# why\n"))
    pool = only_pool(project, {"c.yaml": old, "p.yaml": node_pool()}, {"c.yaml": new})
    assert (pool["effect"], places(pool)) == (ALL, [("spec.userData", "c.yaml", 14)])


@pytest.mark.parametrize(
    ("field", "old", "new", "expected"),
    [
        ("subnet", "{id: s-1}", "{id: s-2}, {id: s-1}", NONE),
        ("subnet", "{id: s-1}, {id: s-2}", "{id: s-1}", SOME),
        ("subnet", "{id: s-1}", "{id: s-2}", ALL),
        ("subnet", "{tags: {a: x, b: z}}", "{tags: {a: '*'}}", NONE),
        ("subnet", "{tags: {a: x}}", "{tags: {a: x, b: z}}", UNKNOWN),
        ("subnet", "{tags: {a: x}}", "{tags: {a: z}}", ALL),
        ("subnet", "{tags: {a: $X}}", "{tags: {a: $Z}}", UNKNOWN),
        ("sg", "{id: s-1}", "{id: s-1}, {id: s-2}", ALL),
        ("sg", "{id: s-1}", "{tags: {a: x}}", UNKNOWN),
    ],
)
def test_selector_terms(project, field, old, new, expected):
    classes = (node_class().replace(f"{{id: {field}-1}}", terms) for terms in (old, new))
    assert effect(project, *classes, node_pool()) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("alias: al2023@v20240817", "alias: al2023@v20240917", ALL),
        ("alias: al2023@latest", "alias: al2023@v20240817", ALL),
        ("alias: al2023@latest", "alias: al2023@v20991231", UNKNOWN),
        ("alias: al2@latest", "alias: al2023@latest", ALL),
        ("alias: bottlerocket@1.26.0", "alias: bottlerocket@v1.26.0", NONE),
        ("alias: al2023@v20240817", "alias: al2023@${RELEASE}", UNKNOWN),
        ("id: ami-1", "id: ami-2", ALL),
        ("id: ami-1", "id: ami-1\n    - id: ami-2", UNKNOWN),
        ("ssmParameter: /a", "ssmParameter: /b", UNKNOWN),
    ],
)
def test_images(project, old, new, expected):
    assert effect(project, node_class(ami=old), node_class(ami=new), node_pool()) == expected


def test_an_alias_follows_the_cluster_version(project):
    old, new = (f"kubernetes-version: '{minor}'" for minor in ("1.32", "1.33"))
    files = {"c.yaml": node_class(), "p.yaml": node_pool(), ".nodevet.yaml": old}
    assert only_pool(project, files, {".nodevet.yaml": new})["effect"] == ALL


def older(text):
    return text.replace("/v1\n", "/v1beta1\n")


@pytest.mark.parametrize(("template", "expected"), [("", UNKNOWN), (f"taints: [{A}]", ALL)])
def test_migration_to_v1(project, template, expected):
    old = older(node_pool(spec="disruption: {expireAfter: 24h}") + "---\n" + node_class())
    new = node_pool(template=f"expireAfter: 24h\n{template}") + "---\n" + node_class()
    assert effect(project, old, new, "") == expected


@pytest.mark.parametrize(("lifetime", "expected"), [("1000h", NONE), ("24h", SOME)])
def test_before_v1_the_lifetime_is_not_hashed(project, lifetime, expected):
    new = older(node_pool(spec=f"disruption: {{expireAfter: {lifetime}}}"))
    assert effect(project, older(node_pool()), new, "") == expected


def test_a_node_pool_does_not_take_over_from_a_provisioner(project):
    old = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: web}\n"
    old += "spec: {providerRef: {name: default}}"
    pool = only_pool(project, {"a.yaml": old}, {"a.yaml": node_pool()})
    assert (pool["effect"], places(pool)) == (ALL, [("kind", "a.yaml", 2)])


words = st.text("ab\n", max_size=5)


@given(words, words, words, words)
def test_a_placeholder_may_equal_whatever_fills_it(head, filling, middle, tail):
    filled, template = (
        text_of(f"{head}{one}{middle}{one}{tail}", "a") for one in (filling, "${X}")
    )
    assert may_be_equal(filled, template)
    assert may_be_equal(template, filled)
    assert not may_be_equal(template + "c", filled)
