"""Launch templates and instances: which of them are nodes, and what they boot."""

from collections.abc import Iterable

from nodevet.catalogue import KINDS
from nodevet.core.platforms import OS, Launcher
from nodevet.core.text import HOLE
from nodevet.core.values import Mapping, Unknown, Value
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.functions.encodings import decoded
from nodevet.evaluate.hcl.scope import WorkingFolder
from nodevet.evaluate.hcl.values import EvaluationError, NotKnownError, Packed, is_blank
from nodevet.evaluate.userdata.joining import evident_os, makes_a_node
from nodevet.expand.model import NodeGroup, UserData
from nodevet.expand.targets import Use
from nodevet.expand.terraform.modules import Inputs, Instance
from nodevet.expand.terraform.sources.calls import Group, ModuleCall
from nodevet.expand.terraform.sources.images import images_of, is_eks_image
from nodevet.expand.terraform.sources.root import Root

_TEMPLATE_TYPES = KINDS["launch-template"].match
_CLUSTER_TAG = KINDS["scaling-group"].words[0]


def user_data_names(names: Iterable[str]) -> list[str]:
    words = KINDS["host"].words
    return [one for one in names if any(map(one.__contains__, words)) and "replace_on" not in one]


def user_data_of(value: Value) -> tuple[UserData, ...]:
    """Return whole user data, decoded."""
    if isinstance(value, Packed):
        return value.parts
    if is_blank(value) or not value.present:
        return ()
    try:
        return (UserData(decoded(value)),)
    except (EvaluationError, NotKnownError):
        return (UserData(value.text or value.hole),)


def node_group(group: Group, launcher: Launcher, ami_type: Value | None = None) -> NodeGroup:
    """Return a group with what its name and `ami_type` tell."""
    written = ami_type.string if ami_type else None
    label = f"Node group {quoted(group.name)}"
    os = OS.named(written) if written else None
    return NodeGroup(group.name, label, launcher, group.span, os, ami_type=written or None)


def with_template(group: NodeGroup, template: Instance, root: Root) -> NodeGroup:
    """Return a group as it boots from a launch template."""
    get, image = template.argument, template.argument("image_id")
    has_own_image = not image.absent and image.string != ""
    return root.launch(
        group._replace(
            user_data=user_data_of(get("user_data")) or user_data_of(get("user_data_base64")),
            images=images_of(root, image) or group.images,
            instance_types=group.instance_types or instance_types_of(get),
            launcher_bootstraps=group.launcher is Launcher.EKS and not has_own_image,
        )
    )


def instance_types_of(get: Inputs) -> tuple[Value, ...]:
    given = (get("instance_types"), get("instance_type"))
    listed = (one for value in given for one in value.items or [value])
    types = [one for one in listed if one.present and not is_blank(one)]
    may_have_more = given[0].open or any(one.unknown and one not in types for one in given[0].items)
    return (*types, Unknown(given[0].place)) if may_have_more else tuple(types)


def eks_node_group(instance: Instance, root: Root) -> list[NodeGroup]:
    get = instance.argument
    inputs = Group(
        get("node_group_name").string or _name(instance), instance.block.header.span(), get
    )
    group = node_group(inputs, Launcher.EKS, get("ami_type"))._replace(
        images=images_of(root, get("release_version")),
        kubernetes=root.kubernetes(get("version")),
        instance_types=instance_types_of(get),
        launcher_bootstraps=get("launch_template").absent,
    )
    templates = templates_of(root, get("launch_template"), user=instance)
    return [with_template(group, one, root) for one in templates] or [root.launch(group)]


def autoscaling_group(instance: Instance, root: Root) -> list[NodeGroup]:
    get = instance.argument
    if not _is_tagged_as_node([get("tag"), get("tags")]):
        return []
    fields = ("launch_template", "launch_configuration", "mixed_instances_policy")
    inputs = Group(get("name").string or _name(instance), instance.block.header.span(), get)
    group = node_group(inputs, Launcher.SELF_MANAGED)
    templates = templates_of(root, *map(get, fields), user=instance)
    return [_with_evident_os(with_template(group, one, root)) for one in templates]


def other_host(instance: Instance, root: Root) -> list[NodeGroup]:
    """Read what no node group uses. It is a node only if it shows that by itself."""
    if root.is_used(instance):
        return []
    inputs = Group(_name(instance), instance.block.header.span(), instance.argument)
    names = user_data_names(instance.block.body.attributes)
    host = _host(inputs, names, root)
    is_template = instance.type in _TEMPLATE_TYPES
    is_node = instance.type in KINDS["host"].match and any(map(makes_a_node, host.user_data))
    if is_template and not is_node:
        is_unread = all(piece.text.value == HOLE for piece in host.user_data)
        is_node = (is_unread and any(map(is_eks_image, host.images))) or _is_tagged_as_node(
            [instance.argument("tag_specifications")]
        )
    if not is_node:
        _excuse(host, map(inputs.get, names), instance.scope.files, root)
        return []
    label = f"{'Launch template' if is_template else 'Instance'} {quoted(host.name)}"
    return [root.launch(host._replace(label=label))]


def module_hosts(call: ModuleCall, root: Root) -> list[NodeGroup]:
    """Read a module that takes whole user data, such as one for an instance or a scaling group."""
    names = user_data_names(call.given)
    host = _host(call.as_group(), names, root)
    tags = [call.get(name) for name in ("tags", "autoscaling_group_tags") if names]
    if host.user_data and (any(map(makes_a_node, host.user_data)) or _is_tagged_as_node(tags)):
        return [root.launch(host)]
    if not call.may_make_nodes:
        _excuse(host, map(call.get, names), call.scope.files, root)
    return []


def _host(inputs: Group, names: list[str], root: Root) -> NodeGroup:
    values = [one for name in names for one in inputs.get(name).items or [inputs.get(name)]]
    texts = [value for value in values if value.unknown or value.string]
    host = node_group(inputs, Launcher.SELF_MANAGED)._replace(
        user_data=tuple(piece for value in texts for piece in user_data_of(value)),
        images=images_of(root, inputs.get("image_id"), inputs.get("ami")),
        instance_types=instance_types_of(inputs.get),
    )
    return _with_evident_os(host)


def _excuse(host: NodeGroup, values: Iterable[Value], files: WorkingFolder, root: Root) -> None:
    if not root.shows_nodes:
        return
    for piece in host.user_data:
        root.files.use(piece.text.paths, Use.OTHER_HOST)
    # A module may take the path of a script rather than its text.
    paths = (
        files.resolve(value.string) for value in values if value.string and "\n" not in value.string
    )
    root.files.use(filter(None, paths), Use.OTHER_HOST)


def _with_evident_os(group: NodeGroup) -> NodeGroup:
    evident = (evident_os(piece.text) for piece in group.user_data)
    return group._replace(os=next(filter(None, evident), group.os))


def _is_tagged_as_node(values: Iterable[Value]) -> bool:
    """Subnets and admin hosts are tagged `shared`; only what a cluster owns can be its node."""
    for tags in (one for value in values for one in value.walk() if isinstance(one, Mapping)):
        key = tags.get("key").text
        pairs = [(key.value, tags.get("value"))] if key else list(tags.entries.items())
        if any(name.startswith(_CLUSTER_TAG) and value.string == "owned" for name, value in pairs):
            return True
    return False


def templates_of(root: Root, *references: Value, user: Instance | None = None) -> list[Instance]:
    """Find the templates that are referred to, be it by way of a data source, or else named."""
    found = root.use(references, *_TEMPLATE_TYPES)
    named = {one.get("name").string for node in references for one in node.walk()} - {None}
    for source in [one for one in found if one.block.kind == "data"]:
        asked = [source.argument(name) for name in ("id", "name", "filter")]
        found += root.use(asked, *_TEMPLATE_TYPES)
        user, named = source, {asked[1].string} - {None}
    found = [one for one in found if one.block.kind != "data"]
    if found or not named or user is None:
        return found
    blocks = (one for one in user.module.configuration.blocks if one.kind == "resource")
    beside = (t for b in blocks if b.labels[0] in _TEMPLATE_TYPES for t in user.module.instances(b))
    return root.use([t for t in beside if t.argument("name").string in named], *_TEMPLATE_TYPES)


def _name(instance: Instance) -> str:
    """Modules call their resources `this`, so there the call's name tells more."""
    call = instance.module.call
    is_generic = instance.short_name in ("this", "default", "main")
    return call.short_name if call and is_generic else instance.short_name
