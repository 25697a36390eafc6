"""The commands by which a machine joins an EKS cluster."""

from __future__ import annotations

from contextlib import suppress

from nodevet.core.limits import UnreadableError
from nodevet.core.text import Text
from nodevet.read.userdata.cloud_init import CloudInit
from nodevet.read.userdata.effects import Command, Effects
from nodevet.read.userdata.payloads import UserData, read_payload

BOOTSTRAP_SCRIPT = "/etc/eks/bootstrap.sh"

_NODEADM_OPTIONS = ("-c", "--config-source", "-s", "--skip", "-d", "--daemon")


def is_bootstrap(command: Command) -> bool:
    return command.program.value == BOOTSTRAP_SCRIPT


def is_nodeadm_init(command: Command) -> bool:
    if command.name != "nodeadm":
        return False
    return [word.value for word in command.split(*_NODEADM_OPTIONS).operands[:1]] == ["init"]


def joins_a_cluster(text: Text) -> bool:
    """Whether a script runs one of them. To install or mention it is not enough."""
    if BOOTSTRAP_SCRIPT not in text.value and "init" not in text.value:
        return False
    effects = Effects()
    with suppress(UnreadableError):  # it is not evidently ours, so what was read has to do
        CloudInit(effects).run(read_payload(UserData(text), None).parts)
    return any(is_bootstrap(command) or is_nodeadm_init(command) for command in effects.commands)
