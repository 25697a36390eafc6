"""terraform-aws-modules/eks from version 18 on, with its node group and user data submodules.

Its inputs are recognised by their names, so forks and wrappers that pass them on are read too.
"""

from collections.abc import Iterator

from nodevet.catalogue import KINDS
from nodevet.core.platforms import OS, Launcher
from nodevet.core.values import Scalar, Value
from nodevet.core.versions import Version
from nodevet.evaluate.hcl.values import is_blank, is_set
from nodevet.evaluate.userdata.formats import Format, format_of
from nodevet.expand.model import NodeGroup, UserData
from nodevet.expand.terraform.computed import mime_parts
from nodevet.expand.terraform.sources import hosts, pieces
from nodevet.expand.terraform.sources.calls import Group, ModuleCall
from nodevet.expand.terraform.sources.images import images_of, is_eks_image
from nodevet.expand.terraform.sources.root import Root

_SCRIPT_INPUTS = ("pre_bootstrap_user_data", "bootstrap_extra_args", "post_bootstrap_user_data")
_PLATFORMS = {"bottlerocket": OS.BOTTLEROCKET, "windows": OS.WINDOWS, "al2023": OS.AL2023}
_FORMAT_BY_AMI_TYPE_SINCE = (20, 9)
_AL2023_BY_DEFAULT_SINCE = 21
_ANY_MINOR = 999  # Terraform takes the newest that a constraint allows


def module_groups(call: ModuleCall, root: Root) -> Iterator[NodeGroup]:
    for prefix, launcher in (("eks", Launcher.EKS), ("self", Launcher.SELF_MANAGED)):
        name = f"{prefix}_managed_node_group"
        if launcher is Launcher.EKS or not call.is_of(KINDS["blueprints-module"]):  # same name
            for group in call.groups(root, f"{name}s", f"{name}_defaults"):
                yield from _nodes(call, group, launcher, root)


def submodule_group(call: ModuleCall, root: Root) -> list[NodeGroup]:
    is_self_managed = call.address.path.endswith("/self-managed-node-group")
    is_self_managed |= call.get("is_eks_managed_node_group").boolean is False
    launcher = Launcher.SELF_MANAGED if is_self_managed else Launcher.EKS
    return _nodes(call, call.as_group(), launcher, root)


def _nodes(call: ModuleCall, group: Group, launcher: Launcher, root: Root) -> list[NodeGroup]:
    # A wrapper's version says nothing about the module inside it.
    get, major = group.get, call.major if call.address.is_of(KINDS["eks-module-family"]) else None
    read = Version.pinned_by if major is None else root.kubernetes
    own_versions = (read(get(name)) for name in ("kubernetes_version", "cluster_version"))
    nodes = hosts.node_group(group, launcher, get("ami_type"))
    layout = _layout(call, group, major, nodes.os)
    images = images_of(root, get("ami_id")) or _release(group, major, root)
    nodes = nodes._replace(
        os=nodes.os or _implied_os(group, launcher, major, layout, images),
        images=images,
        kubernetes=next(filter(None, own_versions), None) or call.stated_kubernetes(root),
        instance_types=hosts.instance_types_of(get),
    )
    if get("use_custom_launch_template").boolean is False:
        return [root.launch(nodes._replace(launcher_bootstraps=True))]
    if get("create_launch_template").boolean is False:
        references = (get("launch_template_id"), get("launch_template_name"))
        templates = hosts.templates_of(root, *references)
        return [hosts.with_template(nodes, one, root) for one in templates] or [nodes]
    user_data, bootstraps = _user_data(call, group, launcher, layout)
    return [root.launch(nodes._replace(user_data=tuple(user_data), launcher_bootstraps=bootstraps))]


def _layout(call: ModuleCall, group: Group, major: int | None, typed: OS | None) -> OS | None:
    """Return the OS for which the module writes user data, whatever the image is."""
    ami_type, platform = group.get("ami_type"), group.get("platform")
    by_platform = _PLATFORMS.get(platform.string or "", None if platform.unknown else OS.AL2)
    if major is None:
        return typed or _PLATFORMS.get(platform.string or "")
    if major >= _AL2023_BY_DEFAULT_SINCE:  # which has no `platform`
        return OS.AL2023 if ami_type.absent else typed
    if (call.release or (major, _ANY_MINOR)) < _FORMAT_BY_AMI_TYPE_SINCE:
        return by_platform
    return typed if typed or ami_type.unknown else by_platform


def _implied_os(
    group: Group,
    launcher: Launcher,
    major: int | None,
    layout: OS | None,
    images: tuple[Value, ...],
) -> OS | None:
    get, is_self_managed = group.get, launcher is Launcher.SELF_MANAGED
    if major is None or major < _AL2023_BY_DEFAULT_SINCE:
        is_stock = major and all(get(name).absent for name in ("ami_type", "ami_id", "platform"))
        # For a managed group EKS chooses, by the cluster's version when the group was made.
        default = OS.AL2 if is_stock and is_self_managed else None
        return _PLATFORMS.get(get("platform").string or "", default)
    # An image of the team's own has to run nodeadm, if a NodeConfig is all that joins it.
    by_module = is_self_managed or is_set(get("enable_bootstrap_user_data"))
    is_alike = by_module and get("user_data_template_path").absent
    is_named = any(map(is_eks_image, images))
    return layout if get("ami_id").absent or (is_alike and not is_named) else None


def _release(group: Group, major: int | None, root: Root) -> tuple[Value, ...]:
    """`ami_release_version` is ignored while `use_latest_ami_release_version` is on."""
    latest = group.get("use_latest_ami_release_version")
    is_on_by_default = latest.absent and (major or 0) >= _AL2023_BY_DEFAULT_SINCE
    is_ignored = is_on_by_default or latest.boolean is True
    return () if is_ignored else images_of(root, group.get("ami_release_version"))


def _user_data(
    call: ModuleCall, group: Group, launcher: Launcher, layout: OS | None
) -> tuple[list[UserData], bool]:
    """Return the pieces that the module uses for an OS, and whether the launcher bootstraps."""
    get = group.get
    switch = get("enable_bootstrap_user_data")
    # In a map that is partly out of sight, the switch is as likely to be off as it is by default.
    by_module = launcher is Launcher.SELF_MANAGED or is_set(switch)
    by_eks = launcher is Launcher.EKS and (get("ami_id").absent or get("ami_id").string == "")
    before, arguments, after = map(get, _SCRIPT_INPUTS)
    if layout is None and arguments.text and format_of(arguments.text.value) is Format.TOML:
        layout = OS.BOTTLEROCKET
    first = _parts(get("cloudinit_pre_nodeadm")) if layout in (OS.AL2023, None) else []
    last = (
        _parts(get("cloudinit_post_nodeadm")) if layout in (OS.AL2023, None) and by_module else []
    )
    path = get("user_data_template_path")
    if path.present and not is_blank(path):
        given = {name: get(name) for name in _SCRIPT_INPUTS}
        given["enable_bootstrap_user_data"] = Scalar(by_module, path.place)
        own = pieces.own_template(path, pieces.template_variables(given, path), call.scope)
        return [*first, *own, *last], by_eks
    if layout is OS.BOTTLEROCKET:
        return pieces.bottlerocket_settings(
            arguments, in_kubernetes_table=by_module
        ), by_module or by_eks
    if layout is OS.AL2023:
        return [*first, *last], by_module or by_eks
    if not by_module:
        return [*first, *pieces.fragments(before)], by_eks
    if layout is OS.WINDOWS:
        return pieces.fragments(before, after), True
    script, bootstraps = pieces.around_bootstrap(before, arguments, None, after)
    return [*first, *script, *last], bootstraps


def _parts(listed: Value) -> list[UserData]:
    return list(mime_parts(listed)) if listed.present and not is_blank(listed) else []
