import pytest

from tests.support.capacity import (
    auto_pool,
    azure_pool,
    entries,
    pool,
    provisioner,
    together,
)
from tests.support.manifests import node_pool

RULE = "unsatisfiable-requirements"


@pytest.mark.parametrize(
    ("document", "severity", "words"),
    [
        (pool("arch In arm64; family In m6i"), "error", "no instance type meets"),
        (pool("beta.kubernetes.io/arch In arm64; family In m6i"), "error", "`beta.kubernetes.io/"),
        (pool("family In t3; generation Gt 4; zone In ${ZONE}; ..."), "error", "at once"),
        (pool("family In m6i", labels="{kubernetes.io/arch: arm64}"), "error", "the label `kub"),
        (pool("family In M6I"), "error", "meets `karpenter.k8s.aws/instance-family In [M6I]`."),
        (pool("arch NotIn amd64 arm64"), "error", "allows no valid value"),
        (pool("capacity In spot ondemand; capacity NotIn spot"), "error", "allow no valid value"),
        (pool("capacity In spot; capacity In on-demand"), "error", "leave no value"),
        (pool("family In p3; family In m5"), "error", "the pool launches nothing"),
        (pool("zone In a; topology.ebs.csi.aws.com/zone In b"), "error", "launches nothing"),
        (pool("gpu-name In t4; gpu-name In l4"), "error", "instance type that has this label"),
        (pool("=team In a; =team DoesNotExist"), "warning", "a pod that selects"),
        (pool("=rank Gte 2; =rank Lte 3; =rank NotIn 2 3"), "warning", "leave no value"),
        (pool("=team In a; =team In b; memory In 16"), "error", "instance-memory"),
        (azure_pool("os In Linux"), "error", "no valid value"),
        (auto_pool("type In t3.small"), "error", "(a limit of EKS Auto Mode)"),
        (auto_pool("os In windows"), "error", "(a limit of EKS Auto Mode)"),
        (provisioner("family In m6g"), "error", "In [amd64]` (a Provisioner's default)"),
        (provisioner("gpu-count Gt 0"), "error", "In [c, m, r]` (a Provisioner's default)"),
    ],
)
def test_a_conflict_is_explained(lint, document, severity, words):
    finding = lint(together(document)).one(RULE)
    assert finding["severity"] == severity
    assert words in finding["message"]


@pytest.mark.parametrize(
    "document",
    [
        pool("arch In arm64; family In m6i m7g"),
        pool("arch In arm64; family In m6i ${OTHER}"),
        pool("arch In arm64; family In m6i m99g"),
        pool("arch In ${ARCH}; family In m6i"),
        pool("family In ${FAMILY}; cpu Gt 1000"),
        pool("capacity In on_demand ${OTHER}"),
        pool("generation Gt 9"),
        pool("cpu Gt many"),
        pool("family In"),
        pool("family Within m5; arch In arm64"),
        pool("=team Exists; =team DoesNotExist"),
        pool("category In m; gpu-count Gt 0; gpu-count NotIn 8"),
        pool(".family In m6i; arch In arm64"),
        azure_pool("arch In s390x; type In Standard_D4s_v5"),
        provisioner("family In m6g; arch In arm64"),
        provisioner("family In m6g; =${KEY} In arm64"),
        node_pool(requirements="[7, [a], {key: [], values: 3}, {key: a, operator: In, values: x}]"),
    ],
)
def test_what_may_launch_is_not_reported(lint, document):
    assert lint(together(document)).of(RULE) == []


def test_only_the_fewest_requirements_are_named(lint):
    # The first three conflict too, but the last needs only one of them.
    lines = "type In m5.large c5.xlarge; category In m; size In xlarge; arch In arm64"
    report = lint(together(pool(lines)))
    finding = report.one(RULE)
    assert "instance-type" in finding["message"]
    assert "category" not in finding["message"]
    assert report.underlined(RULE) == ['"kubernetes.io/arch"']
    assert [one["line"] for one in finding["related"]] == [finding["line"] - 3]


def test_an_invalid_value_is_underlined_and_a_unit_is_explained(lint):
    report = lint(together(pool("capacity In on_demand"), pool("memory Lt 64", name="b")))
    assert report.underlined(RULE)[0] == '"on_demand"'
    assert "is in MiB" in report.of(RULE)[1]["help"]


@pytest.mark.parametrize(
    ("first", "between", "findings"),
    [
        ("%{ if a }", "%{ endif }\n%{ if b }", 0),
        ("%{ if a }", "%{ else }", 0),
        ("", "%{ if b }", 1),
    ],
)
def test_entries_under_two_conditions_may_never_meet(lint, first, between, findings):
    lines = (entries("os In linux"), first, entries("zone In a"), between, entries("zone In b"))
    document = node_pool(requirements="\n".join((*lines, "%{ endif }")))
    assert len(lint({"pool.yaml.tpl": document}).of(RULE)) == findings


def test_the_named_requirements_conflict_by_themselves(lint):
    requirements = """
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r]}
        - {key: karpenter.k8s.aws/instance-gpu-count, operator: NotIn, values: ["8"]}
        - {key: karpenter.k8s.aws/instance-gpu-count, operator: Lt, values: ["4"]}
    """
    finding = lint({"a.yaml": node_pool(requirements=requirements)}).one(
        "unsatisfiable-requirements"
    )
    assert "Lt 4" in finding["message"]
    assert "NotIn" not in finding["message"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("family In us-east-1a; size In ${SIZE}", "is a zone"),
        ("size In use1-az1; family In m99z", "is a zone id"),
        ("family In 2xlarge 4xlarge", "is a size"),
        ("family In arm64", "is an architecture"),
        ("category In spot", "is a capacity type"),
        ("gpu-name In g5.xlarge", "is an instance type"),
        ("zone In eu-west-1", "is a region"),
        ("zone In euw1-az1", "is a zone id"),
        ("topology.kubernetes.io/region In us-gov-west-1a", "is a zone"),
        ("size In m5 c99", "no instance type meets"),
        ("size In 4 8; family In m99z", "no instance type meets"),
        ("family In m99z; category In c", "no instance type meets"),
        ("type In m99z.large; size NotIn large", "no instance type meets"),
        ("tenancy In host", "no valid value"),
        ("category In p; gpu-name In t4", "no instance type meets"),
        ("arch In arm64; cpu-manufacturer In intel", "no instance type meets"),
    ],
)
def test_what_no_later_release_could_mend_is_an_error(lint, lines, words):
    finding = lint(together(pool(lines))).one(RULE)
    assert (finding["severity"], words in finding["message"]) == ("error", True)


@pytest.mark.parametrize(
    "lines",
    [
        "size In large us-east-1a",
        "size In us-east-1a ${SIZE}",
        "size In 640xlarge",
        "gpu-name In t4g",
        "zone In us-west-2-lax-1a us-east-1-wl1-bos-wlz-1 zone-a",
        "family In i3; size In metal",
        "gpu-name In v100; cpu Lt 9",
        "family In trn2; size In 3xlarge",
        "family In trn2; cpu Lt 16",
        "category In p; arch In arm64",
        "capability-flex In true; arch In arm64",
    ],
)
def test_what_some_type_or_zone_may_meet_is_not_reported(lint, lines):
    assert not lint(together(pool(lines))).of(RULE)


@pytest.mark.parametrize(
    ("name", "karpenter", "found"),
    [
        ("inferentia", "1.0.8", 0),
        ("inferentia", "1.1", 1),
        ("inferentia", "", 0),
        ("trainium", "1.0.8", 1),
        ("trainium", "1.1", 0),
        ("trainium", "", 0),
    ],
)
def test_neuron_accelerators_have_the_names_of_the_pools_karpenter(lint, name, karpenter, found):
    files = together(pool(f"accelerator-name In {name}; family In trn1"))
    assert len(lint(files, "--karpenter-version", karpenter).of(RULE)) == found


@pytest.mark.parametrize(("value", "severity"), [("leased", "warning"), ("arm64", "error")])
def test_a_newer_karpenter_may_have_another_capacity_type(lint, value, severity):
    report = lint(together(pool(f"capacity In {value}")), "--karpenter-version", "1.99")
    assert report.severities(RULE) == [severity]
