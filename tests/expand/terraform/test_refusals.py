"""What is certain to stop Terraform is an error at the place to edit, and nothing else is."""

import pytest

from tests.expand.terraform.test_roots import pool

RULE = "does-not-render"
BOOT = 'templatefile("${path.module}/boot.tftpl", { mount = "/data" })'
SLIP = {"boot.tftpl": "mkfs ${DISK} ${mount}"}
SIZES = 'locals { sizes = { dev = "1h", prod = "2h" } }\n'
STAGE = 'variable "stage" { default = "qa" }\n'
MODULE = {"nodes/main.tf": 'variable "ttl" { type = string }' + pool("var.ttl")}
GROUP = 'module "eks" {\nsource = "terraform-aws-modules/eks/aws"\n%s\n}'
DOCUMENTS = """
data "kubectl_path_documents" "all" {
  pattern        = "pools/*.yaml"
  vars           = { name = "web" }
  sensitive_vars = { ttl = "1h" }
}
resource "kubectl_manifest" "all" {
  for_each  = data.kubectl_path_documents.all.manifests
  yaml_body = each.value
}
"""
POOL_YAML = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: ${name}\n"


def call(*lines, source="./nodes"):
    return "\n".join(['module "all" {', f'source = "{source}"', *lines, "}"])


@pytest.mark.parametrize(
    ("template", "underlined"),
    [
        ("mkfs ${DISK}", "DISK"),
        ("%{ if false }${DISK}%{ endif }", "DISK"),
        ("${var.mount}", "var"),
        ("mkfs ${DISK:-/dev/xvda}\n", "${DISK:-/dev/xvda}"),
        ("echo ${#disks[@]}\nmkfs '$1'", "${#disks[@]}"),
        ("echo ${}", "${}"),
        ("curl -w '%{http_code}'", "%{"),
        ("%{ if true }\na", "%{"),
        ("%{ for a in [] }%{ endif }", "%{ endif"),
        ("${mount.path}", "mount.path"),
    ],
)
def test_a_slip_in_a_template_is_refused(lint, template, underlined):
    report = lint({"main.tf": pool(BOOT), "boot.tftpl": template})
    assert (report.places(RULE), report.skipped) == ([("boot.tftpl", underlined)], [])


@pytest.mark.parametrize(
    ("written", "underlined"),
    [
        ("local.sizes.qa", "local.sizes.qa"),
        ('["1h"][1]', '["1h"][1]'),
        ('"${null}h"', "null"),
        ('true ? "1h" : ["2h"]', '["2h"]'),
        ('data.a.b.on ? "1h" : ["2h"]', '["2h"]'),
        ('join(["1h"])', 'join(["1h"])'),
        ('formt("%dh", 1)', 'formt("%dh", 1)'),
        ('file("ttl.txt")', 'file("ttl.txt")'),
        ('{ for k in ["a", "a"] : k => 1 }', "k"),
        ("{ a = var.stage }.b", "{ a = var.stage }.b"),
        ("{ a = 1 b = 2 }.a", "b"),
        ("<<EOT\nDISK=/dev/xvda\nmkfs ${DISK}\nEOT\n", "DISK"),
    ],
)
def test_a_value_that_cannot_be_evaluated_is_refused(lint, written, underlined):
    report = lint({"main.tf": SIZES + STAGE + pool(written)})
    assert (report.underlined(RULE), report.skipped) == ([underlined], [])
    assert report.one(RULE)["message"].startswith("The Terraform root `.` cannot be deployed: ")


@pytest.mark.parametrize(
    "written",
    [
        f'try({BOOT}, "1h")',
        f'can({BOOT}) ? "2h" : "1h"',
        f'true ? "1h" : {BOOT}',
        f'data.a.b.on ? {BOOT} : "1h"',
        f'var.stage == "qa" ? {BOOT} : "1h"',
        'templatefile("boot.tftpl", merge({ mount = 1 }, data.a.b.more))',
        'fileexists("ttl.txt") ? file("ttl.txt") : "1h"',
        'false && local.sizes.qa ? "2h" : "1h"',
        "local.sizes[var.stage]",
        "local.sizes[terraform.workspace]",
        'local.sizes[try(data.a.b.stage, "qa")]',
        "merge({ a = {} }, data.a.b.more).a.ttl",
        "[for one in data.a.b.all : local.sizes.qa][0]",
        "local.undeclared",
        "<<EOT\nNAME=${NAME}\necho ${CLUSTER}\nEOT\n",
        'true ? { a = 1 } : format("%s")',
        "var.undeclared.ttl",
        "module.undeclared.ttl",
        'a_new_function("1h")',
        'file("../elsewhere.txt")',
    ],
)
def test_a_failure_that_is_caught_or_rests_on_a_guess_is_no_error(lint, written):
    assert lint({"main.tf": SIZES + STAGE + pool(written), **SLIP}).of(RULE) == []


def test_a_failure_that_rests_on_a_default_is_listed(lint):
    (line,) = lint({"main.tf": SIZES + STAGE + pool("local.sizes[var.stage]")}).skipped
    assert "there is no key or attribute `qa`" in line["reason"]


@pytest.mark.parametrize(
    ("files", "is_refused"),
    [
        ({"terraform.tfvars": 'stage = "uat"'}, True),
        ({"envs/uat.tfvars": 'stage = "uat"'}, True),
        ({"terraform.tfvars": 'stage = "<stage>"'}, False),
        ({"terraform.tfvars": 'stage = "x"', "dev.tfvars": 'stage = "dev"'}, False),
    ],
)
def test_a_variable_file_is_certain_unless_it_is_replaced(lint, files, is_refused):
    report = lint({"main.tf": SIZES + STAGE + pool("local.sizes[var.stage]"), **files})
    assert bool(report.of(RULE)) is is_refused


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "*.txt"},
        {"ttl.txt.example": "1h"},
        {"Makefile": "all:\n\techo 1h > ttl.txt"},
        {"made.tf": 'resource "local_file" "a" {\nfilename = "ttl.txt"\n}'},
    ],
)
def test_a_file_that_may_be_generated_is_only_listed(lint, files):
    report = lint({"main.tf": pool('file("ttl.txt")'), **files})
    assert (report.of(RULE), len(report.skipped)) == ([], 1)


@pytest.mark.parametrize(
    "meta", ["count = var.on ? 1 : 0", "count = var.on ? 0 : 1", "for_each = data.a.b.all"]
)
def test_a_template_is_refused_whether_or_not_its_block_is_on(lint, meta):
    files = {"main.tf": 'variable "on" { default = true }' + pool(BOOT, meta=meta), **SLIP}
    assert lint(files).underlined(RULE) == ["DISK"]


@pytest.mark.parametrize("meta", ['for_each = ["a"]', "for_each = toset([1])", "count = true"])
def test_a_repetition_of_the_wrong_type_is_refused(lint, meta):
    assert lint({"main.tf": pool('"1h"', meta=meta)}).underlined(RULE) == [meta.split(" = ")[1]]


@pytest.mark.parametrize(
    ("content", "underlined"),
    [
        ('output "a" {\nvalue = 1\n', "{"),
        ('output "a" {\nvalue = "1\n}', '"'),
        ('output "a" {\nvalue = <<EOT\n1\n}', "<<EOT"),
        ('output "a" {\nvalue = max(1, 2\n}', "("),
        ('output "a" {\nvalue = ["a" "b"]\n}', '"'),
        ('output "a" {\nvalue = "\\d"\n}', "\\d"),
        ('output "a" {\nvalue: 1\n}', ":"),
        ('output "a" {\nvalue = 1\n}\n}', "}"),
        ('output "a" {\nvalue = 1\nvalue = 2\n}', "value"),
        ('resource "kubernetes_manifest" "pool" {}', 'resource "kubernetes_manifest" "pool"'),
    ],
)
def test_any_malformed_file_of_a_root_of_nodes_is_refused(lint, content, underlined):
    report = lint({"main.tf": pool('"1h"'), "other.tf": content, "dns/other.tf": "zone {"})
    assert (report.places(RULE), report.skipped) == ([("other.tf", underlined)], [])


@pytest.mark.parametrize(
    "content", ["ttl = $TTL", "ttl = ${TTL}", "ttl = <ttl>", "ttl = {{ ttl }}", "{% if a %}\n}"]
)
def test_a_file_with_placeholders_is_only_listed(lint, content):
    report = lint({"main.tf": pool('"1h"'), "terraform.tfvars": content})
    assert (report.of(RULE), len(report.skipped)) == ([], 1)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"main.tf": call('ttl = "1h"', source="./old/nodes")}, ("main.tf", '"./old/nodes"')),
        ({"main.tf": call('tll = "1h"')}, ("main.tf", "tll")),
        ({"main.tf": call()}, ("main.tf", 'module "all"')),
        ({"main.tf": call('ttl = ["1h"]')}, ("main.tf", '["1h"]')),
        ({"main.tf": call('ttl = "1h"')[:-1]}, ("main.tf", "{")),
        ({"nodes/terraform.tfvars": 'ttl = "1h'}, ("nodes/terraform.tfvars", '"')),
        ({"nodes/terraform.tfvars": "ttl = {}"}, ("nodes/terraform.tfvars", "{}")),
        ({"nodes/a.auto.tfvars.json": '{"ttl": "1h" "a": 1}'}, ("nodes/a.auto.tfvars.json", '"')),
    ],
)
def test_wrong_inputs_are_refused(lint, files, place):
    assert lint(MODULE | files).places(RULE) == [place]


def test_a_fault_in_a_shared_module_is_reported_once(lint):
    files = {"nodes/main.tf": pool(BOOT), "nodes/boot.tftpl": "${DISK}"}
    files |= {f"{stage}/main.tf": call(source="../nodes") for stage in ("dev", "prod")}
    assert lint(files).underlined(RULE) == ["DISK"]


def test_the_user_data_of_a_remote_module_is_evaluated(lint):
    groups = f"eks_managed_node_groups = {{ a = {{ pre_bootstrap_user_data = {BOOT} }} }}"
    assert lint({"main.tf": GROUP % groups, **SLIP}).underlined(RULE) == ["DISK"]


def test_a_unit_is_refused_for_its_module_but_not_for_its_inputs(lint):
    unit = 'terraform { source = "../nodes" }\ninputs = { ttl = ["1h"] }'
    files = {**MODULE, "prod/terragrunt.hcl": unit}
    assert lint(files).of(RULE) == []
    assert lint({"nodes/main.tf": pool(BOOT), "nodes/boot.tftpl": "${A}"}).underlined(RULE) == ["A"]


@pytest.mark.parametrize(("name", "underlined"), [("ttl", []), ("DISK", ["DISK"])])
def test_the_templates_of_a_provider_need_their_variables(lint, name, underlined):
    files = {"main.tf": DOCUMENTS, "pools/a.yaml": f"{POOL_YAML}# ${{{name}}}\n"}
    assert lint(files).underlined(RULE) == underlined


@pytest.mark.parametrize("name", ['"web"', "data.a.b.name"])
def test_yaml_that_cannot_be_decoded_is_an_error(lint, name):
    body = f'yamldecode(templatefile("a.yaml", {{ name = {name} }}))'
    files = {
        "main.tf": f'resource "kubernetes_manifest" "a" {{ manifest = {body} }}',
        "a.yaml": POOL_YAML.replace("NodePool\n", "NodePool\n  name: web\n"),
    }
    report = lint(files)
    assert ([one["path"] for one in report.of("yaml-syntax")], report.skipped) == (["a.yaml"], [])


def test_terraform_before_0_12_is_not_judged_by_later_rules(lint):
    files = {"main.tf": 'variable "a" { type = "string" }' + pool('"${true + 1}h"')}
    assert lint(files).of(RULE) == []
