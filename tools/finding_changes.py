"""Shows what a change to nodevet does to findings, skips, time and memory in real repositories.

python -m tools.finding_changes record REPOSITORIES BEFORE    # with the old code
python -m tools.finding_changes record REPOSITORIES AFTER     # with the new code
python -m tools.finding_changes compare BEFORE AFTER          # exits 1 if the answers differ
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tools.measure import add_nodevet_option, checkouts, measure

Json = dict[str, Any]


def scan(nodevet: Sequence[str], repository: Path) -> Json:
    run = measure([*nodevet, "check", ".", "--format", "json"], repository)
    try:
        report = json.loads(run.output)
    except ValueError:  # a traceback exits with 1, as findings do
        failure = f"status {run.status}: {run.errors.strip()}"
        report = {"findings": [], "skipped": [], "summary": {}, "failure": failure}
    return {**report, "status": run.status, "seconds": run.seconds, "mebibytes": run.mebibytes}


def record(nodevet: Sequence[str], repositories: list[Path], folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    failed = False
    for repository in repositories:
        one = scan(nodevet, repository)
        (folder / f"{repository.name}.json").write_text(json.dumps(one, indent=1), "utf-8")
        failed |= "failure" in one
        counts = f"{len(one['findings'])} findings, {len(one['skipped'])} skipped"
        cost = f"{one['seconds']:.2f} s, {one['mebibytes']:.0f} MiB"
        print(f"{repository.name}: {one.get('failure', counts)}; {cost}", flush=True)
    return int(failed)


def records(folder: str) -> dict[str, Json]:
    """An argument type: the records in a folder, by repository."""
    if paths := sorted(Path(folder).glob("*.json")):
        return {path.stem: json.loads(path.read_bytes()) for path in paths}
    raise argparse.ArgumentTypeError(f"{folder} holds no record")


def paired(
    before: list[Json], after: list[Json], *keys: Callable[[Json], object]
) -> Iterator[tuple[Json, Json]]:
    """Pair entries by the first key that they share. One without a partner gets an empty one."""
    for key in (lambda entry: json.dumps(entry, sort_keys=True), *keys):
        waiting: dict[object, list[Json]] = {}
        for new in after:
            waiting.setdefault(key(new), []).append(new)
        unpaired = []
        for old in before:
            if partners := waiting.get(key(old)):
                yield old, partners.pop(0)
            else:
                unpaired.append(old)
        before, after = unpaired, [new for rest in waiting.values() for new in rest]
    yield from ((old, {}) for old in before)
    yield from (({}, new) for new in after)


def changed_fields(old: Json, new: Json) -> Iterator[str]:
    for field in old | new:
        if old.get(field) != new.get(field):
            yield f"    {field} was: {old.get(field)}"
            yield f"    {field} now: {new.get(field)}"


def differences(before: Json, after: Json) -> Iterator[tuple[str, str]]:
    """Yield the sort of each difference, and its description."""
    findings = paired(
        before["findings"],
        after["findings"],
        lambda one: (one["rule"], one["path"], one["line"], one["column"], one["object"]),
        lambda one: one["fingerprint"],
        lambda one: (one["rule"], one["path"], one["line"]),
    )
    for old, new in sorted(findings, key=lambda pair: (pair[0] or pair[1])["path"]):
        title = "{path}:{line}: {severity} {rule}".format_map(old or new)
        if not old or not new:
            sign, sort = ("-", "findings gone") if old else ("+", "findings new")
            yield sort, f"{sign} {title}: {(old or new)['message']}"
        elif old != new:
            yield "findings changed", "\n".join([f"~ {title}", *changed_fields(old, new)])
    skips = paired(before["skipped"], after["skipped"])
    for old, new in sorted(skips, key=lambda pair: (pair[0] or pair[1])["path"]):
        if old != new:
            sign, sort = ("-", "skips gone") if old else ("+", "skips new")
            yield sort, "{sign} skipped {path}: {reason}".format(sign=sign, **(old or new))
    if "failure" in before or "failure" in after:
        yield "failures", f"! was: {before.get('failure')}\n! now: {after.get('failure')}"
    elif (old := totals(before)) != (new := totals(after)):
        changes = (f"{key} {old[key]} -> {new[key]}" for key in old if old[key] != new[key])
        yield "totals changed", f"~ {', '.join(changes)}"


def totals(one: Json) -> dict[str, int]:
    counts = {key: one["summary"][key] for key in ("files", "objects", "suppressed")}
    return {"status": one["status"], **counts}


def compare(before: dict[str, Json], after: dict[str, Json]) -> int:
    sorts: Counter[str] = Counter()
    shared = sorted(before.keys() & after.keys())
    for name in shared:
        if found := list(differences(before[name], after[name])):
            print(f"## {name}", *(text for _, text in found), "", sep="\n")
            sorts.update(sort for sort, _ in found)
    print("| Repository | CPU seconds | MiB |\n|---|---|---|")
    for name in sorted(shared, key=lambda name: -after[name]["seconds"]):
        old, new = before[name], after[name]
        print(
            f"| {name} | {old['seconds']:.2f} -> {new['seconds']:.2f} "
            f"| {old['mebibytes']:.0f} -> {new['mebibytes']:.0f} |"
        )
    if alone := sorted(before.keys() ^ after.keys()):
        print("\nIn one record only:", ", ".join(alone))
        sorts["not compared"] = len(alone)
    summary = ", ".join(f"{count} {sort}" for sort, count in sorted(sorts.items()))
    print(f"\n{len(shared)} repositories: {summary or 'no difference'}")
    return int(bool(sorts))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    actions = parser.add_subparsers(dest="action", required=True)
    recording = actions.add_parser("record", help="scan each repository, one at a time")
    recording.add_argument("repositories", type=checkouts, help="one checkout in each entry")
    recording.add_argument("folder", type=Path, help="gets a JSON file for each repository")
    add_nodevet_option(recording)
    comparing = actions.add_parser("compare", help="list every difference between two records")
    comparing.add_argument("before", type=records)
    comparing.add_argument("after", type=records)
    for action in (recording, comparing):
        action.add_argument("--only", default="", metavar="TEXT", help="names that contain this")
    options = parser.parse_args(arguments)
    unmatched = f"no repository's name contains `{options.only}`"
    if options.action == "record":
        if not (chosen := [path for path in options.repositories if options.only in path.name]):
            parser.error(unmatched)
        return record(options.nodevet, chosen, options.folder)
    before, after = (
        {name: one for name, one in side.items() if options.only in name}
        for side in (options.before, options.after)
    )
    if not before and not after:
        parser.error(unmatched)
    return compare(before, after)


if __name__ == "__main__":
    sys.exit(main())
