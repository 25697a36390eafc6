"""What `shell-syntax` rests on, against `bash -n`, which only parses."""

import shutil
import subprocess
from random import Random

import pytest

from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.read.shell.nesting import first_flaw
from nodevet.read.shell.parser import parse_script
from tests.support.scripts import damaged, script

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def is_refused(code):
    done = subprocess.run(["bash", "-n"], input=code.encode(), capture_output=True, check=False)
    return bool(done.returncode or done.stderr)


def is_found(code):
    is_doubtful = parse_script(Text.of(SourceFile("boot.sh", code))).is_doubtful
    return is_doubtful and first_flaw(code) is not None


def test_no_flaw_is_found_in_a_valid_script():
    scripts = [script(Random(seed)) for seed in range(100)]
    assert [code for code in scripts if first_flaw(code) or is_refused(code)] == []


def test_bash_refuses_each_flaw_and_most_that_it_refuses_is_found():
    scripts = [damaged(random, script(random)) for random in map(Random, range(300))]
    refused, found = set(filter(is_refused, scripts)), set(filter(is_found, scripts))
    assert found - refused == set()
    assert len(found) > 0.9 * len(refused)
