import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.core.choices import Choices
from nodevet.core.limits import StepLimit
from nodevet.core.platforms import OS, Launcher
from nodevet.core.text import HOLE
from nodevet.core.trees import located
from nodevet.expand.cloudformation.functions import Evaluator, printed
from tests.support.expanding import expanded, reasons
from tests.support.texts import text_of

UPGRADE = "unpinned-package-upgrade"
HEAD = """\
Parameters:
  Open: {Type: String}
  Blank: {Type: String, Default: ""}
  Minor: {Type: String, Default: "1.30"}
  Step: {Type: String, Default: yum update -y}
  Zones: {Type: CommaDelimitedList, Default: "a, b"}
  Image:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/eks/optimized-ami/1.30/amazon-linux-2/recommended/image_id
Mappings:
  Releases: {1.30: {Name: thirty}}
Conditions:
  IsA: !Equals [!Ref Open, a]
  IsB: !Equals [b, !Ref Open]
  IsListed: !Contains [[b, c], !Ref Open]
  NotA: !Not [!Condition IsA]
  IsBlank: !Equals [!Ref Blank, ""]
  Both: !And [!Condition IsA, !Condition IsBlank]
  Circular: !Not [!Condition Circular]
Resources:
  Cluster: {Type: AWS::EKS::Cluster, Properties: {Version: !Ref Minor}}
"""
GROUP = """\
  Group:
    Type: AWS::EKS::Nodegroup
    Properties: {AmiType: AL2_x86_64, LaunchTemplate: {Id: !Ref Template}}
"""


def stack(user_data, users=GROUP, more=""):
    template = "  Template:\n    Type: AWS::EC2::LaunchTemplate\n    Properties:\n"
    data = f"      LaunchTemplateData:\n        {more}\n        UserData:\n"
    return {"s.yaml": f"{HEAD}{users}{template}{data}          Fn::Base64: {user_data}\n"}


def groups(folder, files):
    return [group for bundle in expanded(folder, files).deployments for group in bundle.node_groups]


@pytest.mark.parametrize(
    ("written", "texts"),
    [
        ("!Sub '${Minor} ${Open} ${Blank} ${!HOME} ${Cluster.Arn}'", ["1.30 ? ? ${HOME} ?"]),
        ("!Sub ['${Minor}${N}', {Minor: x, N: !Ref Minor}]", ["x1.30"]),
        ("!Join ['-', [a, !Ref 'AWS::NoValue', 2, !Ref Open]]", ["a-2-?"]),
        ("!Join ['+', !Ref Zones]", ["a+b"]),
        ("!Select [1, !Split [., !Ref Minor]]", ["30"]),
        ("!Select [2, [a]]", ["?"]),
        ("!Select [0, !Split [., !Sub '${Open}.x']]", ["?"]),
        ("!FindInMap [Releases, !Ref Minor, Name]", ["thirty"]),
        ("!FindInMap [Releases, other, Name, {DefaultValue: d}]", ["d"]),
        ("!FindInMap [Releases, !Ref Open, Name]", ["?"]),
        ("!If [IsBlank, a, b]", ["a"]),
        ("!If [Both, a, b]", ["a", "b"]),
        ("!Join ['', [!If [IsA, a, '-'], !If [NotA, n., '-']]]", ["a-", "-n."]),
        ("!Join ['', [!If [IsA, a, '-'], !If [IsB, b, '-']]]", ["a-", "--", "-b"]),
        ("!Join ['', [!If [IsA, a, '-'], !If [IsListed, l, '-']]]", ["a-", "--", "-l"]),
        ("!Join ['', [!If [IsB, b, '-'], !If [IsListed, l, '-']]]", ["bl", "--", "-l"]),
        ("!Sub ['echo ${X}', {X: !Base64 reboot}]", ["echo ?"]),
        ("!ImportValue script", ["?"]),
    ],
)
def test_functions(tmp_path, written, texts):
    found = groups(tmp_path, stack(written))
    assert [one.user_data[0].text.value.replace(HOLE, "?") for one in found] == texts


def test_a_finding_stands_at_the_default(lint):
    report = lint(stack('!Sub "#!/bin/bash\\n${Step}"'))
    assert report.underlined(UPGRADE) == ["yum update -y"]


def test_a_group_takes_its_image_and_version(tmp_path):
    (group,) = groups(tmp_path, stack("x", more="ImageId: !Ref Image"))
    assert (group.launcher, group.os, group.kubernetes.numbers) == (Launcher.EKS, OS.AL2, (1, 30))
    assert group.images[0].string.startswith("/aws/service/eks/")
    assert not group.launcher_bootstraps


@pytest.mark.parametrize(("value", "found"), [("owned", 1), ("shared", 0)])
def test_a_scaling_group_that_a_cluster_owns_makes_nodes(lint, value, found):
    users = f"""\
  Scaling:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      LaunchTemplate: {{LaunchTemplateId: !Ref Template}}
      Tags: [{{Key: !Sub "kubernetes.io/cluster/${{Cluster}}", Value: {value}}}]
"""
    assert len(lint(stack("!Ref Step", users)).of(UPGRADE)) == found


def test_json_with_tabs(lint):
    script = {"Fn::Join": ["\n", ["#!/bin/bash", "yum update -y", "/etc/eks/bootstrap.sh oak"]]}
    properties = {"UserData": {"Fn::Base64": script}}
    resource = {"Type": "AWS::AutoScaling::LaunchConfiguration", "Properties": properties}
    files = {"nodes.template": json.dumps({"Resources": {"Nodes": resource}}, indent="\t")}
    assert lint(files).underlined(UPGRADE) == ["yum update -y"]


@pytest.mark.parametrize(
    "wiring", ["!Rain::Embed boot/userdata.sh", "aws s3 cp s3://b/boot/userdata.sh - | sh"]
)
@pytest.mark.parametrize(("users", "found"), [(GROUP, 1), ("", 0)])
def test_wiring_beats_a_scripts_name(lint, wiring, users, found):
    files = stack(wiring, users) | {"boot/userdata.sh": "#!/bin/bash\nyum update -y\n"}
    assert len(lint(files).of(UPGRADE)) == found


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("!If [Circular, a, b]", "refer to themselves"),
        ("!Sub ['${a}${a}${a}${a}', {a: " * 20 + "x" + "}]" * 20, "steps"),
    ],
    ids=["cycle", "bomb"],
)
def test_what_cannot_be_read_is_listed(tmp_path, written, reason):
    (listed,) = reasons(expanded(tmp_path, stack(written)))
    assert reason in listed


NAMES = "Sub Join Split Select FindInMap If Base64 GetAtt Equals Not And"
CALLS = st.recursive(
    st.sampled_from(["", "a", "${a}", 0, True, None]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["Ref", "Condition", *(f"Fn::{name}" for name in NAMES.split())]),
            inner,
            max_size=1,
        )
    ),
)


@given(CALLS)
def test_arguments_of_any_type_give_a_located_value(call):
    root = located(call, text_of("call", "s.json"))
    value = Evaluator(root, Choices(), StepLimit("it"), lambda _: None, {}).get(root)
    assert printed(value).span().file is root.span.file


@pytest.mark.parametrize("above", ["", "resources:\n Resources:\n"])
def test_resources_are_found_bare_and_in_a_serverless_file(tmp_path, above):
    assert [one.name for one in groups(tmp_path, {"s.yaml": above + GROUP})] == ["Group"]


@pytest.mark.parametrize(
    ("own", "asked", "is_linked"),
    [
        ("!Sub '${AWS::StackName}'", "{'Fn::Sub': '${AWS::StackName}'}", True),
        ("!Ref Open", "!Ref Open", True),
        ("!Sub 'v${Minor}'", "v1.30", True),
        ("!Sub '${AWS::StackName}'", "!Sub '${AWS::Region}'", False),
        ("!Ref Open", "!ImportValue Open", False),
    ],
)
def test_a_launch_template_is_found_by_the_expression_of_its_name(tmp_path, own, asked, is_linked):
    written = stack("echo", GROUP.replace("Id: !Ref Template", f"Name: {asked}"))["s.yaml"]
    [group] = groups(tmp_path, {"s.yaml": f"{written}      LaunchTemplateName: {own}\n"})
    assert bool(group.user_data) == is_linked


def node_group(properties="", above=""):
    resource = f"  Group:\n    Type: AWS::EKS::Nodegroup\n    Properties:\n      {properties}\n"
    return f"{above}Resources:\n{resource}"


@pytest.mark.parametrize(
    ("written", "rule", "underlined"),
    [
        (node_group("Subnets: subnet-1"), "does-not-render", "Subnets"),
        (node_group("ScalingConfig: [{MinSize: 1}]"), "does-not-render", "ScalingConfig"),
        (node_group("InstanceType: [m5.large]"), "does-not-render", "InstanceType"),
        (node_group("DiskSize: 20\n    AmiType: CUSTOM"), "does-not-render", "AmiType"),
        (node_group("Version: 1.30"), "does-not-render", "1.30"),
        (
            node_group("Version: !Ref V", "Parameters: {V: {Type: String, Default: 1.30}}\n"),
            "does-not-render",
            "1.30",
        ),
        ("Resources:\n  - Type: AWS::EKS::Nodegroup\n", "does-not-render", "Resources"),
        (
            stack("x", more="SecurityGroupIds: sg-1")["s.yaml"],
            "does-not-render",
            "SecurityGroupIds",
        ),
        (node_group("DiskSize: 20\n       Version: a"), "yaml-syntax", ":"),
        ('{"Resources": {"A": {"Type": "AWS::EKS::Nodegroup" "B": 1}}}', "yaml-syntax", '"'),
    ],
)
def test_a_malformed_stack_of_nodes_is_an_error(lint, written, rule, underlined):
    report = lint({"s.yaml": written})
    ((severity, marked),) = report.graded(rule)
    assert severity == "error"
    assert marked.startswith(underlined)
    assert not report.skipped


@pytest.mark.parametrize(
    "written",
    [
        node_group("Subnets: !Split [',', !ImportValue subnets]"),
        node_group("Subnets: ${SUBNETS}"),
        node_group("ScalingConfig: {MinSize: '1', MaxSize: !Ref Most}"),
        node_group("Version: 1.33"),
        node_group("Version: '1.30'"),
        node_group("PropertyOfNextYear: 1"),
        node_group("Subnets: all", "Transform: OurMacro\n"),
        stack("echo", users="", more="SecurityGroupIds: sg-1")["s.yaml"],
        stack("[a", users="")["s.yaml"],
    ],
)
def test_a_stack_that_may_deploy_or_makes_no_nodes_is_no_error(lint, written):
    assert lint({"s.yaml": written}).summary["errors"] == 0


WITH_DEFAULT = node_group("AmiType: !Ref Image", "Parameters: {Image: {Default: AL2_x86_64}}\n")
LISTED = '[{"ParameterKey": "Image", "ParameterValue": "CUSTOM"}]'
OTHER = "Parameters: {Image: {}}\nResources: {A: {Type: AWS::S3::Bucket}}"


@pytest.mark.parametrize(
    ("beside", "types"),
    [
        ({"cfn/nodes.parameters.json": LISTED}, ["CUSTOM"]),
        ({"parameters/prod.json": '{"Parameters": {"Image": "CUSTOM"}}'}, ["CUSTOM"]),
        ({"cfn/prod.json": '["Image=CUSTOM"]'}, ["CUSTOM"]),
        ({"cfn/a.json": LISTED, "cfn/b.json": LISTED.replace("CUSTOM", "B")}, ["CUSTOM", "B"]),
        ({"cfn/a.json": '[{"ParameterKey": "Image", "UsePreviousValue": true}]'}, [None]),
        (
            {"d.yaml": "template-file-path: ./cfn/nodes.yaml\nparameters: {Image: CUSTOM}"},
            ["CUSTOM"],
        ),
        (
            {
                "samconfig.toml": "[prod.deploy.parameters]\ntemplate_file = 'cfn/nodes.yaml'\n"
                'parameter_overrides = "A=\\"b c\\" Image=\\"CUSTOM\\""'
            },
            ["CUSTOM"],
        ),
        (
            {
                ".taskcat.yml": "project:\n  parameters: {Image: CUSTOM}\n"
                "tests: {a: {template: cfn/nodes.yaml}}"
            },
            ["CUSTOM"],
        ),
        ({"cfn/bucket.json": LISTED, "cfn/bucket.yaml": OTHER}, ["AL2_x86_64"]),
        ({"web/prod.json": LISTED, "web/bucket.yaml": OTHER}, ["AL2_x86_64"]),
        ({"cfn/prod.json": '{"Parameters": {"Image": "CUSTOM", "Vpc": "a"}}'}, ["AL2_x86_64"]),
        ({"d.yaml": "template-file-path: gone.yaml\nparameters: {Image: CUSTOM}"}, ["AL2_x86_64"]),
    ],
)
def test_a_stacks_parameter_files_replace_its_defaults(tmp_path, beside, types):
    found = groups(tmp_path, {"cfn/nodes.yaml": WITH_DEFAULT} | beside)
    assert [one.ami_type for one in found] == types


def test_a_parameter_file_that_does_not_parse_is_an_error(lint):
    report = lint({"nodes.yaml": WITH_DEFAULT, "nodes.json": LISTED.replace(",", "")})
    assert [one["path"] for one in report.of("yaml-syntax")] == ["nodes.json"]


def test_a_finding_names_the_parameter_file(lint):
    files = {"nodes.yaml": WITH_DEFAULT, "nodes.json": LISTED.replace("CUSTOM", "AL2_ARM_64")}
    (finding,) = lint(files).findings
    assert [one["path"] for one in finding["related"]] == ["nodes.json"]


@pytest.mark.parametrize(
    ("path", "key", "others", "errors"),
    [
        ("params/prod-eu-west-1.json", "Version", {}, 1),
        ("params/eks.json", "Version", {}, 1),
        ("params/tokyo.json", "KubernetesVersion", {}, 1),
        ("params/rds.json", "Version", {}, 0),
        ("params/prod.json", "Version", {"db.yaml": OTHER.replace("Image", "Version")}, 0),
        ("params/prod.json", "Version", {"db.yaml": OTHER}, 1),
    ],
)
def test_general_keys_may_be_another_stacks(lint, path, key, others, errors):
    files = {
        "nodes.yaml": node_group(f"Version: !Ref {key}", f"Parameters: {{{key}: {{}}}}\n"),
        path: f'["{key}=1.5"]',
    }
    report = lint(files | others)
    assert len(report.of("does-not-render")) == errors
    assert [one["path"] for one in report.skipped] == ([] if errors else [path])
