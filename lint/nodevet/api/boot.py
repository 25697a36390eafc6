"""What rules about boot code use, beside `Machine.boot`."""

from nodevet.read.shell.options import Arguments, Option
from nodevet.read.shell.syntax import Runs
from nodevet.read.userdata.effects import Change, CloudConfig, Command, File, Write
from nodevet.read.userdata.formats import Format
from nodevet.read.userdata.joining import is_bootstrap, is_nodeadm_init
from nodevet.read.userdata.payloads import Part, Payload
from nodevet.resolve.boot.model import Boot

__all__ = [
    "Arguments",
    "Boot",
    "Change",
    "CloudConfig",
    "Command",
    "File",
    "Format",
    "Option",
    "Part",
    "Payload",
    "Runs",
    "Write",
    "is_bootstrap",
    "is_nodeadm_init",
]
