import pytest

from nodevet.core.text import HOLE
from nodevet.read.directives import alternatives
from nodevet.read.yaml import read_template
from tests.support.texts import text_of


def rendered(template):
    return {"".join(one.value.replace(HOLE, "").split()) for one in alternatives(text_of(template))}


@pytest.mark.parametrize(
    "template",
    [
        "%{ if x ~}\na\n%{ else ~}\nb\n%{ endif ~}\n",
        "{{- if .x }}\na\n{{- else }}\nb\n{{- end }}\n",
        "{% if x %}a{% else %}b{% endif %}",
        "# {{ if .x }}\na\n# {{ else }}\nb\n# {{ end }}\n",
    ],
)
def test_arms_are_never_mixed(template):
    assert rendered(template) == {"a", "b"}


@pytest.mark.parametrize("negation", ["not .x", "not (.x)", "!.x"])
def test_a_condition_and_its_negation_disagree(negation):
    assert rendered("{{if .x}}a{{end}}{{if " + negation + "}}b{{end}}") == {"a", "b"}


@pytest.mark.parametrize("template", ["a: ${b}", "{{ if .x }}a", "a{{ end }}", "{{ .endpoint }}"])
def test_text_without_paired_directives_is_left_as_it_is(template):
    text = text_of(template)
    assert alternatives(text) == [text]


@pytest.mark.parametrize(("conditions", "count"), [(2, 4), (10, 8), (1001, 2)])
def test_independent_conditions_take_few_alternatives(conditions, count):
    template = "".join(f"{{{{if .c{n}}}}}{n},{{{{end}}}}" for n in range(conditions))
    assert len(rendered(template)) == count


def test_a_loop_runs_once_and_leaves_its_list_open():
    root = read_template(text_of("a:\n{{ range .x }}\n  - b\n{{ end }}\nc: [d]\n")).first
    assert (root.get("a").plain(), root.get("a").open, root.get("c").open) == (["b"], True, False)


def test_values_in_arms_keep_their_lines():
    stream = read_template(text_of("{{ if .x }}\na: 1\n{{ else }}\na: 2\n{{ end }}\n"))
    assert [one.get("a").span.line for one in stream.documents] == [2, 4]
    assert (stream.problems, stream.conditional) == ([], True)
