from textwrap import dedent

import pytest

from nodevet.core.platforms import OS, Launcher
from nodevet.read.toml import read_toml
from tests.support.expanding import expanded, reasons

UPGRADE = "unpinned-package-upgrade"


def config(body, version="1.32"):
    head = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n"
    return {"c.yaml": f"{head}metadata: {{name: oak, version: '{version}'}}\n{dedent(body)}"}


def groups(folder, *arguments):
    bundles = expanded(folder, config(*arguments)).deployments
    return [group for bundle in bundles for group in bundle.node_groups]


@pytest.mark.parametrize(
    ("fields", "version", "os"),
    [
        ("", "1.32", None),
        ("", "1.33", OS.AL2023),
        ("", "1.22", OS.AL2),
        ("", "latest", None),
        ("releaseVersion: 1.33.0-20250704", "auto", OS.AL2023),
        ("ami: auto-ssm", "1.33", OS.AL2023),
        ("ami: ami-1", "1.33", None),
        ("launchTemplate: {id: lt-1}", "1.33", None),
        ("amiFamily: '${FAMILY}'", "1.33", None),
        ("amiFamily: UbuntuPro2404", "1.33", OS.UBUNTU),
        ("amiFamily: BottlerocketFips", "1.30", OS.BOTTLEROCKET),
    ],
)
def test_the_default_family_counts_only_where_it_is_certain(tmp_path, fields, version, os):
    (group,) = groups(tmp_path, f"managedNodeGroups: [{{name: a, {fields}}}]", version)
    assert group.os is os


def test_launchers_images_sizes_and_version(tmp_path):
    body = """
    nodeGroups:
      - name: a
        ami: ami-1
        instanceType: mixed
        instancesDistribution: {instanceTypes: [m5.large]}
    managedNodeGroups:
      - {name: b, releaseVersion: 1.30.2-20240807, instanceTypes: [c5.large]}
    """
    assert [
        (one.launcher, one.images[0].string, [size.string for size in one.instance_types])
        for one in groups(tmp_path, body, "1.30")
    ] == [
        (Launcher.SELF_MANAGED, "ami-1", ["m5.large"]),
        (Launcher.EKS, "1.30.2-20240807", ["c5.large"]),
    ]
    assert groups(tmp_path, body, "1.30")[0].kubernetes.numbers == (1, 30)


def test_commands_need_no_shebang_and_may_hold_variables(lint):
    body = """
    nodeGroups:
      - name: a
        amiFamily: AmazonLinux2023
        preBootstrapCommands: ["echo ${ZONE}; dnf upgrade -y --releasever=latest"]
    """
    report = lint(config(body))
    assert report.underlined(UPGRADE) == ["dnf upgrade -y --releasever=latest"]
    assert not report.of("bad-shebang")


def test_the_override_on_al2023_is_a_node_config(lint):
    body = """
    managedNodeGroups:
      - name: a
        amiFamily: AmazonLinux2023
        overrideBootstrapCommand: |
          apiVersion: node.eks.aws/v1alpha1
          kind: NodeConfig
          spec: {kubelet: {maxPods: 20}}
    """
    assert lint(config(body)).underlined("invalid-nodeconfig") == ["maxPods"]


@pytest.mark.parametrize("family", ["AmazonLinux2", "AmazonLinux2023"])
@pytest.mark.parametrize(
    ("extra", "notes"), [("", 1), ("kubeletExtraConfig: {podPidsLimit: 99}", 0)]
)
def test_extra_kubelet_settings_count(lint, family, extra, notes):
    fields = f"amiFamily: {family}, preBootstrapCommands: [sysctl -w kernel.pid_max=99999], {extra}"
    report = lint(config(f"nodeGroups: [{{name: a, {fields}}}]"))
    assert len(report.of("missing-pod-pids-limit")) == notes
    assert not report.of("invalid-nodeconfig")


def test_bottlerocket_settings_become_toml_that_knows_its_origin(tmp_path):
    body = """
    nodeGroups:
      - name: a
        amiFamily: Bottlerocket
        bottlerocket:
          settings:
            motd: "two\\nlines"
            kernel: {sysctl: {vm.swappiness: "1"}, lockdown: null}
            mirrors: [{registry: a, endpoint: [b]}]
            kubernetes: {max-pods: 20}
    """
    (group,) = groups(tmp_path, body)
    settings = read_toml(group.user_data[0].text).root.get("settings")
    assert settings.plain() == {
        "motd": "two\nlines",
        "kernel": {"sysctl": {"vm.swappiness": "1"}},
        "mirrors": [{"registry": "a", "endpoint": ["b"]}],
        "kubernetes": {"max-pods": 20},
    }
    assert settings.get("kubernetes", "max-pods").span.written == "20"


def test_the_karpenter_version_is_a_release(tmp_path):
    (bundle,) = expanded(tmp_path, config("karpenter: {version: 1.2.1}")).deployments
    assert [(one.chart, one.version.string) for one in bundle.releases] == [("karpenter", "1.2.1")]


def test_groups_that_are_out_of_sight_are_listed(tmp_path):
    assert len(reasons(expanded(tmp_path, config("nodeGroups: ${GROUPS}")))) == 1


@pytest.mark.parametrize(
    ("body", "underlined"),
    [
        ("nodeGroups: {name: a}", "nodeGroups"),
        ("nodeGroups: [3]", "3"),
        ("managedNodeGroup: [{name: a}]", "managedNodeGroup"),
        ("nodeGroups: [{name: a, instanceTypes: [m5.large]}]", "instanceTypes"),
        ("nodeGroups: [{name: a, minSize: '2'}]", "minSize"),
        ("nodeGroups: [{name: a, labels: {gpu: true}}]", "true"),
        ("nodeGroups: [{name: a, preBootstrapCommands: echo}]", "preBootstrapCommands"),
        ("managedNodeGroups: [{name: a, taints: {a: b}}]", "taints"),
        ("karpenter: {version: 1.2}", "1.2"),
        (
            'nodeGroups: [{amiFamily: AmazonLinux2023, overrideBootstrapCommand: "#!/bin/sh"}]',
            "overrideBootstrapCommand",
        ),
    ],
)
def test_what_eksctl_cannot_decode_is_an_error(lint, body, underlined):
    report = lint(config(body))
    assert report.graded("does-not-render") == [("error", underlined)]
    assert not report.skipped


@pytest.mark.parametrize(
    "body",
    [
        "nodeGroups: [{name: a, taints: {a: 'b:NoSchedule'}, labels: null}]",
        "nodeGroups: [{name: a, fieldOfNextYear: 1}]",
        "nodeGroups:\n- name: a\n  minSize: ${SIZE}\n  labels: {{ labels }}",
        "nodeGroups:\n- name: a\n{% if many %}\n  minSize: many\n{% endif %}",
        "nodeGroups: [{minSize: MIN_SIZE, maxSize: <most>, subnets: SUBNETS, name: {name}}]",
        "availabilityZones: of-a-cluster-with-no-nodes",
    ],
)
def test_what_eksctl_may_take_is_no_error(lint, body):
    assert not lint(config(body)).of("does-not-render")


@pytest.mark.parametrize(("version", "read"), [("1.30", "the number 1.3,"), ("1.33", "a number")])
def test_the_version_needs_its_quotes(lint, version, read):
    written = config("nodeGroups: [{name: a}]", version)["c.yaml"].replace("'", "")
    (finding,) = lint({"c.yaml": written}).of("does-not-render")
    assert read in finding["message"]


@pytest.mark.parametrize(
    ("spec", "errors"),
    [
        ("{instance: {environment: {default: {A: 4, B: true}}}}", []),
        ("{Kubelet: {FLAGS: [1]}}", []),
        ("{kubelet: {flags: --v=2}}", [("error", "flags")]),
        ("{featureGates: {FastImagePull: 'true'}}", [("error", "FastImagePull")]),
    ],
)
def test_eksctl_reads_a_node_config_more_leniently_than_nodeadm(lint, spec, errors):
    body = f"""
    managedNodeGroups:
      - name: a
        overrideBootstrapCommand: |
          apiVersion: node.eks.aws/v1alpha1
          kind: NodeConfig
          spec: {spec}
    """
    assert lint(config(body, "1.33")).graded("invalid-nodeconfig") == errors


@pytest.mark.parametrize(
    ("value", "is_wrong"),
    [("3", 1), ("[[]]", 1), ("{a: [b]}", 1), ("null", 0), ("'${X}'", 0), ("!x y", 0)],
)
@pytest.mark.parametrize("family", ["AmazonLinux2023", "Bottlerocket"])
def test_wrong_types_cause_no_crash(lint, family, value, is_wrong):
    names = "name ami instanceTypes preBootstrapCommands overrideBootstrapCommand releaseVersion"
    fields = ", ".join(f"{name}: {value} " for name in names.split())
    group = f"{{amiFamily: {family}, {fields}, bottlerocket: {value} }}"
    report = lint(config(f"managedNodeGroups: [{group}]\nkarpenter: {value}"))
    assert bool(report.summary["errors"]) == is_wrong
