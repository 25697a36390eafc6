"""Values of pools and classes that no release in the project reads."""

import pytest

VALUES = """
    pools:
      web: {expireAfter: Never, limits: {cpu: 100}}
    classes:
      web:
        instanceStorePolicy: RAID0
        userData: |
          #!/bin/bash
          echo "open
"""


def test_a_file_that_is_named_as_values_is_checked_for_the_chart_that_a_pipeline_installs(lint):
    report = lint({"deploy/values-prod.yaml": VALUES})
    assert report.severities("missing-node-ttl") == ["warning"]
    assert report.severities("shell-syntax") == ["error"]


@pytest.mark.parametrize("path", ["deploy/prod.yaml", "chart/samples/values.yaml"])
def test_any_other_is_only_listed(lint, path):
    report = lint({path: VALUES, "chart/Chart.yaml": "{name: other, version: 1.0.0}"})
    assert (report.findings, [one["path"] for one in report.skipped]) == ([], [path])


@pytest.mark.parametrize(("lifetime", "severities"), [("30d", ["warning"]), ("720h", []), (30, [])])
def test_of_the_schema_only_the_form_of_a_lifetime_applies(lint, lifetime, severities):
    values = f"pools:\n  web: {{expireAfter: {lifetime}, limits: [a]}}"
    assert lint({"values.yaml": values}).severities("schema-violation") == severities
