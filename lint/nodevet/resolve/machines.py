"""The node that would boot: an image and its boot code, whoever launches it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nodevet.core.platforms import OS, Launcher
from nodevet.core.source import Span
from nodevet.core.versions import Version
from nodevet.expand.model import NodeGroup, UserData
from nodevet.resolve.images import Image, read_image

if TYPE_CHECKING:
    from nodevet.resolve.classes import NodeClass
    from nodevet.resolve.deployment import Deployment


@dataclass(eq=False)
class Machine:
    label: str
    span: Span
    deployment: Deployment
    launcher: Launcher
    declared_os: OS | None
    images: list[Image]
    user_data: tuple[UserData, ...]
    kubernetes: Version | None
    karpenter: Version | None = None
    node_class: NodeClass | None = None
    node_group: NodeGroup | None = None

    @staticmethod
    def of_class(node_class: NodeClass) -> Machine:
        written = node_class.spec.get("userData")
        text = written.text if written.unknown or written.string else None
        alias = node_class.alias
        return Machine(
            node_class.label,
            node_class.span,
            node_class.deployment,
            Launcher.KARPENTER,
            node_class.family or (alias.os if alias else None),
            node_class.images,
            (UserData(text),) if text else (),
            node_class.kubernetes,
            node_class.karpenter,
            node_class=node_class,
        )

    @staticmethod
    def of_group(group: NodeGroup, deployment: Deployment) -> Machine:
        given = deployment.versions_at(group.span.path).kubernetes
        is_guess = given is None or given.inferred_from is not None
        return Machine(
            group.label,
            group.span,
            deployment,
            group.launcher,
            group.os,
            [read_image(node, os=group.os) for node in group.images],
            group.user_data,
            (group.kubernetes or given) if is_guess else given,
            node_group=group,
        )

    @property
    def family(self) -> OS | None:
        """The format into which Karpenter merges the user data. None: it merges nothing."""
        return self.node_class.family if self.node_class else None

    @property
    def os(self) -> OS | None:
        return self.declared_os
