"""Node groups of CloudFormation templates."""

from collections.abc import Collection, Iterator
from functools import partial

from nodevet.catalogue import KINDS, NODES
from nodevet.discover import names
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.references import PARAMETER_FILES, named_by
from nodevet.expand.targets import Files, Rank, Target


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    templates = filter(names.may_hold_yaml, seeds if files.query is NODES else ())
    for path in files.holding(KINDS["stack-hosts"].match, templates):
        if not is_chart_template(files, path):
            bound = named_by(files.index, path)
            bound = bound.union(PARAMETER_FILES if _takes_parameters(files, path) else ())
            yield Target(TargetKind.FILE, path, path, Rank.HOSTS, bound, partial(_expand, path))


def _takes_parameters(files: Files, path: str) -> bool:
    """Whether it may make nodes and has parameters, whose files may lie anywhere."""
    content = files.searchable(path).decode(errors="replace")
    return "Parameters" in content and KINDS["stack-hosts"].is_shown_by(content)


def _expand(path: str, files: Files) -> list[Expansion]:
    from nodevet.expand.cloudformation.stacks import read_stack

    return read_stack(files, path)
