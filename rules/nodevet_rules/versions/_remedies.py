"""Advice that several rules give."""

from nodevet.api import Launcher, Machine


def replaces_nodes(machine: Machine) -> str:
    """A sentence, with a space before it, on what changing the image does to running nodes."""
    owner = {Launcher.KARPENTER: "class", Launcher.EKS: "group"}.get(machine.launcher)
    return f" Changing the image replaces the {owner}'s nodes." if owner else ""
