import pytest

from tests.support.fixing import UNSAFE, changed_lines
from tests.support.running import check, write_files


@pytest.fixture
def mend(project):
    """Apply every fix of one rule, which must have a finding, and return the changed lines."""

    def run(rule, files, *arguments, safe_only=False):
        write_files(project, files)
        assert check(project, "--select", rule, *arguments).of(rule)
        flags = () if safe_only else UNSAFE
        return changed_lines(project, {}, "--select", rule, *flags, *arguments)

    return run
