import pytest

from tests.support.manifests import node_class, node_pool

RULE = "schema-violation"


def requirement(text):
    return node_pool(requirements=f"- {{{text}}}")


def budget(text):
    return node_pool(spec=f"disruption: {{consolidateAfter: 0s, budgets: [{{{text}}}]}}")


def beta_pool(spec):
    return node_pool(spec=spec).replace("sh/v1", "sh/v1beta1").replace("group:", "apiVersion:")


def interfaces(*rows):
    items = (f"{{networkCardIndex: {c}, deviceIndex: {d}, interfaceType: {t}}}" for c, d, t in rows)
    return node_class(spec=f"networkInterfaces: [{', '.join(items)}]")


REJECTED = [
    (node_pool(template="expireAfter: 30d"), "30d", "Write `720h`"),
    (node_pool(template="expireAfter: never"), "never", "Write `Never`"),
    (node_pool(template="expireAfter: 2w"), "2w", "Write `336h`"),
    (node_pool(template='terminationGracePeriod: "1h\\n"'), '"1h\\n"', "Write `1h`"),
    (node_pool(spec='weight: "10"'), '"10"', "Write `10`"),
    (node_pool(spec="weight: true"), "true", "the boolean `true`"),
    (node_pool(spec="weight: 101"), "101", "at most 100"),
    (node_pool(spec="limits: {cpu: 0.5}"), "0.5", 'Write `"0.5"`'),
    (node_pool(spec="limits: {memory: 64GiB}"), "64GiB", "Write `64Gi`"),
    (node_pool(spec="limits: {cpu: 9223372036854775808}"), "9223372036854775808", "whole"),
    (node_pool(spec="limits: {resources: {cpu: 1}}"), "resources", "directly under `limits`"),
    (node_pool(spec="disruption: {}"), "disruption", "field `consolidateAfter`"),
    (node_pool(spec="replicas: 1\nlimits: {cpu: 1}"), "cpu", "only `nodes`"),
    (node_pool(spec="replicas: 1\nweight: 7"), "7", "both `replicas` and `weight`"),
    (node_pool("Web"), "Web", "no DNS name"),
    (node_pool("web\n  labels: {a: b c}"), "b c", "no label value"),
    (node_pool("web\n  labels: {spot: yes}"), "yes", 'Write `"yes"`'),
    (node_pool().replace("NodePool", "Nodepool"), "Nodepool", "Did you mean `NodePool`?"),
    (node_pool().replace("sh/v1", "sh/v1alpha5"), "karpenter.sh/v1alpha5", "`karpenter.sh/v1`"),
    (budget("nodes: 1"), "1", 'Write `"1"`'),
    (budget("schedule: '@daily'"), "'@daily'", "without `duration`"),
    (budget('schedule: "a\\u00a0b c d e", duration: 1h'), '"a\\u00a0b c d e"', "five fields"),
    (requirement("key: a, operator: in, values: [b]"), "in", "Write `In`"),
    (requirement("key: a, operator: In, values: []"), "values", "no values"),
    (requirement("key: a, operator: In, values: [1.30]"), "1.30", 'Write `"1.30"`'),
    (requirement("key: a, operator: In, values: [b], minValues: 2"), "2", "only 1 value"),
    (requirement("key: a, operator: Gt, values: ['1_0']"), "'1_0'", "one whole number"),
    (
        requirement("key: karpenter.sh/nodepool, operator: Exists"),
        "karpenter.sh/nodepool",
        "reserved",
    ),
    (
        requirement("key: karpenter.k8s.aws/instance-famly, operator: Exists"),
        "karpenter.k8s.aws/instance-famly",
        "Did you mean `karpenter.k8s.aws/instance-family`?",
    ),
    (beta_pool("disruption: {consolidateAfter: 30s}"), "30s", "default policy"),
    (node_class(ami="id: ami-1"), "amiSelectorTerms", "`amiFamily` is required"),
    (node_class(ami="alias: AL2023@latest"), "AL2023@latest", "Write `al2023@latest`"),
    (node_class(ami="{alias: al2@latest, name: a}"), "al2@latest", "combines `alias` with `name`"),
    (node_class(family="AL2"), "AL2", "the alias is of `AL2023`"),
    (node_class(spec="instanceProfile: p"), "p", "both `role` and `instanceProfile`"),
    (node_class(spec="tags: {kubernetes.io/cluster/a: b}"), "kubernetes.io/cluster/a", "reserved"),
    (
        node_class(spec="kubelet: {evictionSoft: {pid.available: 5%}}"),
        "pid.available",
        "counterpart",
    ),
    (node_class(spec="blockDeviceMappings: [{ebs: {volumeSize: 18Ti}}]"), "18Ti", "`18432Gi`"),
    (node_class(spec="blockDeviceMappings: [null]"), "null", "Remove the empty item"),
    (
        node_class(spec="capacityReservationSelectorTerms: []"),
        "capacityReservationSelectorTerms",
        "empty",
    ),
    (interfaces((0, 1, "interface")), "networkInterfaces", "no primary interface"),
]

ACCEPTED = [
    node_pool(spec="weight: null\nlimits: {cpu: -1, memory: null, pods: 2.0}"),
    node_pool(template="expireAfter: ${TTL}"),
    node_pool(template="expireAfter: 7dNever"),  # releases before 1.4 take it
    node_pool(template="taints: [{key: a, effect: NoSchedule, timeAdded: 2024-02-29t00:00:00z}]"),
    node_pool("<name>", spec="disruption:\n  ${MORE}\n  budgets: []"),
    node_pool(spec="replicas: ${N}\nweight: 1"),
    budget(""),
    budget("schedule: '@dailyish', duration: ${D}"),
    requirement("key: a, operator: In, values: [${ALL}], minValues: 2"),
    requirement("key: a, operator: Gt, values: ['+007']"),
    requirement("key: ${DOMAIN}karpenter.sh/a, operator: ${OPERATOR}"),
    node_class(ami="${TERM}"),
    node_class(ami="alias: ${FAMILY}@latest", family="AL2"),
    node_class(family="Custom"),
    node_class(spec="kubelet: {evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: $G}"),
    interfaces((0, 0, "interface"), (0, 1, "efa-only"), (1, 1, "efa-only")),
    "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {generateName: a-}",
    "apiVersion: karpenter.sh/v1\nreplicas: 2",
]


@pytest.mark.parametrize(
    ("manifest", "underlined", "words"), REJECTED, ids=[r[2] for r in REJECTED]
)
def test_the_value_is_underlined_and_explained(lint, manifest, underlined, words):
    report = lint({"a.yaml": manifest})
    assert report.graded(RULE) == [("error", underlined)]
    assert words in report.one(RULE)["message"] + report.one(RULE)["help"]


@pytest.mark.parametrize("manifest", ACCEPTED, ids=range(len(ACCEPTED)))
def test_what_passes_or_cannot_be_known_is_not_reported(lint, manifest):
    assert not lint({"a.yaml": manifest}).of(RULE)


def test_every_sort_of_problem_is_reported_at_once(lint):
    pool = node_pool(
        requirements="[${FIRST}, {key: a, operator: Gt, values: [x]}, {key: 5}]",
        spec="disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 1h}",
    )
    report = lint({"a.yaml": pool})
    assert report.underlined(RULE) == ["x", "{key: 5}", "5", "disruption", "WhenUnderutilized"]
    assert "requirements[2].key" in report.of(RULE)[2]["message"]
    assert report.underlined("unknown-field") == ["expireAfter"]


def test_a_patch_is_spared_required_fields_and_cel_but_not_types(lint):
    patch = """
        apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: {name: not_used}
        spec: {weight: high, disruption: {budgets: [{duration: 1h}]}}
    """
    assert lint({"patch.yaml": patch}).underlined(RULE) == ["high"]


@pytest.mark.parametrize(
    ("manifest", "accepting", "rejecting"),
    [
        (node_pool(template="expireAfter: 1h30"), "1.3.8", "1.4.0"),
        (requirement("key: a, operator: Gte, values: ['1']"), "1.9.0", "1.8.8"),
        (requirement("key: node-role.kubernetes.io/a, operator: Exists"), "1.9.0", "1.8.8"),
        (node_class(ami="alias: windows2022@v1"), "0.37.8", "1.0.0"),
        (
            beta_pool("disruption: {budgets: [{schedule: '@daily', duration: 1h5m}]}"),
            "0.34",
            "0.34.3",
        ),
        (node_pool(), "0.36.3", "0.36.2"),
    ],
)
def test_the_version_picks_the_rules(lint, manifest, accepting, rejecting):
    files = {"a.yaml": manifest}
    assert not lint(files).of(RULE)
    assert not lint(files, "--karpenter-version", accepting).of(RULE)
    assert lint(files, "--karpenter-version", rejecting).severities(RULE) == ["error"]


def test_without_a_version_one_release_must_accept_the_whole_object(lint):
    pool = node_pool(template="expireAfter: 1h30", spec="replicas: 1")
    assert lint({"a.yaml": pool}).underlined(RULE) == ["1h30"]


def test_without_a_version_only_what_must_change_is_reported(lint):
    pool = node_pool(template="expireAfter: 1h30", spec="weight: 0")
    assert lint({"a.yaml": pool}).underlined(RULE) == ["0"]


def test_a_retired_api_is_judged_by_its_last_schema(lint):
    report = lint({"a.yaml": beta_pool("weight: 0")}, "--karpenter-version", "1.8.0")
    assert report.underlined(RULE) == ["0"]


@pytest.mark.parametrize(
    "spec",
    [
        "userData: {password: hunter2}",
        "userData: [hunter2]",
        "userData: 271828",
        "kubelet: echo hunter2",
        "detailedMonitoring: |\n  #!/bin/sh\n  echo hunter2",
    ],
)
def test_user_data_is_never_quoted(lint, spec):
    finding = str(lint({"a.yaml": node_class(spec=spec)}).one(RULE))
    assert "hunter2" not in finding
    assert "271828" not in finding


def test_a_schedule_that_would_stall_a_backtracking_engine_is_judged(lint):
    schedule = "a " * 20_000 + "\\n\\n\\n\\n\\n"
    assert lint({"a.yaml": budget(f'schedule: "{schedule}", duration: 1h')}).of(RULE)
