"""What is starred, and what stays readable."""

import base64
import gzip
import hashlib
import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.check.secrecy import safe_text
from tests.support.canaries import CANARY, IN_HCL, IN_SHELL, IN_YAML

SHAPES = [*IN_SHELL.values(), *IN_YAML.values(), *IN_HCL.values()]
SHAPES.remove(IN_SHELL["used again"])  # only a file's secrets are traced
HAS_MORE = re.compile(r"two|first|Pa\$|'a'§|a/b@|a=b|a: b|abc|\*§")  # literals, beside the canary
NOISE = b"".join(hashlib.sha256(bytes([number])).digest() for number in range(8))


def encoded(data, width=10_000):
    return "\n  ".join(textwrap.wrap(base64.b64encode(data).decode(), width))


CERTIFICATE = (
    "-----BEGIN CERTIFICATE-----\n"
    + encoded(bytes.fromhex("308201003082") + NOISE, 64)
    + "\n-----END CERTIFICATE-----\n"
)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("margin", ["", "    "])
def test_a_secret_is_starred_and_the_lines_around_it_are_not(shape, margin):
    text = textwrap.indent(f"before: 1\n{shape}\nafter: 2\n".replace("§", CANARY), margin)
    safe = safe_text(text)
    assert "Canary" not in safe
    assert [*map(len, safe.split("\n"))] == [*map(len, text.split("\n"))]
    assert safe.startswith(f"{margin}before: 1\n")
    assert safe.endswith("after: 2\n")


@pytest.mark.parametrize("shape", [one for one in SHAPES if not HAS_MORE.search(one)])
@pytest.mark.parametrize("reference", ["${THE_VALUE}", "{{ .Values.it }}"])
def test_a_reference_in_its_place_stays(shape, reference):
    text = shape.replace("§", reference)
    assert safe_text(text) == text


@pytest.mark.parametrize(
    "secret", ["hunter2", "admin", "12345678", "p@ss:w0rd!", "made-up-words", "Pa$$w0rd", "a#b(c"]
)
@pytest.mark.parametrize("shape", ["password: §", "TOKEN='§'", "a --password '§'", "a -u me:§"])
def test_any_literal_under_a_plain_name_is_starred_exactly(shape, secret):
    assert safe_text(shape.replace("§", secret)) == shape.replace("§", "*" * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "PASSWORD=$DB_WORD",
        'TOKEN="$(cat /run/token)"',
        'TOKEN=$(curl -X PUT -H "X-aws-ec2-metadata-token-ttl-seconds: 21600" "$URL")',
        'curl -H "X-aws-ec2-metadata-token: $TOKEN" -H "Authorization: Bearer ${token}"',
        "TOKEN=`cat /run/a`",
        "git clone https://ci:${TOKEN}@example.com/a ssh://git@example.com:22/a",
        "curl https://example.com:8443/a@b",
        "docker run -u 1000:1000 -p 80:80 a; mkdir -p /a; date -u +%H:%M",
        "aws ecr get-login-password --region eu-north-1 | docker login --password-stdin a",
        "aws secretsmanager get-secret-value --secret-id prod-db1 --query SecretString",
        'echo "password=" >> "/etc/some/file"',
        "echo 'ops ALL=(ALL) NOPASSWD: ALL'",
        "# token: fetched twice, then kept",
        "# Basic settings",
        "password: <your password>",
        "password: YOUR_PASSWORD",
        "password: __WORD__",
        'password: ""',
        "password: !Ref Word",
        "a: &word b\npassword: *word",
        "password: ENC[AES256_GCM,data:abc]",
        "password = var.word",
        "token = data.aws_eks_cluster_auth.this.token",
        'secret = "${local.name}-webhook"',
        "secret: arn:aws:secretsmanager:eu-north-1:1:secret:a-Ab12Cd",
        "secretName: web-tls2\nexistingSecret: grafana-admin\ntokenFile: token1234",
        "imagePullSecrets:\n  - name: regcred",
        "password:\n  secretKeyRef:\n    name: db\n    key: password",
        "secret:\n  secretName: web2024library-a",
        "secretKey: admin-password",
        "credentials:\n  name: registry2024\n  region: eu-north-1\n  create: true",
        "private = {\n  instance_types = [m5.2xlarge]\n}",
        'password = lookup(var.words, "db")',
        "# Add it to the aws-auth ConfigMap\npasswd root\nget_secret web-tls2",
        "httpTokens: required\nautomountServiceAccountToken: false",
        "- key: CriticalAddonsOnly\n  value: NoSchedule",
        "- {key: karpenter.k8s.aws/ec2nodeclass, values: [a]}",
        "topologyKey: topology.kubernetes.io/zone",
        "kmsKeyID: 1234abcd-12ab-34cd-56ef-1234567890ab",
        "env:\n  - name: TOKEN\n    valueFrom: {}\n  - name: REGION\n    value: eu-north-1",
        "kind: ConfigMap\ndata:\n  a: b\n---\nkind: Secret\ntype: Opaque",
        "env:\n  TYPE: m5.2xlarge\n  BUILD: web2024app\nsecretEnv: DB_WORD",
        "- op: replace\n  path: /data/region\n  value: eu-north-1",
        "webhook: https://example.com/alerts/platform\nsessionAffinity: ClientIP",
        "id: ami-0123456789abcdef0",
        "policy/AmazonEC2ContainerRegistryPullOnly/KarpenterControllerPolicy",
        f"image: a@sha256:{NOISE[:32].hex()}",
        f"ssh_key: ssh-rsa {encoded(NOISE)} ops",
        CERTIFICATE,
        f"certificateAuthority: {encoded(CERTIFICATE.encode())}",
        "userData: " + encoded(b"#!/bin/bash\nsystemctl restart containerd\n"),
    ],
)
def test_what_is_no_secret_stays_readable(text):
    assert safe_text(text) == text


@pytest.mark.parametrize("width", [64, 10_000])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_base64_is_starred_whole_if_it_holds_a_secret(pack, width):
    script = f"#!/bin/bash\n{'true' * 30}\nTOKEN={CANARY}\n".encode()
    assert set(safe_text(f"a: {encoded(pack(script), width)}\n")) <= set("a: *\n")


def test_a_generated_key_needs_no_name():
    assert safe_text(f"enrol {encoded(NOISE[:30])}") == f"enrol {'*' * 40}"


@given(st.lists(st.sampled_from(SHAPES), max_size=3), st.integers(0, 200), st.integers(0, 200))
def test_broken_text_keeps_its_length(shapes, start, length):
    text = "\n".join(shapes)[start : start + length]
    assert len(safe_text(text)) == len(text)
