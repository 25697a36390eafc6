"""Which files take part in a node. The record of reads also has those that were only glanced at."""

from collections.abc import Iterator

from nodevet.discover import names
from nodevet.expand.chart_layout import DEFAULTS, DESCRIPTION, REQUIREMENTS, is_chart_template
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.targets import Use
from nodevet.plan.evaluation import Evaluation

_PARTS = {Use.INPUT, Use.VALUES, Use.RENDERED}


def takes_part(path: str, done: Evaluation) -> bool:
    """Whether a target deploys with a file. Pruning, which changes its reads, changes no answer."""
    return (
        path == done.target.entry
        or not _PARTS.isdisjoint(done.files.uses.get(path, ()))
        or is_loaded_whole(path, done)
        or any(path in _origins(one) for one in done.expansions)
    )


def is_loaded_whole(path: str, done: Evaluation) -> bool:
    """Terraform parses every file of a module and Helm every template, whatever they make."""
    if done.target.kind is TargetKind.TERRAFORM:
        is_json = path.endswith((*names.CONFIGURATION_SUFFIXES, ".tfvars.json"))
        return is_json or (names.is_hcl(path) and not names.is_template(path))
    if done.target.kind is not TargetKind.CHART:
        return False
    quiet = done.files.apart()
    is_in_chart = quiet.is_file(path.removesuffix(names.name_of(path)) + DESCRIPTION)
    is_core = is_in_chart and names.name_of(path) in (DESCRIPTION, DEFAULTS, REQUIREMENTS)
    return is_core or is_chart_template(quiet, path)


def _origins(made: Expansion) -> Iterator[str]:
    shapers = [one.shaped_by for one in made.documents] + [one.shaped_by for one in made.releases]
    yield from (related.span.path for each in shapers for related in each)
    for tree in (*(one.root for one in made.documents), *(one.values for one in made.releases)):
        for source in {node.source for node in tree.walk()}:
            yield from source.paths
    for group in made.node_groups:
        for text in (*group.files, *(piece.text for piece in group.user_data)):
            yield from text.paths
