"""References to AMIs, and what their spelling reveals."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from nodevet.core.platforms import OS
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Node
from nodevet.read.placeholders import with_holes

Form = Literal["alias", "name", "ssm", "release", "id", "tags"]

_DATED_RELEASE = re.compile(r"(?<![0-9A-Za-z])v?(20[0-9]{6})(?![0-9])")
_NUMBERED_RELEASE = re.compile(r"(?<![0-9A-Za-z.])v?([0-9]+\.[0-9]+\.[0-9]+)(?![0-9.*?\uf8f0])")
_RELEASE_VERSION = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+-[0-9a-f]{8}")
_MINOR = re.compile(
    r"(?:^|k8s-|node-|optimized-ami/|(?:standard|nvidia|neuron|560)-)1\.([0-9]{2})\b"
)
_OS_MARKS = (
    (OS.AL2023, re.compile(r"^amazon-eks-node-al2023-|^/aws/service/.*/amazon-linux-2023/")),
    (OS.AL2, re.compile(r"^amazon-eks-(?:gpu-|arm64-)?node-1\.|/amazon-linux-2(?:-gpu|-arm64)?/")),
    (OS.BOTTLEROCKET, re.compile(r"^bottlerocket-aws-k8s-|^/aws/service/bottlerocket/")),
)
_ARCHITECTURES = {"x86_64": "amd64", "arm64": "arm64", "aarch64": "arm64"}
_BOTTLEROCKET_VARIANT = re.compile(r"k8s-1\.[0-9]+(-nvidia)?(?:-fips)?[-/](?:x86_64|aarch64|arm64)")
_TEMPLATE_SELECTORS: dict[str, Form] = {"aws::name": "name", "aws::ids": "id", "aws-ids": "id"}


class Image(NamedTuple):
    """One reference. A property is None unless the reference itself spells it out."""

    form: Form
    node: Node
    text: Text  # with a HOLE for each placeholder
    os: OS | None = None
    release: str | None = None  # `v20240807` or `v1.26.0`
    minor: tuple[int, int] | None = None  # of Kubernetes
    arch: str | None = None  # `amd64` or `arm64`
    variant: str | None = None  # `standard`, `gpu`, `nvidia` or `neuron`

    @property
    def alias_version(self) -> Text | None:
        return self.text.partition("@")[1] if self.form == "alias" else None

    @property
    def release_span(self) -> Span:
        """Where the release is written, which may be another file than the rest."""
        digits = (self.release or "").removeprefix("v")
        whole, part = self.text.span(), self.text.span_of(digits)
        return whole if whole.contains(part) else part


def images_of_class(selector: Node) -> list[Image]:
    images = [
        read_image(value, _TEMPLATE_SELECTORS.get(k, "tags")) for k, value in selector.pairs()
    ]
    for term in selector.items:
        forms: dict[str, Form] = {
            "alias": "alias",
            "ssmParameter": "ssm",
            "id": "id",
            "name": "name",
        }
        field = next((field for field in forms if term.get(field).present), None)
        images.append(
            read_image(term.get(field), forms[field]) if field else read_image(term, "tags")
        )
    return images


def read_image(node: Node, form: Form | None = None, os: OS | None = None) -> Image:
    """Without `form`, the spelling decides. `os` is what a release version cannot tell."""
    text = with_holes(node.text) if node.text else node.source[node.start : node.start]
    value = text.value
    form = form or _form_of(value)
    if form == "alias":
        family, _, version = value.partition("@")
        os = OS.named(family) if family.isalnum() else None
        return Image(form, node, text, os, _release(version, os, whole=True))
    if form == "release":
        minor = None if os is OS.BOTTLEROCKET else _minor(value)
        return Image(form, node, text, os, _release(value, os), minor)
    os = next((os for os, mark in _OS_MARKS if mark.search(value)), None)
    if form in ("id", "tags") or os is None:
        return Image(form, node, text)
    arch = next((arch for word, arch in _ARCHITECTURES.items() if word in value), None)
    arch = arch or ("amd64" if os is OS.AL2 else None)
    return Image(
        form, node, text, os, _release(value, os), _minor(value), arch, _variant(value, os)
    )


def _form_of(value: str) -> Form:
    if value.startswith("ami-"):
        return "id"
    if value.startswith("/"):
        return "ssm"
    return "release" if _RELEASE_VERSION.fullmatch(value) or value[:1].isdigit() else "name"


def _release(value: str, os: OS | None, *, whole: bool = False) -> str | None:
    if os is OS.BOTTLEROCKET:
        match = _NUMBERED_RELEASE.match(value) if whole else _NUMBERED_RELEASE.search(value)
    elif whole:
        match = _DATED_RELEASE.fullmatch(value) if value.startswith("v") else None
    else:
        match = _DATED_RELEASE.search(value)
    return f"v{match[1]}" if match else None


def _minor(value: str) -> tuple[int, int] | None:
    match = _MINOR.search(value)
    return (1, int(match[1])) if match else None


def _variant(value: str, os: OS) -> str | None:
    if os is OS.AL2:
        return "gpu" if "-gpu" in value else "standard"
    if os is OS.BOTTLEROCKET:
        match = _BOTTLEROCKET_VARIANT.search(value)
        return match and ("nvidia" if match[1] else "standard")
    return next((kind for kind in ("standard", "nvidia", "neuron") if kind in value), None)
