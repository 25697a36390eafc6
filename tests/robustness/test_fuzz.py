"""A quick, seeded run of each fuzz target, without atheris."""

from random import Random

import pytest

from tools.fuzz.mutation import Mutator
from tools.fuzz.projects import packed, seed_projects
from tools.fuzz.targets import TARGETS
from tools.fuzz.trial import try_project


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_projects_are_reported_or_refused(name):
    seeds = TARGETS[name].seeds_among(seed_projects())
    mutator, random = Mutator(TARGETS[name], seeds), Random(name)
    for _ in range(60):
        files = mutator.mutated(random.choice(seeds), random)
        try:
            try_project(files)
        except Exception as error:
            error.add_note(packed(files))
            raise


def test_a_crash_that_the_scan_survives_fails_the_trial(monkeypatch):
    monkeypatch.setattr("nodevet.expand.folders._manifests", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        try_project({"a.yaml": "kind: NodePool"})
