"""Finds a second chart that a script or pipeline installs with a file of values."""

from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.pipelines import command_lines
from nodevet.resolve.scan import Scan


def other_release(scan: Scan, path: str) -> str | None:
    made = (one.deployment.expansion for one in scan.objects)
    charts = {names.name_of(one.chart) for one in made if one.chart and one.span.path == path}
    lines = command_lines(scan.project.index, names.name_of(path)) if charts else ()
    is_own = []
    for line in (one.decode(errors="replace") for one in lines):
        words = [one.rpartition("=")[2].strip("\"'./") for one in line.split()]
        is_given = any(f"/{path}".endswith(f"/{one}") for one in words)
        if is_given and "helm" in words and not {"install", "upgrade"}.isdisjoint(words):
            is_own.append(not charts.isdisjoint(map(names.name_of, words)))
    return f"a script also gives {quoted(path)} to another chart" if len({*is_own}) > 1 else None
