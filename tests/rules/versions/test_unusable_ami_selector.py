import pytest

from tests.support.images import pinned
from tests.support.running import run

RULE = "unusable-ami-selector"
AL2023 = "name: amazon-eks-node-al2023-x86_64-standard-1.34-v20260714"


@pytest.mark.parametrize(
    ("ami", "family", "found"),
    [
        (AL2023, "AL2", 1),
        (AL2023, "Bottlerocket", 1),
        (AL2023, "AL2023", 0),
        (AL2023, "Custom", 0),
        (AL2023, "${FAMILY}", 0),
        ("name: amazon-eks-node-*", "Bottlerocket", 0),
    ],
)
def test_an_image_of_another_system_never_joins(lint, ami, family, found):
    assert len(lint(pinned(ami, family=family)).of(RULE)) == found


@pytest.mark.parametrize(
    "alias", ["al2@20250915", "al2023@v2025*", "bottlerocket@v1.57", "al2@v1.2.3"]
)
def test_a_version_that_names_no_release_is_underlined(lint, alias):
    assert lint(pinned(alias)).underlined(RULE) == [alias.partition("@")[2]]


@pytest.mark.parametrize(
    "alias",
    ["bottlerocket@1.57.0-a1b2c3d4", "al2023@v${DAY}", "al2023@<release>", "al2023@AMI_VERSION"],
)
def test_other_spellings_and_placeholders_are_silent(lint, alias):
    assert lint(pinned(alias)).of(RULE) == []


@pytest.mark.parametrize(("kubernetes", "found"), [("1.34", 1), ("1.35", 0)])
def test_windows_2025_needs_kubernetes_1_35(lint, kubernetes, found):
    report = lint(pinned("windows2025@latest"), "--kubernetes-version", kubernetes)
    assert len(report.of(RULE)) == found


NAME = "amazon-eks-node-al2023-x86_64-standard"
PATH = "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard"


def selecting(ami):
    return pinned(ami, family="Custom" if ": " in ami else None)


@pytest.mark.parametrize(
    ("ami", "kubernetes", "words"),
    [
        ("al2023@v20250904", "1.34", "older than the first AL2023 image for Kubernetes 1.34"),
        ("al2023@v20250801", "1.34", "1.34, v20250915"),
        ("al2023@v20250620", "1.99", "has no AL2023 image for Kubernetes 1.99"),
        ("al2023@v20260403", "1.29", "newer than the last AL2023 image"),
        ("al2023@v20240110", "", "older than the first AL2023 image, v20240213"),
        ("al2@v20241213", "1.32", "1.32, v20241225"),
        ("al2@v20251217", "", "newer than the last AL2 image, v20251209"),
        ("bottlerocket@1.46.0", "1.34", "1.34, v1.47.0"),
        ("bottlerocket@v1.52.0", "1.28", "1.28, v1.51.0"),
        (f"name: {NAME}-1.34-v20250620", "", "older than the first"),
        ("name: bottlerocket-aws-k8s-1.33-x86_64-v1.30.0-*", "1.32", "older than the first"),
        (f"ssmParameter: {PATH}/{NAME}-1.34-v20250620/image_id", "", "older than the first"),
        (f"ssmParameter: {PATH}/{NAME}-1.33-v20260714/image_id", "", "1.34 and 1.33 at once"),
        (f"ssmParameter: {PATH}/{NAME}-1.34-v2026071/image_id", "", "can name no"),
        (f"name: {NAME}-1.34-v20260231", "", "can name no"),
        ("al2023@v14072026", "", "can name no"),
        (f"name: {NAME}-1.3-v*", "", "1.3, which EKS never had"),
    ],
)
def test_an_image_that_was_never_published_is_an_error_and_no_skip(lint, ami, kubernetes, words):
    report = lint(selecting(ami), "--kubernetes-version", kubernetes)
    assert (report.one(RULE)["severity"], words in report.one(RULE)["message"]) == ("error", True)
    assert not any(map(report.of, ("stale-ami", "unknown-ami-release")))
    assert not report.skipped


@pytest.mark.parametrize(
    ("ami", "kubernetes"),
    [
        ("al2023@v20250915", "1.34"),
        ("al2023@v20260318", "1.29"),
        ("al2023@v20260529", "1.36"),  # only known to exist, just before the first that is listed
        ("al2023@v20270105", "1.29"),
        ("al2023@v20270105", "1.99"),
        ("bottlerocket@v1.64.0", "1.36"),
        ("al2@v20230825", "1.22"),  # the changelog has this minor before and after
        ("al2@v20251209", "1.33"),  # al2-end-of-life
        (f"name: {NAME}-1.33-v20250620", "1.34"),
        (f"name: {NAME}-*-v20250620", "1.34"),
        (f"name: {NAME}-1.3*", "1.34"),
        ("name: amazon-eks-node-1.32-v20260301", "1.32"),  # no day of AWS's: the team's own build
        (f"{{name: {NAME}-1.34-v20250620, owner: self}}", "1.34"),
        (f"ssmParameter: /ours/amazon-linux-2023/{NAME}-1.34-v20250620", "1.34"),
    ],
)
def test_an_image_that_may_exist_is_not_reported(lint, ami, kubernetes):
    assert not lint(selecting(ami), "--kubernetes-version", kubernetes).of(RULE)


@pytest.mark.parametrize(
    "ami",
    [
        f"name: {NAME}-1.34-v20250620\n    - id: ami-1",
        "{name: amazon-eks-node-1.32-v20260107, owner: '111122223333'}",
    ],
)
def test_it_is_a_warning_if_another_image_may_serve(lint, ami):
    assert lint(selecting(ami)).severities(RULE) == ["warning"]


@pytest.mark.parametrize(
    ("release", "karpenter", "severities"),
    [
        ("1.21.1", "1.1", ["error"]),
        ("1.21.1", "", ["warning"]),
        ("1.21.1", "1.0", []),
        ("1.22.0", "1.1", []),
    ],
)
def test_raid_needs_bottlerocket_1_22(lint, release, karpenter, severities):
    files = pinned(f"bottlerocket@v{release}", spec="instanceStorePolicy: RAID0")
    assert lint(files, "--karpenter-version", karpenter).severities(RULE) == severities


def test_a_flag_that_lost_its_zero_is_refused(project):
    done = run("check", "--kubernetes-version", "1.3")
    assert (done.exit_code, '"1.30"' in done.stderr) == (2, True)
