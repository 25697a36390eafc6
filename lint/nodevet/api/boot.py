"""What rules about boot code use, beside `Machine.boot`."""

from nodevet.evaluate.userdata.effects import Change, CloudConfig, Command, File, Write
from nodevet.evaluate.userdata.formats import (
    Format,
    first_code_line,
    has_placeholder_line,
    starts_with_placeholder,
)
from nodevet.evaluate.userdata.joining import BOOTSTRAP_SCRIPT, is_bootstrap, is_nodeadm_init
from nodevet.evaluate.userdata.mime import MimeFault
from nodevet.evaluate.userdata.payloads import NODE_CONFIG_TYPE, Part, Payload
from nodevet.read.placeholders import has_placeholder
from nodevet.read.shell.options import Arguments, Option
from nodevet.read.shell.syntax import Runs
from nodevet.read.systemd import Setting, Skip, Skipped, is_false
from nodevet.read.toml import Toml
from nodevet.resolve.boot import bottlerocket
from nodevet.resolve.boot.containerd import CRI_V2, CRI_V3, ContainerdConfig, Role, containerd_major
from nodevet.resolve.boot.kubelet import AL2_CONFIG, EXTRA_ARGS, is_restricted_label, removed_in
from nodevet.resolve.boot.limits import Limit, Scope, login_limits
from nodevet.resolve.boot.merging import FormatMismatch, is_mime_to_karpenter, overrides_of
from nodevet.resolve.boot.model import Boot
from nodevet.resolve.boot.node_configs import NodeConfig
from nodevet.resolve.boot.powershell import windows_bootstrap_calls
from nodevet.resolve.boot.services import as_systemctl, reboots_now
from nodevet.resolve.boot.shapes import Mismatch, mismatches
from nodevet.resolve.boot.units import CONTAINERD, DOCKER, KUBELET, MANAGER, Unit

__all__ = [
    "AL2_CONFIG",
    "BOOTSTRAP_SCRIPT",
    "CONTAINERD",
    "CRI_V2",
    "CRI_V3",
    "DOCKER",
    "EXTRA_ARGS",
    "KUBELET",
    "MANAGER",
    "NODE_CONFIG_TYPE",
    "Arguments",
    "Boot",
    "Change",
    "CloudConfig",
    "Command",
    "ContainerdConfig",
    "File",
    "Format",
    "FormatMismatch",
    "Limit",
    "MimeFault",
    "Mismatch",
    "NodeConfig",
    "Option",
    "Part",
    "Payload",
    "Role",
    "Runs",
    "Scope",
    "Setting",
    "Skip",
    "Skipped",
    "Toml",
    "Unit",
    "Write",
    "as_systemctl",
    "bottlerocket",
    "containerd_major",
    "first_code_line",
    "has_placeholder",
    "has_placeholder_line",
    "is_bootstrap",
    "is_false",
    "is_mime_to_karpenter",
    "is_nodeadm_init",
    "is_restricted_label",
    "login_limits",
    "mismatches",
    "overrides_of",
    "reboots_now",
    "removed_in",
    "starts_with_placeholder",
    "windows_bootstrap_calls",
]
