"""Code scanning closes the alerts that an upload lacks, but only those of the same category."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from nodevet.discover.git import GitError, run_git
from nodevet.engine.outcome import Outcome

_DIGITS = 12


def sparse_patterns(home: Path) -> list[str]:
    """What is checked out, if Git may lack the rest."""
    with suppress(GitError):  # as when no setting matches
        if (home / ".git").exists():
            for setting in (r"^core\.sparsecheckout$", r"^remote\..*\.promisor$"):
                run_git(home, "config", "--get-regexp", setting, "true")
            return ["sparse", *os.fsdecode(run_git(home, "sparse-checkout", "list")).splitlines()]
    return []


def category_of(outcome: Outcome, sparse: list[str]) -> str | None:
    """The same for each report that is narrowed alike; None for one of the whole project."""
    request, places = outcome.request, outcome.places
    paths = map(places.from_home, places.chosen)
    narrowing = {
        "paths": [] if places.is_chosen("") and places.root == places.home else sorted(set(paths)),
        "stdin": request.stdin is not None,
        "hook": request.hook and not places.is_chosen(""),
        "since": request.compares,
        **outcome.selection.flags,
        "sparse": sparse,
    }
    narrowing = {kind: value for kind, value in narrowing.items() if value}
    if not narrowing:
        return None
    # This one beats the category given to the upload, which would have told such runs apart.
    prefix = os.environ.get("NODEVET_SARIF_CATEGORY", "").rstrip("/")
    flags = [request.config, request.values, request.crd, sorted(request.variables.items())]
    flags_unless_named = [] if prefix else [*flags, *request.versions]
    digest = sha256(json.dumps([narrowing, flags_unless_named], default=str).encode()).hexdigest()
    return f"{prefix or 'nodevet'}/{'-'.join(narrowing)}-{digest[:_DIGITS]}/"
