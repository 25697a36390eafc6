"""`--var` and the setting `vars` supply what CI would."""

import pytest

from tests.support.manifests import node_class, node_pool
from tests.support.running import run

TTL = "missing-node-ttl"


def pool(lifetime):
    return node_pool(template=f"expireAfter: {lifetime}")


def root(declaration, lifetime="var.ttl"):
    body = pool("${" + lifetime + "}")
    return f'{declaration}\nresource "kubectl_manifest" "pool" {{\nyaml_body = <<Y\n{body}\nY\n}}\n'


def flux(post_build):
    return f"""
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {{name: nodes}}
        spec:
          path: ./nodes
          sourceRef: {{kind: GitRepository, name: flux-system}}
          postBuild: {post_build}
    """


@pytest.mark.parametrize(
    "placeholder",
    ["${TTL}", "$TTL", "'${TTL}'", "${TTL:=24h}", "'{{ .TTL }}'", "__TTL__", "<<TTL>>", "$(TTL)"],
)
def test_a_placeholder_of_any_form_takes_the_value(lint, placeholder):
    files = {"pool.yaml": pool(placeholder)}
    assert not lint(files).of(TTL)
    assert not lint(files, "--var", "TTL=24h", "--var", "OTHER=Never").of(TTL)
    (underlined,) = lint(files, "--var", "TTL=Never").underlined(TTL)
    assert "TTL" in underlined


def test_only_an_unquoted_placeholder_becomes_a_number(lint):
    files = {"pool.yaml": node_pool(spec="weight: ${WEIGHT}")}
    assert not lint(files, "--var", "WEIGHT=5").of("schema-violation")
    files = {"pool.yaml": node_pool(spec="weight: '${WEIGHT}'")}
    assert lint(files, "--var", "WEIGHT=5").of("schema-violation")


@pytest.mark.parametrize(
    ("written", "value", "is_wrong"),
    [
        ("${TYPES}", "[spot, on-demand]", False),
        ("[$TYPES]", "spot,on-demand", False),
        ("[$TYPES]", '"spot"', False),
        ("${TYPES}", "[spott]", True),
        ("['$TYPES']", "spot,on-demand", True),
    ],
)
def test_quotes_brackets_and_commas_in_a_value_are_yamls(lint, written, value, is_wrong):
    entry = "\n      - key: karpenter.sh/capacity-type\n        operator: In\n        values: "
    files = {"pool.yaml": node_pool(requirements=entry + written)}
    assert lint(files, "--var", f"TYPES={value}").status == is_wrong


def test_the_rest_of_a_value_stays_unknown(lint):
    files = {"pool.yaml": pool("${HOURS}${UNIT}")}
    assert not lint(files, "--var", "HOURS=30").of("schema-violation")
    assert lint(files, "--var", "HOURS=30", "--var", "UNIT=d").of("schema-violation")


def test_the_flag_beats_the_setting(lint):
    files = {"pool.yaml": pool("${TTL}"), ".nodevet.yaml": "vars: {TTL: Never}"}
    assert lint(files).of(TTL)
    assert not lint(files, "--var", "TTL=24h").of(TTL)


def test_user_data_is_filled_in(lint):
    files = {"class.yaml": node_class(user_data="#!/bin/bash\nyum ${ACTION} -y")}
    assert not lint(files).of("unpinned-package-upgrade")
    assert lint(files, "--var", "ACTION=update").of("unpinned-package-upgrade")


def test_a_script_that_applies_a_pool_is_filled_in(lint):
    files = {"up.sh": f"#!/bin/bash\nkubectl apply -f - <<EOF\n{pool('${TTL}')}\nEOF\n"}
    assert not lint(files).of(TTL)
    assert lint(files, "--var", "TTL=Never").of(TTL)


@pytest.mark.parametrize(
    ("post_build", "is_used"),
    [
        ("{substituteFrom: [{kind: Secret, name: unseen}]}", True),
        ("{substitute: {OTHER: a}}", True),
        ("{substitute: {TTL: 48h}}", False),
    ],
)
def test_in_flux_it_stands_for_what_is_out_of_sight(lint, post_build, is_used):
    files = {"flux.yaml": flux(post_build), "nodes/pool.yaml": pool("${TTL:=24h}")}
    assert lint(files, "--var", "TTL=Never").severities(TTL) == ["warning"] * is_used


@pytest.mark.parametrize(
    ("given", "tfvars", "is_used"),
    [
        ("ttl", "", True),
        ("TF_VAR_ttl", "", True),
        ("ttl", "48h", True),
        ("TF_VAR_ttl", "48h", False),
    ],
)
def test_a_terraform_variable_keeps_terraforms_order(lint, given, tfvars, is_used):
    files = {"main.tf": root('variable "ttl" { default = "24h" }')}
    files |= {"terraform.tfvars": f'ttl = "{tfvars}"'} if tfvars else {}
    assert bool(lint(files, "--var", f"{given}=Never").of(TTL)) == is_used


def test_a_terraform_map_is_written_in_hcl(lint):
    files = {"main.tf": root('variable "ttl" { type = map(string) }', "var.ttl.web")}
    assert lint(files, "--var", 'ttl={ web = "Never" }').of(TTL)
    assert not lint(files, "--var", "ttl={ web =").of(TTL)


def test_the_workspace_picks_its_entry(lint):
    lifetimes = 'locals { ttl = { test = "Never", live = "24h" } }'
    files = {"main.tf": root(lifetimes, "local.ttl[terraform.workspace]")}
    assert lint(files, "--var", "TF_WORKSPACE=test").of(TTL)
    assert not lint(files, "--var", "TF_WORKSPACE=live").of(TTL)


def test_terragrunt_reads_it_from_the_environment(lint):
    files = {
        "pools/main.tf": root('variable "ttl" {}'),
        "live/terragrunt.hcl": 'terraform { source = "../pools" }\n'
        'inputs = { ttl = get_env("TTL", "24h") }',
    }
    assert not lint(files).of(TTL)
    assert lint(files, "--var", "TTL=Never").of(TTL)


@pytest.mark.parametrize("argument", ["hunter2", "=hunter2", "a b=hunter2"])
def test_a_malformed_one_ends_the_run_and_is_not_printed(project, argument):
    done = run("check", "--var", argument)
    assert done.exit_code == 2
    assert "NAME=VALUE" in done.stderr
    assert "hunter2" not in done.stderr


def test_a_stacks_parameter_takes_the_value(lint):
    stack = """
        Parameters:
          Image: {Type: String, Default: AL2023_x86_64_STANDARD}
        Resources:
          Group:
            Type: AWS::EKS::Nodegroup
            Properties: {ClusterName: a, AmiType: !Ref Image, NodeRole: b, Subnets: [subnet-1]}
    """
    assert not lint({"stack.yaml": stack}).of("end-of-life-version")
    assert lint({"stack.yaml": stack}, "--var", "Image=AL2_x86_64").of("end-of-life-version")


@pytest.mark.parametrize("call", ['env "TTL"', 'requiredEnv "TTL"', 'env "TTL" | default "24h"'])
@pytest.mark.parametrize("environments", ["", "environments: {live: {}}\n"])
def test_helmfile_reads_it_from_the_environment(lint, call, environments):
    files = {
        "helmfile.yaml": environments
        + "releases: [{name: pools, chart: ./pools, values: [ttl.yaml.gotmpl]}]",
        "ttl.yaml.gotmpl": f"ttl: {{{{ {call} }}}}",
        "pools/Chart.yaml": "{name: pools, version: 1.0.0}",
        "pools/templates/pool.yaml": pool("{{ .Values.ttl }}"),
    }
    assert not lint(files).of(TTL)
    assert lint(files, "--var", "TTL=Never").of(TTL)
