"""The uses of an edited text that no scan evaluates. `«»` marks the text in a file."""

import os

import pytest

from nodevet.core.source import Span
from nodevet.engine.workspace import Request, Workspace
from nodevet.fix.hard_links import HardLinks
from nodevet.fix.reach import Reach
from tests.support.fixing import changed_lines, fix
from tests.support.manifests import node_class, node_pool
from tests.support.running import write_files


@pytest.fixture
def other_use(project):
    def ask(files, links=None, link=os.symlink):
        ((path, marked),) = ((path, text) for path, text in files.items() if "«" in text)
        write_files(project, files | {path: marked.replace("«", "").replace("»", "")})
        for name, target in (links or {}).items():
            (project / name).parent.mkdir(exist_ok=True)
            link(target, project / name)
        workspace = Workspace(Request([str(project)])).without_excludes()
        scan = workspace.scan()
        place = Span(scan.project.read(path), marked.index("«"), marked.index("»") - 1)
        return Reach(scan, HardLinks(workspace).names_of).other_use(place)

    return ask


def pool(idle="«1d»", name="web"):
    return node_pool(name, spec=f"disruption:\n  consolidateAfter: {idle}")


def applied(body, name="p", more=""):
    body = f"<<EOT\n{body}EOT" if "\n" in body else body
    return f'resource "kubectl_manifest" "{name}" {{\n  yaml_body = {body}\n  {more}\n}}\n'


def parameter(value):
    return f'resource "aws_ssm_parameter" "x" {{\n  value = {value}\n}}\n'


def as_object(idle, name='"web"'):
    return (
        f'{{\napiVersion = "karpenter.sh/v1"\nkind = "NodePool"\nmetadata = {{ name = {name} }}\n'
        f"spec = {{ disruption = {{ consolidateAfter = {idle} }} }}\n}}"
    )


def unit(source, more=""):
    return f'terraform {{\n  source = "{source}"\n}}\n{more}\n'


IDLE = 'variable "idle" { default = "«1d»" }\n'
DECLARED = 'variable "idle" {}\n'
POOL = applied(pool("${var.idle}"))
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  idle: %s\n"
POOLS = 'locals {\n  pools = { web = { idle = "«1d»", team = "a" } }\n}\n'
EACH_POOL = applied(pool("${each.value.idle}", "${each.key}"), more="for_each = local.pools")
TYPED = """variable "pools" {
  type = map(object({ team = string, idle = optional(string, "«1d»") }))
  default = { web = { team = "a" } }
}
""" + EACH_POOL.replace("local.", "var.")
TEMPLATED = applied('templatefile("${path.module}/p.tftpl", { idle = var.idle, n = "a" })')
FROM_FILE = applied('file("${path.module}/k8s/pool.yaml")')
DOCUMENTS = 'data "kubectl_path_documents" "d" {\n  pattern = "./k8s/*.yaml"\n}\n'
CALL = 'module "m" {\n  source = "./m"\n  idle = "«1d»"\n}\n'
OUTPUT = 'output "idle" { value = var.idle }\n'
INPUTS = 'inputs = { idle = "«1d»" }'
INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n  expose = true\n}\n'
RELEASE = """resource "helm_release" "%s" {
  name = "a"
  chart = "%s"
  values = [yamlencode({ idle = var.idle })]
}
"""
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0\n",
    "chart/templates/pool.yaml": pool("{{ .Values.idle }}"),
}
APPLIED_UNIT = {"a/terragrunt.hcl": unit("../m", INPUTS), "m/main.tf": DECLARED + POOL}
SETTINGS = 'locals {\n  c = yamldecode(file("c.yaml"))\n}\n' + applied(pool("${local.c.idle}"))

ONLY_THE_FIELD = {
    "heredoc": {"main.tf": applied(pool()) + parameter("kubectl_manifest.p.name")},
    "variable": {"main.tf": IDLE + POOL + parameter("var.other")},
    "two pools": {"main.tf": IDLE + POOL + applied(pool("${var.idle}", "api"), "q")},
    "encoded object": {"main.tf": IDLE + applied(f"yamlencode({as_object('var.idle')})")},
    "object": {
        "main.tf": IDLE
        + f'resource "kubernetes_manifest" "p" {{\nmanifest = {as_object("var.idle")}\n}}\n'
        + parameter("kubernetes_manifest.p.manifest.metadata.name")
    },
    "a map's other entry": {"main.tf": POOLS + EACH_POOL + parameter("local.pools.web.team")},
    "a map's keys": {"main.tf": POOLS + EACH_POOL + parameter("keys(local.pools)")},
    "default in a type": {"main.tf": TYPED + parameter("var.pools.web.team")},
    "a loop": {"main.tf": POOLS + EACH_POOL + parameter("[for p in local.pools : p.team]")},
    "template's variable": {"main.tf": IDLE + TEMPLATED, "p.tftpl": pool("${idle}", "${n}")},
    "template's text": {"main.tf": DECLARED + TEMPLATED, "p.tftpl": pool(name="${n}")},
    "optional field": {
        "main.tf": IDLE + TEMPLATED,
        "p.tftpl": node_pool() + "%{ if idle != null }\n  disruption:\n"
        "    consolidateAfter: ${idle}\n%{ endif }\n",
    },
    "file": {"main.tf": FROM_FILE + parameter('filemd5("k8s/x.yaml")'), "k8s/pool.yaml": pool()},
    "a key from anywhere": {"main.tf": parameter("file(var.key)"), "k8s/pool.yaml": pool()},
    "documents by name": {
        "main.tf": DOCUMENTS
        + applied("each.value", more="for_each = data.kubectl_path_documents.d.manifests"),
        "k8s/pool.yaml": pool(),
    },
    "files by name": {
        "main.tf": applied('file("k8s/${each.key}")', more='for_each = fileset("k8s", "*")'),
        "k8s/pool.yaml": pool(),
    },
    "decoded settings": {
        "main.tf": SETTINGS + parameter("local.c.team"),
        "c.yaml": "idle: «1d»\nteam: a\n",
    },
    "dependent": {"main.tf": IDLE + POOL + applied("1", "q", "depends_on = [kubectl_manifest.p]")},
    "module": {"main.tf": CALL, "m/main.tf": DECLARED + POOL + OUTPUT},
    "another root's variable": {
        "a/main.tf": DECLARED + POOL,
        "a/prod.tfvars": 'idle = "«1d»"\n',
        "b/main.tf": DECLARED + parameter("var.idle"),
    },
    "release": {"main.tf": IDLE + RELEASE % ("pools", "./chart"), **CHART},
    "unit": APPLIED_UNIT,
    "generated code": APPLIED_UNIT | {"root.hcl": 'generate "a" { contents = "a = var.region" }'},
    "a program's other file": {"p.yaml": pool(), "a.ts": 'userData.add(read("q.yaml"))'},
    "included input": {
        "live/root.hcl": INPUTS,
        "live/a/terragrunt.hcl": unit("../../m//.", INCLUDE),
        "live/b/terragrunt.hcl": unit("../../n", INCLUDE),
        "m/main.tf": DECLARED + POOL,
        "n/main.tf": parameter("1"),
    },
}
X = "also fills `aws_ssm_parameter.x` at "
MORE_THAN_THE_FIELD = {
    "resource": ({"main.tf": IDLE + POOL, "b.tf": parameter("var.idle")}, f"`var.idle` {X}b.tf:2"),
    "local": (
        {"main.tf": IDLE + POOL + 'locals { a = "-${var.idle}" }\n' + parameter("local.a")},
        X,
    ),
    "output": ({"main.tf": IDLE + POOL + OUTPUT}, "`output.idle`"),
    "provider": ({"main.tf": IDLE + POOL + 'provider "a" {\nb { c = var.idle }\n}'}, "provider.a"),
    "data source": ({"main.tf": IDLE + POOL + 'data "a" "b" { c = var.idle }'}, "data.a.b"),
    "remote module": (
        {"main.tf": IDLE + POOL + 'module "a" {\nsource = "a/b/aws"\nc = var.idle\n}'},
        "module.a",
    ),
    "JSON": (
        {"main.tf": IDLE + POOL, "b.tf.json": '{"resource": {"a": {"b": {"c": "${var.idle}"}}}}'},
        "`a.b`",
    ),
    "unparsed file": ({"main.tf": IDLE + POOL, "b.tf": "a b { c = var.idle"}, "b.tf may use"),
    "excluded file": (
        {"main.tf": IDLE + POOL, "b.tf": parameter("var.idle"), ".nodevet.yaml": "exclude: [b.tf]"},
        X,
    ),
    "validation": (
        {
            "main.tf": IDLE[:-2].replace("{", "{\n")
            + '\nvalidation {\ncondition = var.idle == "1d"\n}\n}\n'
            + POOL
        },
        "validation",
    ),
    "whole map": ({"main.tf": POOLS + EACH_POOL + parameter("jsonencode(local.pools)")}, X),
    "dynamic block": (
        {
            "main.tf": POOLS + EACH_POOL + 'resource "a" "b" {\ndynamic "tag" {\n'
            "for_each = local.pools\ncontent { c = tag.value.idle }\n}\n}"
        },
        "`a.b`",
    ),
    "other manifest": (
        {"main.tf": IDLE + POOL + applied(CONFIG_MAP % "${var.idle}", "q")},
        "kubectl_manifest.q",
    ),
    "formatted manifest": (
        {"main.tf": IDLE + POOL + applied('format("kind: A\\nb: %s", var.idle)', "q")},
        "kubectl_manifest.q",
    ),
    "other document": (
        {
            "main.tf": IDLE + TEMPLATED,
            "p.tftpl": pool("${idle}") + "---\n" + CONFIG_MAP % "${idle}",
        },
        "kubectl_manifest.p",
    ),
    "other release": (
        {"main.tf": IDLE + POOL + RELEASE % ("janitor", "janitor")},
        "helm_release.janitor",
    ),
    "hash in the pool": (
        {"main.tf": IDLE + applied(pool("${var.idle}", "a-${md5(var.idle)}"))},
        "`md5`",
    ),
    "forced": ({"main.tf": applied(pool(), more="force_new = true")}, "`force_new`"),
    "trigger": (
        {
            "main.tf": applied(pool())
            + 'resource "a" "b" {\nlifecycle { replace_triggered_by = [kubectl_manifest.p] }\n}'
        },
        "`a.b`",
    ),
    "applied body": ({"main.tf": applied(pool()) + parameter("kubectl_manifest.p.yaml_body")}, X),
    "documents as keys": (
        {
            "main.tf": DOCUMENTS
            + applied("each.key", more="for_each = toset(data.kubectl_path_documents.d.documents)"),
            "k8s/pool.yaml": pool(),
        },
        "`for_each`",
    ),
    "hashed in another root": (
        {"b/main.tf": parameter('filesha256("../k8s/pool.yaml")'), "k8s/pool.yaml": pool()},
        "`filesha256` at b/main.tf:2",
    ),
    "hashed folder": (
        {
            "main.tf": 'locals { at = "${path.module}/k8s" }\n'
            + parameter(
                '[for f in fileset(local.at, "**/*.{yaml,yml}") : file("${local.at}/${f}")]'
            ),
            "k8s/pool.yaml": pool(),
        },
        f"the file {X}",
    ),
    "path through a module": (
        {
            "main.tf": 'module "m" {\nsource = "./m"\nat = format("%s/pool.yaml", "k8s")\n}',
            "m/main.tf": parameter("file(var.at)"),
            "k8s/pool.yaml": pool(),
        },
        X,
    ),
    "archive": (
        {"main.tf": 'data "archive_file" "a" { source_dir = "k8s" }', "k8s/pool.yaml": pool()},
        "also reads the file",
    ),
    "decoded settings": (
        {"main.tf": SETTINGS + parameter('local.c["idle"]'), "c.yaml": "idle: «1d»\n"},
        X,
    ),
    "module's output": (
        {"main.tf": CALL + parameter("module.m.idle"), "m/main.tf": DECLARED + POOL + OUTPUT},
        X,
    ),
    "inside a module": (
        {"main.tf": CALL, "m/main.tf": DECLARED + POOL + parameter("var.idle")},
        X,
    ),
    "description": (
        {"main.tf": IDLE + POOL + 'resource "a" "b" { description = var.idle }'},
        "`a.b`",
    ),
    "default in a type": ({"main.tf": TYPED + parameter("var.pools.web.idle")}, X),
    "borrowed variables": (
        {
            "a/main.tf": DECLARED + POOL,
            "a/prod.tfvars": 'idle = "«1d»"\n',
            "b/main.tf": DECLARED + parameter("var.idle"),
            "b/Makefile": "all:\n\tterraform apply -var-file=../a/prod.tfvars\n",
        },
        X + "b/main.tf",
    ),
    "shared variables": (
        {
            "a/main.tf": DECLARED + POOL,
            "common.tfvars": 'idle = "«1d»"\n',
            "b/main.tf": DECLARED + parameter("var.idle"),
        },
        X + "b/main.tf",
    ),
    "included input": (
        {
            "live/root.hcl": INPUTS,
            "live/a/terragrunt.hcl": unit("../../m", INCLUDE),
            "live/b/terragrunt.hcl": unit("${get_repo_root()}/n", INCLUDE),
            "m/main.tf": DECLARED + POOL,
            "n/main.tf": DECLARED + parameter("var.idle"),
        },
        X + "n/main.tf",
    ),
    "read local": (
        {
            "env.hcl": 'locals { idle = "«1d»" }',
            "b/terragrunt.hcl": unit(
                "tfr:///a/b/aws",
                'locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }\n'
                "inputs = { a = local.env.locals.idle }",
            ),
        },
        "out of sight",
    ),
    "number of blocks": (
        {
            "main.tf": IDLE + POOL + 'resource "a" "b" {\ndynamic "tag" {\n'
            'for_each = var.idle == "1d" ? [1] : []\ncontent { c = 1 }\n}\n}'
        },
        "`a.b`",
    ),
    "set as keys": (
        {
            "main.tf": 'variable "idle" {\ntype = set(string)\ndefault = ["«1d»"]\n}\n'
            + applied(pool("${each.value}"), more="for_each = var.idle")
        },
        "`for_each`",
    ),
    "distinct": ({"main.tf": IDLE + POOL + parameter('length(distinct([var.idle, "24h"]))')}, X),
    "block with no label": ({"main.tf": IDLE + POOL + "resource { a = var.idle }"}, "`resource`"),
    "read by a template": (
        {"main.tf": SETTINGS, "c.yaml": "idle: «1d»\n", "a.tftpl": '${filemd5("c.yaml")}'},
        "a.tftpl:1",
    ),
    "read by a program": ({"p.yaml": pool(), "a.ts": 'userData.add(read("p.yaml"))'}, "a.ts:1"),
    "unit's output": (
        {
            "main.tf": CALL,
            "m/main.tf": DECLARED + POOL + OUTPUT,
            "a/terragrunt.hcl": unit("../m"),
        },
        "`output.idle`",
    ),
    "beside the unit": (APPLIED_UNIT | {"a/more.tf": parameter("var.idle")}, X),
    "generated code": (
        APPLIED_UNIT | {"root.hcl": 'generate "a" { contents = "locals { a = var.idle }" }'},
        "root.hcl",
    ),
    "dependency's input": (
        APPLIED_UNIT | {"b/terragrunt.hcl": "inputs = { a = dependency.a.inputs.idle }"},
        "b/terragrunt.hcl",
    ),
    "exposed local": (
        {
            "root.hcl": 'locals { idle = "«1d»" }',
            "b/terragrunt.hcl": INCLUDE + 'generate "a" { contents = include.root.locals.idle }',
        },
        "generate.a",
    ),
}


@pytest.mark.parametrize("name", ONLY_THE_FIELD)
def test_terraform_that_only_fills_the_field_has_no_other_use(other_use, name):
    assert other_use(ONLY_THE_FIELD[name]) is None


@pytest.mark.parametrize("name", MORE_THAN_THE_FIELD)
def test_the_other_use_in_terraform_is_named(other_use, name):
    files, said = MORE_THAN_THE_FIELD[name]
    assert said in (other_use(files) or "")


def deploying(before, idle="$IDLE", after=""):
    return f"#!/bin/bash\n{before}\ncat <<EOF | kubectl apply -f -\n{pool(idle)}EOF\n{after}\n"


@pytest.mark.parametrize(
    "script",
    [
        deploying("", "«1d»", "janitor 1d"),
        deploying("export IDLE=«1d»", after='echo "idle for $IDLE"\n# janitor $IDLE'),
        deploying('A="${A:-«1d»}"\nIDLE=$A', after='janitor "$IDLE_DAYS"'),
        deploying("pool() {", "$2", 'janitor "$1"\n}\npool a «1d»'),
    ],
)
def test_a_shell_value_that_only_fills_the_field_has_no_other_use(other_use, script):
    assert other_use({"deploy.sh": script, "other.sh": "IDLE=2d\njanitor $IDLE"}) is None


@pytest.mark.parametrize(
    "files",
    [
        {"deploy.sh": deploying("IDLE=«1d»", after='janitor --idle "${IDLE%d}"')},
        {"deploy.sh": deploying("IDLE=«1d»\nB=$IDLE", after='echo "$B" > idle.txt')},
        {"deploy.sh": deploying(': "${IDLE:=«1d»}"', after="janitor $IDLE")},
        {"deploy.sh": deploying("IDLE=«1d»", after='echo "$(janitor $IDLE)"')},
        {"deploy.sh": deploying("export IDLE=«1d»", after="make"), "a.py": 'environ["IDLE"]'},
        *(
            {"deploy.sh": deploying("IDLE=«1d»", after=use)}
            for use in (
                "case $IDLE in 1d) janitor;; esac",
                "A=$IDLE janitor",
                "printf -v A %s $IDLE",
                "cat > user-data <<E\n# $IDLE\nE",
                "envsubst <<E\n$IDLE\nE",
            )
        ),
        *(
            {"deploy.sh": deploying(". ./.env", "$idle"), ".env": "idle=«1d»\n", path: text}
            for path, text in (
                ("Makefile", "include .env\nall:\n\tjanitor $(idle)\n"),
                ("compose.yaml", "command: janitor ${idle}\n"),
                ("a.sh", "kubectl create configmap a --from-env-file=.env\n"),
            )
        ),
        {"deploy.sh": deploying("", "${IDLE:=«1d»}", "janitor $IDLE")},
        {"deploy.sh": deploying("IDLE=«1d»").replace("\nEOF", f"\n---\n{CONFIG_MAP % '$IDLE'}EOF")},
        {"deploy.sh": deploying("for IDLE in «1d»; do", after="janitor $IDLE\ndone")},
        {"deploy.sh": deploying("pool() {", "$1", 'janitor "$1"\n}\npool «1d»')},
        {"deploy.sh": deploying("export TF_VAR_a=«1d»", "$TF_VAR_a", "terraform apply")},
        {
            "deploy.sh": deploying(
                "export IDLE=«1d»", after="envsubst < c.yaml | kubectl apply -f-"
            ),
            "c.yaml": CONFIG_MAP % "${IDLE}",
        },
        {
            "deploy.sh": deploying(". ./env.sh"),
            "env.sh": "IDLE=«1d»\n",
            "db.sh": ". ./env.sh\njanitor $IDLE\n",
        },
    ],
)
def test_a_shell_value_that_goes_elsewhere_too_is_told(other_use, files):
    assert "also" in (other_use(files) or "")


UNIT = {"node/units/containerd.service": "[Service]\n«»ExecStart=/usr/bin/containerd\n"}
PACKER = """source "amazon-ebs" "a" {
  ami_name = "shop-node-${local.now}"
  tags = { Role = "node" }
}
build {
  provisioner "file" { source = "../node/units/" }
  provisioner "shell" { script = "install.sh" }
}
"""
BAKED = {**UNIT, "ami/a.pkr.hcl": PACKER, "ami/install.sh": "cp /tmp/containerd.service /etc\n"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("main.tf", parameter('base64gzip(file("node/units/containerd.service"))')),
        ("node/main.tf", parameter('file("${path.module}/${var.a}/${var.b}")')),
        ("node/main.tf", parameter("file(var.unit)")),
        ("main.tf", 'resource "aws_s3_object" "a" { source = "node/units/containerd.service" }'),
        ("lib/stack.ts", "readFileSync(join(__dirname, '..', 'node', 'units', name))"),
        ("lib/stack.ts", "readFileSync(`${root}/units/${name}`)"),
        ("app.py", 'open(f"{folder}/{name}.service")'),
        ("app.py", 'open(name + ".service")'),
        ("main.go", "//go:embed node/units/*\nvar units embed.FS"),
        ("a.jsonnet", "importstr 'node/units/containerd.service'"),
        ("node/templates/a.yaml", '{{ (.Files.Glob "units/**").AsConfig }}'),
        ("node/Makefile", "data:\n\ttar cz units | base64 > data\n"),
        ("Makefile", "all:\n\tpacker build ami\n\tcat node/units/* >> user-data\n"),
        ("Makefile", "user-data:\n\ttar cz . | base64 > $@\n"),
        ("Makefile", "UNITS = $(addsuffix .service,$(NAMES))"),
        ("node/units/a.py", "user_data = [*Path(__file__).parent.iterdir()]"),
        ("a.gotmpl", '# {{ readFile "node/units/containerd.service" | sha256sum }}'),
        ("a.sh", "systemctl edit --stdin a < containerd.service"),
        ("main.tf", 'locals { folder = "node" }'),
        ("a.tftpl", '%{ for f in fileset(d, "**") }${file(f)}%{ endfor }'),
        ("node/templates/a.yaml", "{{ range $path, $_ := .Files }}{{ end }}"),
        ("node/main.tf", 'data "archive_file" "a" { source_dir = var.folder }'),
        ("a.yaml", "- curl https://example.com/v1/containerd.service?ref=main"),
        ("a.yaml", "- aws s3 sync s3://bucket/units /etc/systemd/system"),
        ("node/a.ts", "const folders = { systemd: 'units' }"),
        ("a.py", "TARGETS = {'containerd.service': '/etc'}"),
        ("a.sh", "cat <<E\n# $(md5sum node/units/containerd.service)\nE"),
        ("a.py", 'f"""\n# {digest("containerd.service")}\n"""'),
        ("a.sh", "# units\rcat node/units/containerd.service\r"),
        ("a.sh", "UNIT=containerd.service"),
        ("make.ps1", r"Get-Content .\node\units\containerd.service"),
        ("stack.yaml", "UserData: !Rain::Embed node/units/containerd.service"),
    ],
)
def test_a_unit_that_anything_may_include_has_another_use(other_use, path, text):
    assert f"{path}:" in (other_use({**UNIT, path: text}) or "")


@pytest.mark.parametrize(
    "others",
    [
        {},
        {"README.md": "See node/units/containerd.service", ".gitattributes": "*.service eol=lf"},
        {"a.sh": "systemctl restart containerd.service\n# node/units/containerd.service\n"},
        {"a.sh": "cat > /etc/systemd/system/containerd.service\ncp old/containerd.service /"},
        {"chart/templates/a.yaml": "{{ range .Files }}{{ end }}"},
        {"main.tf": 'resource "aws_iam_role" "a" { path = var.path }'},
        {**BAKED, "main.tf": 'data {}\ndata "aws_ami" "a" { name_regex = "^bastion-.*" }'},
        {**BAKED, "main.tf": 'data "aws_ssm_parameter" "ami" { name = "/aws/service/eks/a" }'},
        {**BAKED, "main.tf": 'data "aws_ssm_parameter" "a" { name = "/shop/family" }'},
        {**BAKED, "class.yaml": node_class(ami="id: ami-0123456789abcdef0")},
        {**BAKED, "main.tf": 'data "aws_ami" "a" { owners = ["amazon"] }'},
        {".github/dependabot.yml": "updates:\n- directory: /node/units\n"},
        {"a.yaml": "units: [a]\nb: the units of a c"},
        {"main.tf": parameter('file("${path.module}/node/policy.json")')},
        {**BAKED, "Makefile": "ami:\n\tpacker build -var units=node/units ami\n"},
        {**BAKED, "class.yaml": node_class(ami="name: shop-node-20260101")},
        {**BAKED, "class.yaml": node_class(ami="name: amazon-eks-node-al2023-*")},
        {**BAKED, "class.yaml": node_class(ami="name: bastion-*")},
        {
            "class.yaml": node_class(ami="name: shop-*"),
            "ami/a.pkr.hcl": PACKER.replace("node", "b"),
        },
    ],
)
def test_a_unit_that_no_node_takes_up_has_no_other_use(other_use, others):
    assert other_use(UNIT | others) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("class.yaml", node_class(ami="name: shop-node-*")),
        ("class.yaml", node_class(ami="ssmParameter: /shop/image")),
        ("class.yaml", node_class(ami="{name: '*', owner: self}")),
        ("main.tf", 'data "aws_ami" "a" {\nowners = ["self", "amazon"]\nname_regex = "hop"\n}'),
        ("class.yaml", node_class(ami="tags: {Role: node}")),
        ("main.tf", 'data "aws_ami" "a" {\nowners = ["self"]\nname_regex = "^shop-.*"\n}'),
        ("class.yaml", node_class(ami="tags: {Team: shop}")),
        ("class.yaml", node_class(ami="id: ${AMI_ID}")),
        ("main.tf", 'data "aws_ami" "a" {\nowners = ["self"]\ntags = { Team = "shop" }\n}'),
        ("main.tf", 'data "aws_ssm_parameter" "a" {\nname = "/shop/node-ami/latest"\n}'),
        ("main.tf", 'data "aws_ssm_parameter" "node_image" {\nname = var.path\n}'),
    ],
)
def test_an_image_that_nodes_select_by_pattern_or_tag_is_another_use(other_use, path, text):
    assert "may select the next image" in (other_use({**BAKED, path: text}) or "")


@pytest.mark.parametrize(
    "build",
    [
        BAKED | {"ami/prod.pkrvars.hcl": 'prefix = "other"'},
        BAKED | {"Makefile": "ami:\n\tpacker build -var prefix=other ami\n"},
        UNIT | {"Makefile": "ami:\n\tcp -r node/units up/\n\tpacker build up/template.json\n"},
    ],
)
def test_an_image_whose_name_is_not_known_may_be_any_that_nodes_select(other_use, build):
    files = build | {"class.yaml": node_class(ami="name: other-*")}
    assert "may select the next image" in (other_use(files) or "")


@pytest.mark.parametrize(
    ("name", "target", "link"),
    [
        ("a/runtime", "../node/units/containerd.service", os.symlink),
        ("a/runtime", "../node/units", os.symlink),
        ("a/runtime", "node/units/containerd.service", os.link),
    ],
)
def test_a_unit_is_followed_through_links(other_use, name, target, link):
    files = {**UNIT, "app.py": "embed('a/runtime')"}
    assert "app.py:1" in (other_use(files, {name: target}, link) or "")


def test_a_unit_is_found_by_a_path_with_a_space(other_use):
    files = {f"my {path}": text for path, text in UNIT.items()}
    assert "a.sh:1" in other_use(files | {"a.sh": 'cat "my node/units/containerd.service"'})


def test_links_that_lead_in_a_circle_prove_nothing(other_use):
    assert "too involved" in other_use(UNIT, {"a/b": "../node", "node/c": "../a"})


RULE = ("--select", "schema-violation")
FIXED = {
    name: ONLY_THE_FIELD[name]
    for name in ("variable", "two pools", "template's text", "documents by name", "module", "unit")
} | {"script": {"deploy.sh": deploying("IDLE=«1d»")}}
NOT_FIXED = {
    name: MORE_THAN_THE_FIELD[name]
    for name in ("resource", "excluded file", "forced", "hashed in another root", "included input")
}


def unmarked(files):
    return {path: text.replace("«", "").replace("»", "") for path, text in files.items()}


@pytest.mark.parametrize("name", FIXED)
def test_a_plain_fix_edits_what_has_no_other_use(project, name):
    assert "24h" in changed_lines(project, unmarked(FIXED[name]), *RULE)[-1]


@pytest.mark.parametrize("name", NOT_FIXED)
def test_a_plain_fix_leaves_what_has_another_use_and_says_why(project, name):
    files, said = NOT_FIXED[name]
    assert changed_lines(project, unmarked(files), *RULE) == []
    assert said in fix(*RULE).stderr
