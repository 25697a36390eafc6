"""Node groups of eksctl ClusterConfigs, with the user data that eksctl builds for them."""

from collections.abc import Iterable, Iterator

from nodevet.catalogue import KARPENTER
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.facts import bundled_json
from nodevet.core.platforms import OS, Launcher
from nodevet.core.shapes import mismatches
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.trees import located, merged, nested
from nodevet.core.values import Mapping, Sequence, Value
from nodevet.core.versions import Version, Versions
from nodevet.core.wording import closest, quoted
from nodevet.evaluate.userdata.formats import Format, format_of
from nodevet.evaluate.userdata.payloads import NODE_CONFIG_TYPE
from nodevet.expand.malformed import refuse_mismatches
from nodevet.expand.model import Document, Expansion, NodeGroup, Release, TargetKind, UserData
from nodevet.read.yaml.emit import to_toml, to_yaml

_LISTS = {"nodeGroups": Launcher.SELF_MANAGED, "managedNodeGroups": Launcher.EKS}
_API_VERSION = "eksctl.io/v1alpha5"
_SUBJECT = "The eksctl configuration"
_AMI_RESOLVERS = ("auto", "auto-ssm", "static")
# Between these versions of Kubernetes, the default family depends on the version of eksctl.
_FIRST_WITH_AL2023 = (1, 23)
_ONLY_AL2023_SINCE = (1, 33)


def read_cluster(document: Document, diagnostics: Diagnostics) -> Expansion:
    config = document.root
    kubernetes = Version.pinned_by(config.get("metadata", "version"))
    written = [
        (group, launcher)
        for field, launcher in _LISTS.items()
        for group in _written_groups(config.get(field), field, diagnostics)
    ]
    groups = [_node_group(group, launcher, kubernetes) for group, launcher in written]
    for template in (group.get("launchTemplate") for group, _ in written):
        if template.present:
            reason = "the image and user data of this launch template are out of sight"
            diagnostics.skip_at(template.key_span, reason)
    on_al2023 = [
        one for (one, _), made in zip(written, groups, strict=True) if made.os is OS.AL2023
    ]
    refusals = _refusals(config, on_al2023)
    if document.conditional:  # its arms may never be taken together
        for failure in refusals.failures:
            diagnostics.skip(*failure)
    else:
        diagnostics.add(refusals)
    version = config.get("karpenter", "version")
    values = Mapping({}, version.source, version.start, version.end, open=True)
    release = Release(KARPENTER, version.span, values, version, KARPENTER, partial=True)
    start, releases = Span(config.get("kind").span.file, 0, 0), [release] * version.present
    return Expansion(
        start.path, TargetKind.FILE, start, (), releases, groups, versions=Versions(kubernetes)
    )


def _refusals(config: Value, on_al2023: list[Value]) -> Diagnostics:
    """eksctl decodes its file strictly: it makes no string of a number, and knows every field."""
    facts, refusals = bundled_json("facts/eksctl.json"), Diagnostics()
    shape = facts["cluster"] | {field: [facts["group"] | facts[field]] for field in _LISTS}
    fields = (closest(name, (*_LISTS, KARPENTER), within=2) for name, _ in config.pairs())
    if config.get("apiVersion").string == _API_VERSION and any(fields):
        refuse_mismatches(mismatches(config, shape), _SUBJECT, refusals)
    for override in (group.get("overrideBootstrapCommand") for group in on_al2023):
        text = override.text.value if override.text else ""
        if text.startswith("#!") and format_of(text) is Format.SHELL:
            cause = "on AL2023 `overrideBootstrapCommand` must be a NodeConfig"
            remedy = "Move the commands to `preBootstrapCommands`."
            refusals.refuse(override.key_span, _SUBJECT, cause, remedy)
    return refusals


def _written_groups(listed: Value, field: str, diagnostics: Diagnostics) -> Iterator[Value]:
    for group in listed.items if isinstance(listed, Sequence) else [listed]:
        if isinstance(group, Mapping) and group is not listed:
            yield group
        elif group.present and group.unknown:
            reason = f"`{field}` holds something other than a list of node groups"
            diagnostics.skip_at(group.span, reason)


def _node_group(group: Value, launcher: Launcher, kubernetes: Version | None) -> NodeGroup:
    written_name, ami = group.get("name"), group.get("ami")
    name = written_name.text.value if written_name.text else "unnamed"
    has_own_image = ami.present and ami.string not in _AMI_RESOLVERS
    images = [ami] if has_own_image else [group.get("releaseVersion")]
    os = _os_of(group, kubernetes, has_own_image)
    is_overridden = group.get("overrideBootstrapCommand").present and os is not OS.AL2023
    return NodeGroup(
        name,
        f"Node group {quoted(name)}",
        launcher,
        (written_name if written_name.present else group).span,
        os,
        tuple(_user_data(group, os)),
        images=tuple(image for image in images if image.present),
        kubernetes=kubernetes,
        instance_types=_instance_types(group),
        launcher_bootstraps=not is_overridden or (launcher is Launcher.EKS and not has_own_image),
        rewrites_node_config=True,
    )


def _os_of(group: Value, kubernetes: Version | None, has_own_image: bool) -> OS | None:
    family = group.get("amiFamily")
    if not family.absent:
        return OS.named(family.string or "")
    takes_default = not has_own_image and group.get("launchTemplate").absent
    # The release `1.33.0-20250704` starts with the version of Kubernetes.
    release, _, date = (group.get("releaseVersion").string or "").partition("-")
    kubernetes = kubernetes or (Version.parse(release) if date.isdecimal() else None)
    if kubernetes is None or not takes_default:
        return None
    if kubernetes.minor >= _ONLY_AL2023_SINCE:
        return OS.AL2023
    return OS.AL2 if kubernetes.minor < _FIRST_WITH_AL2023 else None


def _instance_types(group: Value) -> tuple[Value, ...]:
    mixed = group.get("instancesDistribution", "instanceTypes").items
    given = [group.get("instanceType"), *group.get("instanceTypes").items, *mixed]
    return tuple(one for one in given if one.present and one.string != "mixed")


def _user_data(group: Value, os: OS | None) -> Iterable[UserData]:
    if os is OS.BOTTLEROCKET:
        return _bottlerocket_settings(group.get("bottlerocket", "settings"))
    commands = group.get("preBootstrapCommands")
    texts = [_text_of(one) for one in (commands.items or [commands]) if one.present]
    if isinstance(commands, Sequence) and commands.open:
        texts.append(commands.hole)
    pieces = [UserData(text, fragment=True) for text in texts if text]
    pieces += _kubelet_config(group.get("kubeletExtraConfig"), os)
    override = group.get("overrideBootstrapCommand")
    if override.present and (text := _text_of(override)):
        is_config = format_of(text.value) is Format.NODE_CONFIG
        pieces.append(UserData(text, NODE_CONFIG_TYPE if is_config else None, not is_config))
    return pieces


def _text_of(value: Value) -> Text | None:
    return (value.text or value.hole) if value.unknown else value.text


def _bottlerocket_settings(settings: Value) -> list[UserData]:
    if not settings.present:
        return []
    return [UserData(to_toml(nested(["settings"], settings, (settings.key or settings).hole)))]


def _kubelet_config(extra: Value, os: OS | None) -> list[UserData]:
    """It is a NodeConfig on AL2023. Elsewhere eksctl's own script, which is unseen, applies it."""
    if not extra.present:
        return []
    place = (extra.key or extra).hole
    if os is not OS.AL2023 or not isinstance(extra, Mapping):
        return [UserData(place, fragment=True)]
    identity = located({"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}, place)
    config = merged(identity, nested(["spec", "kubelet", "config"], extra, place))
    return [UserData(to_yaml(config), NODE_CONFIG_TYPE)]
