"""What a package manager's command line asks for."""

from enum import Enum, StrEnum, auto

from nodevet.core.facts import bundled_json
from nodevet.core.records import NamedTuple
from nodevet.core.text import Text
from nodevet.evaluate.userdata.effects import Command
from nodevet.read.shell.options import Arguments


class Verb(StrEnum):
    INSTALL = auto()
    REPLACE = auto()  # a downgrade or reinstall, which fetches nothing newer
    UPGRADE = auto()
    LOCK = auto()
    UNLOCK = auto()
    CONFIGURE = auto()


class Tool(Enum):
    YUM = auto()  # or dnf
    APT = auto()
    EXTRAS = auto()
    RPM = auto()

    @property
    def is_rpm(self) -> bool:
        return self is not Tool.APT


class Request(NamedTuple):
    tool: Tool
    verb: Verb
    specs: list[Text]  # names, globs, files and URLs
    arguments: Arguments
    has_exclude_option: bool = False


_YUM = bundled_json("facts/packages.json")["yum"]
_APT = bundled_json("facts/packages.json")["apt"]


def request_of(command: Command) -> Request | None:
    """Return None for any other command, and for one that leaves the packages as they are."""
    match command.name:
        case "yum" | "dnf" | "microdnf" | "dnf5":
            return _yum(command)
        case "yum-config-manager":
            return Request(Tool.YUM, Verb.CONFIGURE, [], command.split(*_YUM["with_value"]))
        case "apt" | "apt-get" | "aptitude" | "apt-mark":
            return _apt(command)
        case "unattended-upgrade" | "unattended-upgrades":
            arguments = command.split()
            is_real = not arguments.has("--dry-run", "--download-only", "--help", "-h")
            return Request(Tool.APT, Verb.UPGRADE, [], arguments) if is_real else None
        case "amazon-linux-extras":
            return _extras(command.split())
        case "rpm" | "dpkg":
            return _package_files(command)
    return None


def _yum(command: Command) -> Request | None:
    arguments = command.split(*_YUM["with_value"])
    if not arguments.operands or arguments.has(*_YUM["changes_nothing"]):
        return None
    first, *specs = arguments.operands
    if first.value == "versionlock":
        return _version_lock(specs, arguments) if specs else None
    verb = _YUM["verbs"].get(first.value)
    has_option = command.name != "microdnf"
    return Request(Tool.YUM, Verb(verb), specs, arguments, has_option) if verb else None


def _version_lock(words: list[Text], arguments: Arguments) -> Request | None:
    match words[0].value:
        case "list" | "status" | "exclude" | "blacklist":
            return None
        case "clear":
            return Request(Tool.YUM, Verb.UNLOCK, [words[0].becomes("*")], arguments)
        case "delete" | "del":
            return Request(Tool.YUM, Verb.UNLOCK, words[1:], arguments)
    return Request(Tool.YUM, Verb.LOCK, words[1:] if words[0].value == "add" else words, arguments)


def _apt(command: Command) -> Request | None:
    arguments = command.split(*_APT["with_value"])
    verb = _APT["verbs"].get(arguments.operands[0].value) if arguments.operands else None
    if verb is None or arguments.has(*_APT["changes_nothing"]):
        return None
    if verb == Verb.UPGRADE and command.name != "aptitude":  # names only add to a whole upgrade
        return Request(Tool.APT, Verb(verb), [], arguments)
    return Request(Tool.APT, Verb(verb), arguments.operands[1:], arguments)


def _extras(arguments: Arguments) -> Request | None:
    installs = arguments.operands and arguments.operands[0].value == "install"
    topics = [_without_channel(topic) for topic in arguments.operands[1:]]
    return Request(Tool.EXTRAS, Verb.INSTALL, topics, arguments) if installs else None


def _without_channel(topic: Text) -> Text:
    name, version = topic.partition("=")
    return name if version and version.value in ("latest", "stable") else topic


def _package_files(command: Command) -> Request | None:
    arguments = command.split()
    installs = arguments.has("-i", "--install", "-U", "--upgrade", "-F", "--freshen")
    if not installs or arguments.has("-q", "--query", "--test", "--dry-run"):
        return None
    files = [one for one in arguments.operands if one.value.endswith((".rpm", ".deb"))]
    return Request(Tool.RPM if command.name == "rpm" else Tool.APT, Verb.INSTALL, files, arguments)
