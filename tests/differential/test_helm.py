"""Our own charts, rendered by nodevet and by the real `helm template`."""

import shutil
from pathlib import Path

import pytest

from nodevet.evaluate.gotemplate.calls import FUNCTIONS
from tools.compare_helm import compare_repository

pytestmark = pytest.mark.skipif(shutil.which("helm") is None, reason="helm is not installed")

CHARTS = Path(__file__).parent / "helm" / "charts"


def verdicts(folder, *charts):
    """Compare copies, so that Git does not decide which of their files are seen."""
    for chart in charts:
        shutil.copytree(CHARTS / chart, folder / chart)
    return {
        comparison.name: {document.name: verdict for document, verdict in comparison.verdicts}
        for comparison in compare_repository(folder, all_charts=True)
        if comparison.refusal is None
    }


def test_syntax_and_functions_give_the_same_characters(tmp_path):
    assert verdicts(tmp_path, "functions") == {"functions": {"functions": "equal"}}


def test_a_wrong_function_would_be_noticed(tmp_path, monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "upper", FUNCTIONS["lower"])
    assert ".data.strings-1 is" in verdicts(tmp_path, "functions")["functions"]["functions"]


def test_subcharts_and_layered_values_give_the_same_objects(tmp_path):
    found = verdicts(tmp_path, "fleet", "common")
    for rendering, names in {
        "fleet": "batch shared spare training web",
        "fleet --values values-lab.yaml": "batch shared web",
        "fleet --values values-prod.yaml": "serving shared spare training web",
    }.items():
        assert found[rendering] == dict.fromkeys(names.split(), "equal")
