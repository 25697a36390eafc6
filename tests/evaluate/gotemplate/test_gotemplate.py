from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nodevet.core.choices import explore
from nodevet.core.limits import StepLimit, UnreadableError
from nodevet.core.source import SourceFile
from nodevet.core.text import HOLE
from nodevet.evaluate.gotemplate import Evaluator, Library, TemplateSyntaxError, settled
from nodevet.evaluate.gotemplate.calls import FUNCTIONS
from nodevet.evaluate.gotemplate.operands import adopted
from nodevet.read.yaml import read_yaml
from tests.support.texts import text_of

VALUES = """\
word: needle
count: 1000000
blank: ""
nothing:
unknown: ${UNKNOWN}
version: ${VERSION}
script: |
  first
  echo needle $HOME
list: [a, needle]
map: {key: needle, other: 1}
templated: "{{ .word }}"
"""


def texts(template):
    library = Library({"main": SourceFile("template", template)})
    values = read_yaml(text_of(VALUES, "values")).first

    def render(choices):
        evaluator = Evaluator(library, choices, StepLimit("it", 20_000))
        return settled(evaluator.render(library.file("main"), adopted(values)))

    return explore(render)


def rendered(template):
    return sorted({text.value.replace(HOLE, "?") for text in texts(template)})


@pytest.mark.parametrize(
    ("template", "output"),
    [
        ("a {{- 1 -}} \n b {{/* }} */}}{{ -1 }}", "a1b -1"),
        ("{{ $x := 1 }}{{ with .map }}{{ $x = .other }}{{ $.word }}{{ end }}{{ $x }}", "needle1"),
        ("{{ range $k, $v := .map }}{{ $k }}{{ break }}{{ end }}", "key"),
        ("{{ .count }} {{ .count | int }} {{ toYaml .count }}", "1e+06 1000000 1000000"),
        ('{{ $d := dict }}{{ $e := list $d }}{{ $_ := set $d "a" 1 }}{{ $e }}', "[map[a:1]]"),
        ('{{ semverCompare "~1.2" "v1.2.9" }} {{ semverCompare ">1" "2.0.0-rc" }}', "true false"),
        ('{{ regexReplaceAll "(e+)" .word "<$1>" }}', "n<ee>dl<e>"),
        ('{{ toYaml "1:30" }} {{ toYaml "2024-01-15" }}', '"1:30" "2024-01-15"'),
        ("{{ toJson 0.00001 }} {{ toYaml 0.00001 }}", "0.00001 1e-05"),
        ('{{ int "1." }} {{ int "1.0" }} {{ ceil -0.5 }}', "0 1 -0"),
        ('{{ snakecase "a%-b-c" }}', "a%-b_c"),
        ("{{ mulf -3 0 }}", "0"),
        ('{{ has 5 (fromYamlArray "[5]") }} {{ has 5 (list 5) }}', "false true"),
        (
            '{{ kebabcase "arm64Spot" }} {{ snakecase "m5large.HTTPPort" }}',
            "arm64-spot m_5large.http_port",
        ),
        ('{{ printf "%dh %s" .count }}', "%!d(float64=1e+06)h %!s(MISSING)"),
        ('{{ eq (toString .absent) "<nil>" }} {{ typeOf (add 1 1) }}', "true int64"),
        ('{{ tpl (toYaml (list `{{ print "a" }}`)) . }}', "- 'a'"),
        ('{{ regexMatch "(a+)+$" (print (repeat 60 "a") "b") }}', "false"),
    ],
)
def test_known_values_render_as_in_helm(template, output):
    assert rendered(template) == [output]


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ("{{ .word | quote }}", 1),
        ('{{ printf "x-%s" .word | trunc 63 | trimSuffix "-" }}', 1),
        ('{{ define "a" }}{{ . }}{{ end }}{{ include "a" .word | nindent 2 }}', 1),
        ("{{ tpl .templated . }}", 1),
        ("{{ .script | trim | indent 4 }}", 9),
        ("{{ toYaml .script | nindent 2 }}", 9),
        ('{{ .script | replace "first" "second" }}', 9),
        ("{{ range $item := .list }}{{ $item }}{{ end }}", 10),
        ('{{ join "," .list | splitList "," | last }}', 10),
        ("{{ (toJson .map | fromJson).key }}", 11),
        ("{{ merge (dict) .map | toYaml }}", 11),
        ("{{ toToml .map }}", 11),
    ],
)
def test_characters_keep_their_origin(template, line):
    span = texts(template)[0].span_of("needle")
    assert (span.path, span.line, span.written) == ("values", line, "needle")


@pytest.mark.parametrize(
    ("template", "output"),
    [
        ("{{ .blank }} {{ .nothing }} {{ .absent.deeper }} {{ toYaml list }}", "? ? ? ?"),
        ('{{ printf "%s-node" .blank }} {{ int .absent }} {{ b64enc .blank }}', "?-node ? ?"),
        ("{{ if or .blank (lower .blank) (int .absent) (quote .nothing) }}x{{ end }}", ""),
        (
            '{{ eq .blank "" }} {{ eq (toYaml dict) "{}" }} {{ len .blank | lt 0 }}',
            "true true false",
        ),
        ('{{ .blank | trim | default "d" }} {{ .unknown | default "d" }}', "d ${UNKNOWN}"),
        ('{{ required "m" .absent }}{{ fail "m" }}.', "?."),
        ('{{ lookup "v1" "Secret" "" "" }} {{ now }} {{ novel 1 }} {{ div 1 0 }}', "? ? ? ?"),
        ('{{ include "missing" . | quote }} {{ .unknown | trunc 3 }}', '"?" ?'),
        ("{{ toYaml list | fromYaml | len }}", "?"),
        ("{{ range concat .list .unknown }}{{ . }},{{ end }}", "a,needle,?,"),
        ("{{ list .unknown .word | sortAlpha | last }}", "?"),
        ("{{ range .unknown }}[{{ .name }}]{{ end }}", "[?]"),
        ('{{ regexFind "a(?=b)" "ab" }}', "?"),
    ],
)
def test_what_is_blank_or_out_of_sight_prints_as_unknown(template, output):
    assert rendered(template) == [output]


@pytest.mark.parametrize(
    ("conditions", "outputs"),
    [
        ((".unknown", "not .unknown"), ["0", "1"]),
        (('eq .unknown "a"', 'eq .unknown "b"', 'ne .unknown "a"'), ["0", "12", "2"]),
        (('semverCompare ">=1.0" .version', 'semverCompare "<1.0.0" .version'), ["0", "1"]),
        (("ge (int .version) 33", "lt (int .version) 30"), ["", "0", "1"]),
        (('kindIs "map" .unknown', 'kindIs "slice" .unknown'), ["", "0", "1"]),
    ],
)
def test_arms_that_exclude_each_other_are_never_mixed(conditions, outputs):
    arms = (f"{{{{ if {test} }}}}{index}{{{{ end }}}}" for index, test in enumerate(conditions))
    assert rendered("".join(arms)) == outputs


def test_an_undecided_arm_leaves_its_map_open_through_include_and_nindent():
    template = (
        '{{ define "more" }}a: 1\n{{- if .unknown }}\nb: 2\n{{- end }}{{ end -}}\n'
        'inner:\n  {{- include "more" . | trim | nindent 2 }}\nouter: 1\n'
    )
    roots = [read_yaml(text).first for text in texts(template)]
    assert [root.get("inner", "b").present for root in roots] == [True, False]
    assert not any(root.get("inner", "b").absent for root in roots)
    assert all(root.get("other").absent for root in roots)


@pytest.mark.parametrize(
    ("template", "limit"),
    [
        ('{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}', "deep"),
        ("{{ range until 999 }}{{ range until 999 }}{{ end }}{{ end }}", "steps"),
        ("{{ range 99999999999 }}{{ end }}", "steps"),
        ("{{ until 99999999999 }}", "steps"),
        ('{{ repeat 99999999999 "a" }}', "MiB"),
        ('{{ indent 99999999999 "a" }}', "MiB"),
        ('{{ $s := "a" }}{{ range until 99 }}{{ $s = print $s $s }}{{ end }}', "steps"),
        ("{{ $l := 1 }}{{ range until 99 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}", "steps"),
        ('{{ $d := dict }}{{ set $d "self" $d }}', "steps"),
        ("{{ $l := 1 }}{{ range until 2000 }}{{ $l = list $l }}{{ end }}{{ $l }}", "deep"),
    ],
)
def test_a_runaway_template_ends(template, limit):
    with pytest.raises(UnreadableError, match=limit):
        texts(template)


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ if 1 }}", "has no `end`"),
        ("{{ end }}", "belongs to no block"),
        ("{{ .a ", "not closed"),
        ("{{/* a", "not closed"),
        ("{{ (1 }}", r"`\)` is missing"),
        ("{{ 1 | 2 }}", "not a function"),
        ("{{ a-b }}", "out of place"),
        ("{{ " + "(" * 200 + " }}", "nested"),
    ],
)
def test_a_syntax_error_names_its_line_and_cause(template, cause):
    with pytest.raises(TemplateSyntaxError, match=f"template:2 .*{cause}"):
        texts("\n" + template)


_OPERANDS = st.sampled_from(
    [
        *(f".{line.partition(':')[0]}" for line in VALUES.splitlines() if line[0] != " "),
        *(".", "nil", "0", "-1", "3", "1.5", "1e308", "true", '""', '"%d("', "list", "dict", "now"),
    ]
)


def _calls(arguments):
    parts = st.tuples(st.sampled_from(sorted(FUNCTIONS)), st.lists(arguments, max_size=4))
    return parts.map(lambda call: f"({call[0]} {' '.join(call[1])})")


@settings(max_examples=200)
@given(_calls(_OPERANDS | _calls(_OPERANDS)))
def test_no_arguments_make_a_function_crash(call):
    with suppress(UnreadableError):
        for text in texts(f"{{{{ {call} }}}}"):
            assert text.span().path in ("template", "values")


_PIECES = (
    '{{- -}} if else end range with define block template $x := = , ( ) | . .a 1 "s" ` \' /* */'
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*_PIECES.split(), "{{", "}}", "{{ end }}", "\n"])).map(" ".join))
def test_any_text_renders_or_is_a_syntax_error(template):
    with suppress(TemplateSyntaxError, UnreadableError):
        assert texts(template)
