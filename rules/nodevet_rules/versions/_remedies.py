"""Advice that several rules give."""

from nodevet.api import Launcher, Machine


def replaces_nodes(machine: Machine) -> str:
    """A sentence, with a space before it, on what changing the image does to running nodes."""
    if machine.launcher is Launcher.KARPENTER:
        return " Karpenter then replaces every node of the class."
    return " EKS then replaces the group's nodes." if machine.launcher is Launcher.EKS else ""
