"""Fixes a generated project, and holds the outcome against what was planted and what is built."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from random import Random

import yaml
from typer.testing import CliRunner

from nodevet.cli.application import app
from tools.oracles.comparison import Comparison, Refused, write_project
from tools.oracles.fixes.building import build
from tools.oracles.fixes.charts import CHART
from tools.oracles.fixes.effects import differing, dotted, harm
from tools.oracles.fixes.faults import Fault, mended
from tools.oracles.fixes.manifests import KUSTOMIZE, PLAIN
from tools.oracles.fixes.parts import Part, part
from tools.oracles.fixes.roots import ROOT

USES = {
    f"{layout.tool or 'plain'}: {name}": (layout, use)
    for layout in (PLAIN, KUSTOMIZE, CHART, ROOT)
    for name, use in layout.uses.items()
}


def plain_fix(folder: Path, *flags: str) -> None:
    with chdir(folder):
        done = CliRunner().invoke(app, ["check", "--fix", *flags], catch_exceptions=False)
    if done.exit_code not in (0, 1):
        raise RuntimeError(done.stderr)


def compare_fixes(
    seed: str, uses: Sequence[str] = (), fix: Callable[[Path], None] = plain_fix
) -> Comparison:
    """The project has a folder for each of `uses`, which by default are drawn too."""
    random = Random(f"fixes {seed}")
    names = uses or random.sample(list(USES), random.randint(1, 3))
    parts = {re.sub(r"\W+", "-", name): part(*USES[name], random) for name in names}
    result = Comparison(_project(parts))
    with tempfile.TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old").resolve(), Path(scratch, "new").resolve()
        write_project(old, result.files)
        write_project(new, result.files)
        fix(new)
        for name, one in parts.items():
            found = _wrongs(one, old / name, new / name, result.counts)
            result.disagreements += (f"{name}: {wrong}" for wrong in found)
    return result


def _project(parts: dict[str, Part]) -> dict[str, str]:
    excluded = [f"{name}/{path}" for name, one in parts.items() for path in one.use.excluded]
    settings = {"exclude": excluded, "karpenter-version": "1.8.2"}  # one schema is quicker than all
    return {".nodevet.yaml": yaml.safe_dump(settings)} | {
        f"{name}/{path}": text.replace("PART", name)
        for name, one in parts.items()
        for path, text in one.files.items()
    }


def _wrongs(part: Part, old: Path, new: Path, counts: Counter[str]) -> Iterator[str]:
    before, after = (
        {path: (side / path).read_text() for path in part.files} for side in (old, new)
    )

    def is_mended(fault: Fault) -> bool:
        had, has = (re.findall(fault.sign, "".join(side.values())) for side in (before, after))
        return len(has) > len(had)

    counts.update(harmless=len(part.to_mend), harmful=len(part.to_leave))
    due = () if part.use.is_opaque else part.to_mend
    yield from (f"harmless, but left: {one.field}" for one in due if not is_mended(one))
    yield from (f"harmful, but made: {one.field}" for one in part.to_leave if is_mended(one))
    for path in before:
        is_sealed = path in part.use.sealed or any(map(Path(path).match, part.use.excluded))
        if is_sealed and before[path] != after[path]:
            yield f"{path} must not be edited"
    if before != after and (not part.layout.tool or shutil.which(part.layout.tool)):
        for arguments in part.layout.builds:
            counts["built"] += 1
            yield from _in_build(part, arguments, old, new)


def _in_build(part: Part, arguments: list[str], old: Path, new: Path) -> Iterator[str]:
    before, after = (build(part.layout.tool, arguments, side) for side in (old, new))
    if isinstance(before, Refused):
        raise RuntimeError(f"the generated project does not build: {before.message}")
    if isinstance(after, Refused):
        yield f"it no longer builds: {after.message}"
        return
    faults = [*part.to_mend, *part.to_leave]
    for was, now in zip(before, after, strict=True):
        besides = differing(mended(was, faults), mended(now, faults))
        wrongs = [*harm(was, now)] or [f"{dotted(one)} changes too" for one in besides]
        yield from (f"{was['kind']}: {wrong}" for wrong in wrongs)
