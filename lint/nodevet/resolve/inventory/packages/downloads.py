"""What boot code fetches by address."""

from __future__ import annotations

import re

from nodevet.core.facts import bundled_json
from nodevet.core.records import NamedTuple
from nodevet.core.text import HOLE, Text
from nodevet.evaluate.userdata.effects import Command
from nodevet.resolve.inventory.ordering import Packager, parse_build
from nodevet.resolve.inventory.packages.specs import Package

_DOWNLOADERS = bundled_json("facts/packages.json")["downloaders"]
_ADDRESS = r"(?:[a-z0-9]+://|(?=[a-z0-9-]+(?:\.[a-z0-9-]+){2}(?:/|$)|[a-z0-9-]+\.[a-z]+/))"
_LOCAL_HOSTS = ("169.254.", "[fd00:ec2:", "127.", "localhost", "instance-data")
_METADATA_PATH = r"/latest/(?:meta-data|api/token|dynamic|user-data)"
_FIXED = r"[0-9]\.[0-9]|(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])|20[0-9]{2}-?[01][0-9]-?[0-3][0-9]"
_MOVING_SEGMENTS = ("latest", "main", "master", "HEAD")
_BINARY = (
    r"(?:cri-)?(containerd|runc|kubelet)(?:-static|-cni)?"
    rf"(?:[-_.](?:v?[0-9]|{HOLE}|latest|linux|amd64|arm64|tar|tgz).*)?"
)
_BESIDE_A_BINARY = r"\.(?:sha[0-9]*(?:sum)?|md5|asc|sig|pem|service|toml|json|ya?ml|conf|rpm|deb)$"
_UPSTREAM_RELEASE = (
    r"(?:/(?:containerd/containerd|opencontainers/runc)/releases/download/"
    r"|dl\.k8s\.io/(?:release/)?|/kubernetes-release/release/)v([^/]+)/"
)
_EKS_RELEASE = r"amazon-eks(?:\.s3[^/]*)?/([0-9][^/]*)/"


class Download(NamedTuple):
    command: Command
    address: Text
    host: str
    path: str  # without the query, which may hold a secret

    @staticmethod
    def of(command: Command, address: Text) -> Download | None:
        scheme = re.match(_ADDRESS, address.value)
        if scheme is None:
            return None
        authority, slash, path = re.split("[?#]", address.value[scheme.end() :])[0].partition("/")
        return Download(command, address, authority.rpartition("@")[2], slash + path)

    @property
    def is_local(self) -> bool:
        return self.host.startswith(_LOCAL_HOSTS) or bool(re.match(_METADATA_PATH, self.path))

    @property
    def is_versioned(self) -> bool:
        after_host = self.address.value.partition(self.host)[2] if self.host else self.path
        return re.search(_FIXED, after_host) is not None

    @property
    def moving_segment(self) -> str | None:
        return next((one for one in self.path.split("/") if one in _MOVING_SEGMENTS), None)

    @property
    def asks_for_newest(self) -> bool:
        return re.search(r"/latest(?:/|$)|/(?:stable|latest)[-.0-9]*\.txt", self.path) is not None

    def fills(self, other: Download) -> bool:
        """Whether its answer becomes part of the other's address."""
        holes = (at for at, character in enumerate(other.address.value) if character == HOLE)
        return any(other.address.span(at, at + 1).contains(self.command.span) for at in holes)

    @property
    def package(self) -> Package | None:
        """The component that it is, if it is one."""
        if self.host == "get.docker.com":
            return Package("docker", "docker", None, floats=True)
        file = self.path.rpartition("/")[2]
        binary = re.fullmatch(_BINARY, file)
        if binary is None or re.search(_BESIDE_A_BINARY, file):
            return None
        build, place = None, self.host + self.path
        if release := re.search(_UPSTREAM_RELEASE, place):
            build = parse_build(release[1], Packager.UPSTREAM)
        elif release := re.search(_EKS_RELEASE, place):
            build = parse_build(release[1])
        floats = build is None and self.asks_for_newest and not self.is_versioned
        return Package(binary[1], binary[1], build, floats)


def downloads_of(command: Command) -> list[Download]:
    addresses: list[Text] = []
    if options := _DOWNLOADERS.get(command.name):
        arguments = command.split(*options["with_value"])
        methods = {one.value.upper() for one in arguments.values("-X", "--request")}
        if command.output_is_run or not (arguments.has(*options["sends"]) or methods - {"GET"}):
            addresses = arguments.operands + arguments.values("--url")
    elif command.name == "aws" and command.has_argument(["cp"]):
        addresses = [one for one in command.args if one.value.startswith("s3://amazon-eks/")]
    return [download for address in addresses if (download := Download.of(command, address))]


def verifies_checksum(command: Command) -> bool:
    is_tool = command.name in ("shasum", "sha256sum", "sha384sum", "sha512sum")
    return is_tool and command.split().has("-c", "--check")
