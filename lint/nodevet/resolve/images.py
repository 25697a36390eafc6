"""References to AMIs, and what their spelling reveals."""

import re
from datetime import date
from typing import Literal

from nodevet.core.patterns import regex
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import HOLE, Text
from nodevet.core.values import Value
from nodevet.read.placeholders import with_holes

Form = Literal["alias", "name", "ssm", "release", "id", "tags"]

_THREE_NUMBERS = r"[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}"
_DATED_RELEASE = regex(r"(?:^v|-v|(?<=[0-9])-(?=[0-9]{8}$))(20[0-9]{6})(?![0-9])")
_NUMBERED_RELEASE = regex(rf"(?<![0-9A-Za-z.])v?({_THREE_NUMBERS})(?![0-9.*?{HOLE}])")
_BOTTLEROCKET_RELEASE_VERSION = rf"{_THREE_NUMBERS}-(?!20[0-9]{{6}})[0-9a-f]{{8}}"
_WHOLE_RELEASE = rf"v[0-9]{{8}}|v{_THREE_NUMBERS}"
_HOLE_FOR_MINOR = rf"(?:node|k8s|standard|nvidia|neuron)-(?:1\.)?{HOLE}-"
_MINOR_OF_OTHER_SYSTEM = (
    r"(?:^ubuntu-eks[a-z-]*/k8s_|^Windows_Server-.*EKS_Optimized-)1\.([0-9]{2})\b"
)
_MINOR = regex(r"(?:^|k8s-|node-|optimized-ami/|(?:standard|nvidia|neuron|560)-)1\.([0-9]{2})\b")
_WRITTEN_MINOR = regex(
    r"(?:k8s-|node-|optimized-ami/|(?:standard|nvidia|neuron)-)(1\.[0-9]{1,2})(?=[-/])"
)
# Where a day stands in each form. A team's own names may end in any other number.
_DAY = {
    "name": regex(r"-(v20[0-9]{6})$"),
    "ssm": regex(r"/amazon-eks-[^/]*-(v[0-9]+)(?:/|$)"),
    "release": regex(r"^1\.[0-9]+\.[0-9]+-([0-9]+)$"),
}
AWS_OWNERS = ("amazon", "602401143452")
_OS_MARKS = {
    OS.AL2023: regex(r"^amazon-eks-node-al2023-|/amazon-linux-2023/"),
    OS.AL2: regex(r"^amazon-eks-(?:node-1\.|(?:gpu|arm64)-node-)|/amazon-linux-2(?:-gpu|-arm64)?/"),
    OS.BOTTLEROCKET: regex(r"^bottlerocket-aws-k8s-|/aws/service/bottlerocket/"),
}
_ARCHITECTURES = {"x86_64": "amd64", "arm64": "arm64", "aarch64": "arm64"}
_BOTTLEROCKET_VARIANT = regex(r"k8s-1\.[0-9]+(-nvidia)?(?:-fips)?[-/](?:x86_64|aarch64|arm64)")
_TERM_FIELDS: dict[str, Form] = {
    "alias": "alias",
    "ssmParameter": "ssm",
    "id": "id",
    "name": "name",
}
_TEMPLATE_SELECTORS: dict[str, Form] = {"aws::name": "name", "aws::ids": "id", "aws-ids": "id"}


class Image(NamedTuple):
    """One reference. A property is None unless the reference itself spells it out."""

    form: Form
    node: Value
    text: Text  # with a HOLE for each placeholder
    os: OS | None = None
    release: str | None = None  # `v20240807` or `v1.26.0`
    minor: tuple[int, int] | None = None  # of Kubernetes
    arch: str | None = None  # `amd64` or `arm64`
    variant: str | None = None  # `standard`, `gpu`, `nvidia` or `neuron`
    own: bool = False  # the account's own build, however much its name looks like AWS's
    is_from_aws: bool = False  # its selector is known to name no owner but AWS

    @property
    def fips(self) -> bool | None:
        return None if self.variant is None else "-fips" in self.text.value

    @property
    def floats(self) -> bool:
        """Whether it certainly follows each release that AWS publishes."""
        value = self.text.value
        if self.form == "alias":
            return value.endswith("@latest")
        if self.form == "ssm":
            is_public = value.startswith("/aws/service/")
            return is_public and not {"recommended", "latest"}.isdisjoint(value.split("/"))
        if self.form != "name" or self.own or re.search(_WHOLE_RELEASE, value):
            return False
        is_pattern = value.startswith(("amazon-eks-", "bottlerocket-")) and {*value} & {*"*?"}
        return bool(is_pattern) and not self._may_hide_release()

    def _may_hide_release(self) -> bool:
        holes = self.text.value.count(HOLE)
        in_place_of_minor = holes == 1 and re.search(_HOLE_FOR_MINOR, self.text.value)
        return bool(holes or self.node.unknown) and not in_place_of_minor

    @property
    def can_name_release(self) -> bool:
        """False if its version has a form that no release has, such as `v1.62` or `v20261399`."""
        version = self.version
        if version is None or self.node.unknown or not version.known or version.value == "latest":
            return True
        if re.search(r"(?!LATEST)\b[vV]?[A-Z]{3}|[{%]|[xX]{3}", version.value):
            return True  # `vYYYYMMDD` and `{version}` are there to be replaced
        if self.os is OS.BOTTLEROCKET:
            return re.fullmatch(rf"v?{_THREE_NUMBERS}(?:-[\w.-]+)?", version.value) is not None
        if self.form == "release":
            return _is_day(version.value)
        is_dated = self.os in (OS.AL2, OS.AL2023)
        return not is_dated or (version.value[:1] == "v" and _is_day(version.value[1:]))

    @property
    def version(self) -> Text | None:
        """What stands in the place of an alias's release, or of an Amazon Linux image's day."""
        if self.form == "alias":
            return self.alias_version
        is_dated = self.is_public and self.os is not OS.BOTTLEROCKET
        match = _DAY[self.form].search(self.text.value) if is_dated else None
        return self.text[match.start(1) : match.end(1)] if match else None

    @property
    def is_public(self) -> bool:
        """Whether it asks for one of AWS's own Amazon Linux or Bottlerocket images."""
        if self.form == "release":
            return self.os not in (OS.UBUNTU, OS.WINDOWS)
        is_private = self.own or (self.form == "ssm" and "/aws/service/" not in self.text.value)
        return not is_private and self.os in _OS_MARKS

    @property
    def written_minors(self) -> list[str]:
        """Each Kubernetes version in a public name or path, be it one that EKS never had."""
        found = _WRITTEN_MINOR.findall(self.text.value) if self.is_public else ()
        return list(dict.fromkeys(found))

    @property
    def alias_version(self) -> Text | None:
        return self.text.partition("@")[1] if self.form == "alias" else None

    @property
    def release_span(self) -> Span:
        """Where the release is written, which may be another file than the rest."""
        digits = (self.release or "").removeprefix("v")
        whole, part = self.text.span(), self.text.span_of(digits)
        return whole if whole.contains(part) else part


def images_of_class(selector: Value) -> list[Image]:
    owners = selector.get("aws::owners")
    images = [
        _owned_by(owners, read_image(value, _TEMPLATE_SELECTORS.get(key, "tags")))
        for key, value in selector.pairs()
        if key != "aws::owners"
    ]
    for term in selector.items:
        field = next((field for field in _TERM_FIELDS if term.get(field).present), "")
        image = read_image(term.get(field) if field else term, _TERM_FIELDS.get(field, "tags"))
        images.append(_owned_by(term.get("owner"), image))
    return images


def _owned_by(owner: Value, image: Image) -> Image:
    """AWS's build scripts give a team's own AMIs the public names, with the day of the build."""
    if image.form != "name":
        return image
    if owner.string == "self":
        return image._replace(own=True, release=None)
    return image._replace(is_from_aws=owner.absent or owner.string in AWS_OWNERS)


def read_image(node: Value, form: Form | None = None, os: OS | None = None) -> Image:
    """Without `form`, the spelling decides. `os` is what a release version cannot tell."""
    text = with_holes(node.text) if node.text else node.source[node.start : node.start]
    value = text.value
    form = form or _form_of(value)
    if form == "alias":
        family, _, version = value.partition("@")
        os = OS.named(family) if family.isalnum() else None
        return Image(form, node, text, os, _release(version, os, whole=True))
    if form == "release":
        os = os or (OS.BOTTLEROCKET if re.fullmatch(_BOTTLEROCKET_RELEASE_VERSION, value) else None)
        minor = None if os is OS.BOTTLEROCKET else _minor(value)
        return Image(form, node, text, os, _release(value, os), minor)
    os = next((os for os, mark in _OS_MARKS.items() if mark.search(value)), None)
    if form in ("id", "tags"):
        return Image(form, node, text)
    if os is None:
        other = re.match(_MINOR_OF_OTHER_SYSTEM, value) if value.startswith(("u", "W")) else None
        return Image(form, node, text, minor=(1, int(other[1])) if other else None)
    arch = next((arch for word, arch in _ARCHITECTURES.items() if word in value), None)
    arch = arch or ("amd64" if os is OS.AL2 else None)
    release, variant = _release(value, os), _variant(value, os)
    return Image(form, node, text, os, release, _minor(value), arch, variant)


def _form_of(value: str) -> Form:
    if value.startswith("ami-"):
        return "id"
    if value.startswith(("/", "resolve:ssm:")):
        return "ssm"
    return "release" if re.match(r"[0-9]+\.[0-9]", value) else "name"


def _release(value: str, os: OS | None, *, whole: bool = False) -> str | None:
    if os in (OS.UBUNTU, OS.WINDOWS) or (whole and os is None):
        return None
    if os is OS.BOTTLEROCKET:
        match = _NUMBERED_RELEASE.match(value) if whole else _NUMBERED_RELEASE.search(value)
    else:
        match = _DATED_RELEASE.fullmatch(value) if whole else _DATED_RELEASE.search(value)
    return f"v{match[1]}" if match else None


def _is_day(digits: str) -> bool:
    try:
        return (
            re.fullmatch("[0-9]{8}", digits) is not None and date.fromisoformat(digits).year > 2000
        )
    except ValueError:
        return False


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
