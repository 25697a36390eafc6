"""Manifests that shell scripts hand to kubectl, and ClusterConfigs that they hand to eksctl."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from nodevet.catalogue import NODE_OBJECTS, NODES, POOLS_AND_CLASSES
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.manifests import api_versions
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.references import named_by
from nodevet.expand.targets import Files, Rank, Target

_SIGN = rf"""{api_versions(NODE_OBJECTS)}|kind"?: *["']?(?:{"|".join(POOLS_AND_CLASSES)})\b"""


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    for path in seeds if files.query is NODES else ():
        data, suffix = files.searchable(path), files.index.suffix_of(path)
        is_script = suffix in ("sh", "bash") or (not suffix and data.startswith(b"#!"))
        if is_script and re.search(_SIGN.encode(), data) and not is_chart_template(files, path):
            bound = named_by(files.index, path)  # what it may source
            yield Target(TargetKind.FILE, path, path, Rank.SCRIPT, bound, partial(_expand, path))


def _expand(path: str, files: Files) -> list[Expansion]:
    from nodevet.expand.scripts.objects import read_script

    return read_script(files, path)
