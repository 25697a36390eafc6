"""A part of a project is one pool with its class, deployed in some way and put to some use."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, NamedTuple

import yaml

from tools.oracles.fixes.faults import HARMFUL, HARMLESS, Fault, pool_with

UNIT = "files/containerd.service"
UNIT_TARGET = "/etc/systemd/system/containerd.service"
# Each has findings whose fixes replace the nodes that it reaches.
UNIT_TEXT = """\
[Service]
ExecStart=/usr/bin/containerd
Restart=always
Delegate=yes
KillMode=process
OOMScoreAdjust=-999
LimitNOFILE=1048576
TasksMax=infinity
"""
NODE_CLASS = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: node
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  amiSelectorTerms: [{alias: al2@latest}]
  tgs: {team: shop}
  userData: |
    #!/bin/bash
    yum update -y
"""


class Use(NamedTuple):
    """What surrounds the pool, and what follows from that for its fixes."""

    files: Mapping[str, str] = {}
    ties: Fault | None = None  # to mend this would break or change something else
    frees: Fault | None = None  # this is there, and harmless all the same
    edits: Mapping[str, tuple[str, str]] = {}  # by file, some text and what takes its place
    sealed: tuple[str, ...] = ()  # any edit of these files does harm
    excluded: tuple[str, ...] = ()
    is_opaque: bool = False  # nodevet cannot follow it, and may leave harmless faults too


class Layout(NamedTuple):
    tool: str
    home: str  # the file that holds the pool
    files: Callable[[str], dict[str, str]]  # given the pool's text
    builds: list[list[str]]  # the tool's arguments for each target
    uses: dict[str, Use]
    is_rendered: bool = False


class Part(NamedTuple):
    layout: Layout
    use: Use
    files: dict[str, str]
    to_mend: list[Fault]
    to_leave: list[Fault]


def part(layout: Layout, use: Use, random: Random) -> Part:
    given = [one for one in (use.ties, use.frees) if one]
    drawn = [
        *random.sample(HARMLESS, random.choice([1, 1, 2])),
        *random.sample(HARMFUL, random.randrange(2)),
    ]
    fitting = [one for one in drawn if not (one.needs_literal and layout.is_rendered)]
    faults = list({one.field: one for one in (*fitting, *given)}.values())
    files = layout.files(_dumped(pool_with(faults), random)) | dict(use.files)
    for path, (old, new) in use.edits.items():
        assert old in files[path], f"{path} lacks {old}"
        files[path] = files[path].replace(old, new)
    is_sealed = layout.home in (*use.sealed, *use.excluded)
    to_mend = [one for one in faults if one in HARMLESS and one != use.ties and not is_sealed]
    return Part(layout, use, files, to_mend, [one for one in faults if one not in to_mend])


def _dumped(pool: dict[str, Any], random: Random) -> str:
    style = random.choice([False, False, None])  # None: the innermost collections are inline
    return yaml.safe_dump(pool, default_flow_style=style, sort_keys=False, width=200)
