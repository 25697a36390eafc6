import pytest

from tests.support.manifests import node_class, node_pool

RULE = "unknown-field"
RELEASE = """
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: karpenter}
spec: {chart: {spec: {chart: karpenter, version: %s}}}
"""


@pytest.mark.parametrize(
    ("manifest", "key", "advice"),
    [
        (node_pool(template="expiresAfter: 1h"), "expiresAfter", "Did you mean `expireAfter`?"),
        (node_pool(template="Taints: []"), "Taints", "Did you mean `taints`?"),
        (node_pool(template="weight: 5"), "weight", "belongs at `spec.weight`"),
        (node_pool(template="labels: {}"), "labels", "`spec.template.metadata.labels`"),
        (node_pool(template="kubelet: {}"), "kubelet", "`spec.kubelet` of the EC2NodeClass"),
        (node_pool(spec="amiFamily: AL2"), "amiFamily", "belongs in the EC2NodeClass"),
        (node_pool(spec="ttlSecondsUntilExpired: 86400"), "ttlSecondsUntilExpired", "`24h`"),
        (node_pool(spec="colour: null"), "colour", "The fields here are `template`"),
        (node_pool(spec="colour: ${COLOUR}"), "colour", "Remove it"),
        (node_pool() + "status: {mood: 1}", "mood", "Remove it"),
        (node_pool("web\n  label: {}"), "label", "Did you mean `labels`?"),
        (
            node_pool(template="taints: [{key: a, effect: NoSchedule, operator: Exists}]"),
            "operator",
            "Remove it",
        ),
        (node_pool(spec="name: web"), "name", "Remove it"),
        (node_class(spec="taints: []"), "taints", "belongs in the NodePool"),
        (node_class(spec="amiSelector: {}"), "amiSelector", "`amiSelectorTerms`, a list"),
        (
            node_class(spec="blockDeviceMappings: [{}, {volumeType: gp3}]"),
            "volumeType",
            "`spec.blockDeviceMappings[1].ebs.volumeType`",
        ),
    ],
)
def test_the_key_is_underlined_and_the_remedy_says_what_to_do(lint, manifest, key, advice):
    report = lint({"a.yaml": manifest})
    assert report.graded(RULE) == [("error", key)]
    assert advice in report.one(RULE)["help"]


@pytest.mark.parametrize(
    "manifest",
    [
        node_pool(spec="${EXTRA}: 1"),
        node_pool(spec="limits: {anything.example/gpu: 1}"),
        node_pool("web\n  namespace: karpenter\n  creationTimestamp: null"),
        node_pool() + "status: {nodes: many, conditions: [{type: 5}]}",
        node_pool(spec="$patch: replace") + "$patch: merge",
        node_pool(spec="colour: red").replace("karpenter.sh/v1", "karpenter.sh/${VERSION}"),
    ],
)
def test_what_is_allowed_or_cannot_be_known_is_not_reported(lint, manifest):
    assert not lint({"a.yaml": manifest}).of(RULE)


def test_a_patch_has_its_fields_checked(lint):
    patch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {limit: {cpu: 1}}"
    report = lint({"patch.yaml": patch})
    assert report.underlined(RULE) == ["limit"]
    assert not report.of("schema-violation")


@pytest.mark.parametrize(
    ("version", "severities"), [("1.7.6", ["error"]), ("1.7", ["error"]), ("1.8.0", []), (None, [])]
)
def test_a_field_exists_from_the_release_that_added_it(lint, version, severities):
    arguments = ("--karpenter-version", version) if version else ()
    report = lint({"a.yaml": node_pool(spec="replicas: 2")}, *arguments)
    assert report.severities(RULE) == severities
    assert all("came with Karpenter 1.8:" in finding["help"] for finding in report.of(RULE))


def test_an_inferred_version_makes_no_error_of_its_own(lint):
    pool = node_pool(spec="replicas: 2\nwieght: 1")
    report = lint({"a.yaml": pool, "release.yaml": RELEASE % "1.7.6"})
    assert report.graded(RULE) == [("warning", "replicas"), ("error", "wieght")]
    assert "1.7.6 (inferred from release.yaml:4)" in report.of(RULE)[0]["message"]


def test_what_every_release_rejects_stays_an_error(lint):
    report = lint({"a.yaml": node_pool(spec="replicas: -1"), "release.yaml": RELEASE % "1.7.6"})
    assert report.graded(RULE) == [("warning", "replicas")]
    assert report.graded("schema-violation") == [("error", "-1")]


def test_with_a_newer_version_only_a_near_miss_is_more_than_a_note(lint):
    pool = node_pool(spec="warmPool: 2\nwieght: 1")
    report = lint({"a.yaml": pool}, "--karpenter-version", "1.99.0")
    assert report.graded(RULE) == [("note", "warmPool"), ("warning", "wieght")]


def test_a_stray_line_of_user_data_is_not_quoted(lint):
    report = lint({"a.yaml": node_class(spec="userData: ''\necho hunter2 | login: hunter2")})
    assert "hunter2" not in str(report.one(RULE))
