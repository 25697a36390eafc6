"""The SARIF of real files is valid by the official schema."""

import json

import pytest
from jsonschema import Draft4Validator

from tests.support.running import run
from tests.support.shared import REPOSITORY, SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("folder", [SHARED / "corpus", REPOSITORY / "examples/gitops"])
def test_the_sarif_of_a_project_is_valid(folder, monkeypatch):
    monkeypatch.chdir(folder)
    schema = json.loads((SHARED / "upstream/sarif-schema-2.1.0.json").read_text(encoding="utf-8"))
    log = json.loads(run("check", "--format", "sarif").stdout)
    assert log["runs"][0]["results"]
    assert log["$schema"] == schema["id"]
    Draft4Validator(schema, format_checker=Draft4Validator.FORMAT_CHECKER).validate(log)
