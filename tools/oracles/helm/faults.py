"""Slips of the hand. Helm says which of them matter."""

import re
from random import Random

from tools.oracles.helm.expressions import Expressions

_IN_TEMPLATES = [
    (
        r"\{\{-? end -?\}\}",
        ["", "{{ end }}{{ end }}", "{{ else }}{{ else }}{{ end }}", "{{ endif }}"],
    ),
    (r" \}\}", [" }", " -}}", ") }}", " | }}", " 1 }}", " | quote quote }}", " | nindent }}"]),
    (r"\{\{-", ["{{", "{"]),
    (r"\{\{ ", ["{{- ", "{{ (", "{{ $nobody | ", "{{ not"]),
    (
        r"\$\.Values\.",
        [
            "$.Value.",
            "$.Values.none.",
            "$.Values.name.",
            "$ .Values.",
            ".Values.",
            "Values.",
            "$.Values.my-",
        ],
    ),
    (
        r"\b(?:quote|toYaml|toJson|nindent)\b",
        ["qoute", "toYAML", "indent", "env", "toString", "upper"],
    ),
    (r'"shared\.', ['"share.', "shared.", '"\\shared.']),
    (r"(?<=indent )\d+", ["0", "2", "3", "6", "16", '"4"', "(add 2 2)", "$.Values.cpu"]),
    (r"(?m)^ +(?=[a-z-])", ["", " ", "   ", "\t", "     ", " " * 14]),
    (r"(?m)^( *\w+):", [r"\1", r"\1: a:", r"\1: [", r'\1: "', r"- \1:", r"\1: *a"]),
    (r"(?m)^kind: .*\n", [r"\g<0>  name: web\n", r"<<<<<<< HEAD\n\g<0>=======\n\g<0>>>>>>>> b\n"]),
    (r"\b(?:if|with|range)\b", ["if", "with", "range", "else if"]),
]
_STATEMENTS = [
    *("required `needed` <maybe>", "fail `no`", "gt <number> 0", "eq <scalar> <scalar>", "break"),
    *("lt <any> <any>", "index <any> <scalar>", "len <any>", "upper <any>", "hasKey <maybe> `a`"),
    *("ternary 1 2 <any>", "first <any>", "has 1 <any>", "div 1 <int>", "<maybe>.deeper", "nil"),
    *("index <texts> 3", "merge (dict) <any>", "trunc <whole> `abc`", "include <text> $", "$x = 1"),
    *(
        "len <maybe>",
        "tpl `{{ if }}` $",
        "tpl <maybe> $",
        "dig `a` `b` 1 <any>",
        "keys <any> | len",
    ),
    *("semverCompare `>1` <text>", "template `none`", "toYaml <maybe> | nindent 0", "<any> 1"),
]
_IN_OTHERS = [
    (r"(?m)^version: .*\n", ["", "version: latest\n", "version: 1.0\n", "version: v2\n"]),
    (r"(?m)^name: .*\n(?=version)", ["", r"\g<0>type: app\n", r"\g<0>keywords: a\n"]),
    (r"(?m)^ *(?=\w)", [" ", "\t", "   ", "- "]),
    (r": ", [": [", ": a: ", " ", ': "']),
]


def with_fault(random: Random, files: dict[str, str]) -> dict[str, str]:
    chance = random.random()
    templates = [path for path in files if "/templates/" in path]
    if chance < 0.35:
        action = Expressions(random).filled(random.choice(_STATEMENTS))
        added = f"# {{{{ {action} }}}}\n"
        if random.random() < 0.3:
            added = f"{{{{- if {Expressions(random).pipeline('flag')} }}}}\n{added}{{{{- end }}}}\n"
        path = random.choice(
            [*templates, "chart/templates/checks.yaml", "chart/templates/NOTES.txt"]
        )
        return files | {path: files.get(path, "") + "\n" + added}
    others = [
        path
        for path in files
        if path.startswith("chart/") and path.endswith(".yaml") and path not in templates
    ]
    paths, slips = (templates, _IN_TEMPLATES) if chance < 0.85 else (others, _IN_OTHERS)
    path, (pattern, replacements) = random.choice(paths), random.choice(slips)
    if not (places := list(re.finditer(pattern, text := files[path]))):
        return files
    place = random.choice(places)
    new = place.expand(one) if re.search(r"\\[1g]", one := random.choice(replacements)) else one
    return files | {path: text[: place.start()] + new + text[place.end() :]}
