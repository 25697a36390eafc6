"""Modules that wrap their inputs in one script: Cloud Posse's, the blueprints up to version 4,
and terraform-aws-modules/eks up to version 17."""

from collections.abc import Iterable, Iterator

from nodevet.catalogue import KINDS
from nodevet.core.platforms import OS, Launcher
from nodevet.core.trees import merged
from nodevet.core.values import Value
from nodevet.evaluate.hcl.values import is_set
from nodevet.expand.model import NodeGroup, UserData
from nodevet.expand.terraform.sources import hosts, pieces
from nodevet.expand.terraform.sources.calls import Group, ModuleCall
from nodevet.expand.terraform.sources.images import images_of
from nodevet.expand.terraform.sources.root import Root

_Boot = tuple[list[UserData], bool]  # the pieces, and whether the launcher bootstraps after them

_CLOUD_POSSE_INPUTS = KINDS["cloud-posse-module"].fields
_BLUEPRINT_SYSTEMS = {"bottlerocket": OS.BOTTLEROCKET, "windows": OS.WINDOWS}


def cloud_posse_groups(call: ModuleCall, root: Root) -> list[NodeGroup]:
    return _launched(call, root, _cloud_posse(call, root))


def blueprint_groups(call: ModuleCall, root: Root) -> Iterator[NodeGroup]:
    for prefix, launcher in (("", Launcher.EKS), ("self_", Launcher.SELF_MANAGED)):
        groups = call.groups(root, f"{prefix}managed_node_groups")
        yield from _launched(call, root, (_blueprint(one, launcher, root) for one in groups))


def old_groups(call: ModuleCall, root: Root) -> Iterator[NodeGroup]:
    for name in ("worker_groups", "worker_groups_launch_template"):
        groups = call.groups(root, name, "workers_group_defaults")
        yield from _launched(call, root, (_old_worker_group(call, one, root) for one in groups))
    for group in call.groups(root, "node_groups", "node_groups_defaults"):
        yield from _launched(call, root, _old_managed_group(group, root))


def _launched(call: ModuleCall, root: Root, groups: Iterable[NodeGroup]) -> list[NodeGroup]:
    return [root.launch(one._replace(kubernetes=call.stated_kubernetes(root))) for one in groups]


def _nodes(group: Group, launcher: Launcher, root: Root, *image_inputs: str) -> NodeGroup:
    given = (one for name in image_inputs for one in group.get(name).items or [group.get(name)])
    return hosts.node_group(group, launcher, group.get("ami_type"))._replace(
        images=images_of(root, *given)[:1], instance_types=hosts.instance_types_of(group.get)
    )


def _booting(nodes: NodeGroup, boot: _Boot) -> NodeGroup:
    return nodes._replace(user_data=tuple(boot[0]), launcher_bootstraps=boot[1])


def _cloud_posse(call: ModuleCall, root: Root) -> list[NodeGroup]:
    get = call.get
    launcher = Launcher.SELF_MANAGED if call.address.path.endswith("/eks-workers") else Launcher.EKS
    nodes = _nodes(
        call.as_group(), launcher, root, "ami_image_id", "image_id", "ami_release_version"
    )
    if templates := hosts.templates_of(root, get("launch_template_id")):
        return [hosts.with_template(nodes, template, root) for template in templates]
    before, after = map(get, _CLOUD_POSSE_INPUTS)
    override = get("userdata_override_base64")
    if is_set(override):
        whole = hosts.user_data_of(override.items[0] if override.items else override)
        return [_booting(nodes, (list(whole), not is_set(get("ami_image_id"))))]
    if nodes.os in (OS.AL2023, OS.BOTTLEROCKET):
        return [_booting(nodes, (pieces.fragments(before), True))]
    if nodes.os is OS.WINDOWS:
        return [_booting(nodes, (pieces.fragments(before, after), True))]
    suffix = "extra_args" if launcher is Launcher.SELF_MANAGED else "additional_options"
    arguments, kubelet = get(f"bootstrap_{suffix}"), get(f"kubelet_{suffix}")
    return [_booting(nodes, pieces.around_bootstrap(before, arguments, kubelet, after))]


def _blueprint(group: Group, launcher: Launcher, root: Root) -> NodeGroup:
    get = group.get
    nodes = _nodes(group, launcher, root, "custom_ami_id", "release_version")
    nodes = nodes._replace(
        os=nodes.os or _BLUEPRINT_SYSTEMS.get(get("launch_template_os").string or "")
    )
    before, after = get("pre_userdata"), get("post_userdata")
    if launcher is Launcher.EKS and not is_set(get("create_launch_template")):
        return _booting(nodes, ([], True))
    if nodes.os is OS.BOTTLEROCKET:
        settings = pieces.bottlerocket_settings(before, in_kubernetes_table=False)
        return _booting(
            nodes, (settings + pieces.bottlerocket_settings(after, in_kubernetes_table=True), True)
        )
    if nodes.os is OS.WINDOWS or (launcher is Launcher.EKS and not is_set(get("custom_ami_id"))):
        return _booting(nodes, (pieces.fragments(before, after), True))
    arguments, kubelet = get("bootstrap_extra_args"), get("kubelet_extra_args")
    return _booting(nodes, pieces.around_bootstrap(before, arguments, kubelet, after))


def _old_worker_group(call: ModuleCall, group: Group, root: Root) -> NodeGroup:
    get, nodes = group.get, _nodes(group, Launcher.SELF_MANAGED, root, "ami_id")
    names = ("pre_userdata", "bootstrap_extra_args", "kubelet_extra_args", "additional_userdata")
    before, arguments, kubelet, after = map(get, names)
    if is_set(path := get("userdata_template_file")):
        variables: Value = pieces.template_variables({name: get(name) for name in names}, path)
        if is_set(extra := get("userdata_template_extra_args")):
            variables = merged(variables, extra)
        return _booting(nodes, (pieces.own_template(path, variables, call.scope), False))
    if get("platform").string == "windows":
        return _booting(nodes._replace(os=OS.WINDOWS), (pieces.fragments(before, after), True))
    return _booting(nodes, pieces.around_bootstrap(before, arguments, kubelet, after))


def _old_managed_group(group: Group, root: Root) -> list[NodeGroup]:
    nodes = _nodes(group, Launcher.EKS, root, "ami_id", "ami_release_version")
    if templates := hosts.templates_of(root, group.get("launch_template_id")):
        return [hosts.with_template(nodes, template, root) for template in templates]
    has_template = is_set(group.get("create_launch_template"))
    return [
        _booting(nodes, (pieces.fragments(group.get("pre_userdata")) if has_template else [], True))
    ]
