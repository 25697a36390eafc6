"""The resources that launch machines: which of them make nodes, and what those boot."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from nodevet.catalogue import KINDS
from nodevet.core.choices import explore
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.limits import StepLimit
from nodevet.core.platforms import OS, Launcher
from nodevet.core.records import NamedTuple
from nodevet.core.source import Related, Span
from nodevet.core.values import Value
from nodevet.core.versions import Version
from nodevet.core.wording import quoted
from nodevet.evaluate.userdata.joining import evident_os, makes_a_node
from nodevet.expand.cloudformation.functions import Embed, Encoded, Evaluator, Reference, printed
from nodevet.expand.cloudformation.parameters import Parameters
from nodevet.expand.cloudformation.shapes import refuse_misshapen
from nodevet.expand.malformed import kubernetes_version
from nodevet.expand.model import NodeGroup, UserData
from nodevet.read.placeholders import string_node

_NODE_GROUP = "AWS::EKS::Nodegroup"
_TEMPLATE = "AWS::EC2::LaunchTemplate"
_HOSTS = [one for one in KINDS["stack-hosts"].match if one != _NODE_GROUP]
_MIXED = ("MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification")
_TEMPLATE_KEYS = ("Id", "Name", "LaunchTemplateId", "LaunchTemplateName", "LaunchConfigurationName")
_SSM_REFERENCE = re.compile(r"(?:\{\{)?resolve:ssm:(/[^:}]*)(?::[0-9]+)?(?:\}\})?")


class Host(NamedTuple):
    """One alternative of what a resource launches."""

    group: NodeGroup
    resource: Value  # the one that holds its user data
    is_node: bool


class Stack:
    def __init__(self, template: Value, embed: Embed, given: Parameters) -> None:
        step_limit = StepLimit("the template")
        self._evaluator = partial(
            Evaluator, template, step_limit=step_limit, embed=embed, given=given
        )
        places = {one.span.path: one.span for one in given.values()}.values()
        self._files = tuple(
            Related(Span(one.file, 0, 0), "parameters of the stack") for one in places
        )
        self.refusals = Diagnostics()  # they count if it makes nodes
        # The Serverless Framework nests them, and a fragment of a template has nothing above them.
        holders = (template.get("Resources"), template.get("resources", "Resources"))
        self._resources = dict(next((one for one in holders if one.present), template).pairs())
        self.untried: list[str] = []
        self._used: set[str] = set()  # the launch templates of managed node groups
        self._owned: set[str] = set()  # those of scaling groups that a cluster owns

    def hosts(self) -> Iterator[Host]:
        for name in self._of_type(_NODE_GROUP):
            refuse_misshapen(self._resources[name], _subject(name), self.refusals)
            yield from self._alternatives(self._managed, name)
        for name in self._of_type("AWS::AutoScaling::AutoScalingGroup"):
            self._alternatives(self._note_owned, name)
        for name in self._of_type(*_HOSTS):
            hosts = [] if name in self._used else self._alternatives(self._unmanaged, name)
            is_node = any(host.is_node for host in hosts)
            if is_node or name in self._used:
                refuse_misshapen(self._resources[name], _subject(name), self.refusals)
            yield from (host._replace(is_node=is_node) for host in hosts)

    def _of_type(self, *types: str) -> list[str]:
        return [name for name, one in self._resources.items() if one.get("Type").string in types]

    def _alternatives(self, read: Callable[[Evaluator, str], Host | None], name: str) -> list[Host]:
        found = explore(lambda choices: read(self._evaluator(choices), name), self.untried.append)
        hosts = (
            one._replace(group=one.group._replace(shaped_by=self._files)) for one in found if one
        )
        return list(distinct(hosts))

    def _managed(self, values: Evaluator, name: str) -> Host:
        resource = self._resources[name]
        properties = values.get(resource, "Properties")
        ami_type = values.get(properties, "AmiType").string
        release = values.get(properties, "ReleaseVersion")
        own_version = self._version(values, name)
        shown = values.get(properties, "NodegroupName").string or name
        group = NodeGroup(
            shown,
            f"Node group {quoted(shown)}",
            Launcher.EKS,
            resource.key_span,
            OS.named(ami_type or ""),
            images=(release,) if release.present else (),
            ami_type=ami_type,
            kubernetes=own_version or self._cluster_version(values, properties),
            instance_types=tuple(values.items(properties, "InstanceTypes")),
            launcher_bootstraps=values.get(properties, "LaunchTemplate").absent,
        )
        for template in self._referred_to(values, values.get(properties, "LaunchTemplate")):
            self._used.add(template)
            return Host(self._booting(values, group, template), self._resources[template], True)
        return Host(group, resource, True)

    def _note_owned(self, values: Evaluator, name: str) -> None:
        properties = values.get(self._resources[name], "Properties")
        if _is_owned_by_a_cluster(values, values.items(properties, "Tags")):
            for path in ((), ("LaunchTemplate",), _MIXED):
                self._owned.update(self._referred_to(values, values.get(properties, *path)))

    def _unmanaged(self, values: Evaluator, name: str) -> Host:
        resource = self._resources[name]
        words = re.findall("[A-Z][a-z]+", (resource.get("Type").string or "").rpartition(":")[2])
        label = f"{' '.join(words).capitalize()} {quoted(name)}"
        group = NodeGroup(name, label, Launcher.SELF_MANAGED, resource.key_span)
        group = self._booting(values, group, name)
        group = group._replace(kubernetes=self._cluster_version(values, resource))
        is_node = name in self._owned or any(map(makes_a_node, group.user_data))
        return Host(group, resource, is_node)

    def _booting(self, values: Evaluator, group: NodeGroup, name: str) -> NodeGroup:
        """Return a group as it boots from a launch template, launch configuration or instance."""
        resource = self._resources[name]
        data = values.get(resource, "Properties")
        if resource.get("Type").string == _TEMPLATE:
            data = values.get(data, "LaunchTemplateData")
        image, size, given = (values.get(data, k) for k in ("ImageId", "InstanceType", "UserData"))
        text = given.content if isinstance(given, Encoded) else printed(given)
        return group._replace(
            os=group.os or evident_os(text),
            user_data=(UserData(text),) if given.present and text else (),
            images=(_image(image),) if image.present else group.images,
            instance_types=group.instance_types or ((size,) if size.present else ()),
            launcher_bootstraps=group.launcher is Launcher.EKS and image.absent,
        )

    def _referred_to(self, values: Evaluator, holder: Value) -> Iterator[str]:
        """Find the launch templates that are referred to, or else named by the same expression."""
        for written in map(holder.get, _TEMPLATE_KEYS):
            reference = values.get(written)
            if isinstance(reference, Reference) and reference.name in self._resources:
                if self._resources[reference.name].get("Type").string in _HOSTS:
                    yield reference.name
            elif reference.present:
                for name in self._of_type(_TEMPLATE):
                    own = values.get(self._resources[name], "Properties").get("LaunchTemplateName")
                    if _name(values, own) == _name(values, written):
                        yield name

    def _cluster_version(self, values: Evaluator, properties: Value) -> Version | None:
        """That of the cluster that it refers to, else that of the template's only cluster."""
        clusters, named = self._of_type("AWS::EKS::Cluster"), values.get(properties, "ClusterName")
        if isinstance(named, Reference) and named.name in clusters:
            clusters = [named.name]
        if len(clusters) != 1:
            return None
        return self._version(values, clusters[0])

    def _version(self, values: Evaluator, name: str) -> Version | None:
        written = values.get(self._resources[name], "Properties", "Version")
        return kubernetes_version(written, "The stack", self.refusals)


def _subject(name: str) -> str:
    return f"The resource {quoted(name)}"


def _name(values: Evaluator, written: Value) -> object:
    """An unknown name equals one that is written alike."""
    spelling = [(printed(one).value, *dict(one.pairs())) for one in written.walk()]
    return values.get(written).string or spelling


def _is_owned_by_a_cluster(values: Evaluator, tags: list[Value]) -> bool:
    return any(
        printed(values.get(tag, "Key")).value.startswith("kubernetes.io/cluster/")
        and values.get(tag, "Value").string == "owned"
        for tag in tags
    )


def _image(image: Value) -> Value:
    """An image that is looked up in SSM is known by its path."""
    text = printed(image)
    lookup = _SSM_REFERENCE.fullmatch(text.value)
    return string_node(text.group(lookup, 1)) if lookup else image


def distinct(hosts: Iterable[Host]) -> Iterable[Host]:
    return {
        (host.resource.key_span, host.is_node, _identity(host.group)): host for host in hosts
    }.values()


def _identity(group: NodeGroup) -> tuple[object, ...]:
    values = tuple(printed(value).value for value in (*group.images, *group.instance_types))
    scripts = tuple(piece.text.value for piece in group.user_data)
    return group.name, group.ami_type, group.kubernetes, values, scripts, group.shaped_by
