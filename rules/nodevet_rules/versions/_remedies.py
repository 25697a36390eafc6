"""Advice that several rules give."""

from nodevet.api import LaunchConfig, Launcher


def replaces_nodes(launch: LaunchConfig) -> str:
    """A sentence, with a space before it, on what changing the image does to running nodes."""
    owner = {Launcher.KARPENTER: "class", Launcher.EKS: "group"}.get(launch.launcher)
    return f" Changing the image replaces the {owner}'s nodes." if owner else ""
