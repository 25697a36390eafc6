import pytest
from hypothesis import HealthCheck, settings

from nodevet.core.limits import SCAN_LIMIT
from tests.support.running import check, write_files

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=60,
    # A busy machine must not fail a test.
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _outside_a_scan():
    """A reader that is tested by itself must not use up what an earlier scan left."""
    SCAN_LIMIT.begin(is_on=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working folder, in an environment that does not colour or narrow a scan."""
    for name in ("PRE_COMMIT", "FORCE_COLOR", "NO_COLOR", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PRE_COMMIT_FROM_REF", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def lint(project):
    """Write files, run `nodevet check` with some more arguments, and return its report."""

    def write_and_check(files, *arguments):
        write_files(project, files)
        return check(project, *arguments)

    return write_and_check
