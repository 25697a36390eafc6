"""Templates of pools and classes, whose fields are filled by random statements."""

import re
from itertools import count
from random import Random

from tools.oracles.helm.expressions import Expressions

_POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: NAME
spec:
  template:
    metadata:
      labels:
        owner: nodes
ENTRIES8
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements:
        - key: node.kubernetes.io/instance-type
          operator: In
          values:
            - m5.large
ITEMS12
  limits:
    cpu: 100
ENTRIES4
"""
_CLASS = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: NAME
spec:
  role: nodes
  tags:
    owner: nodes
ENTRIES4
  userData: |
    #!/bin/bash
SCRIPT4
    echo done
  amiFamily: AL2023
"""
_SLOT = re.compile(r"^(ENTRIES|ITEMS|SCRIPT)(\d+)\n", re.MULTILINE)
_WRAPPERS = [
    "BODY",
    "BODY",
    "{{- if <flag> }}\nBODY{{- end }}\n",
    "{{ if <any> -}}\nBODY{{ end -}}\n",
    "{{- range $name, $pool := .Values.pools }}\n---\nBODY{{- end }}\n",
    "{{- with .Values.disk }}\nBODY{{- end }}\n",
    '{{- define "OWN" -}}\nBODY{{- end }}\n{{- include "OWN" . }}\n',
    '{{- $_ := set .Values.labels "added" <scalar> }}\nBODY',
]
_ENTRIES = [
    "KEY: {{ [any] | quote }}",
    "KEY: {{ [text] | quote }}",
    "KEY: {{ [text] | quote }}",
    "KEY: v{{ [text] | b64enc }}",
    "KEY: {{ [number] }}",
    "KEY: {{ [whole] }}",
    "KEY: {{ [flag] }}",
    "KEY: {{ $.Values.name }}",
    "KEY: {{ $.Values.optional | default <scalar> | toJson }}",
    'KEY: "{{ [number] }}Gi"',
    "KEY: a {{- [int] -}} b {{/* note */}} c",
    "KEY: {{ [any] | toJson }}",
    "KEY: {{ toYaml <scalar> }}",
    "KEY: {{- tpl (toYaml (list <template> <text>)) $ | nindent DEEPER }}",
    "KEY: {{ toYaml <text> | quote }}",
    "KEY: {{- toYaml <any> | nindent DEEPER }}",
    "KEY:\n{{ toYaml <map> | indent DEEPER }}",
    "KEY: [{{ range $i, $one := [list] }}{{ if $i }}, {{ end }}{{ quote $one }}{{ end }}]",
    "{{- toYaml <map> | nindent HERE }}",
    '{{- include "shared.labels" $ | nindent HERE }}',
    "{{- range $k, $v := [map] }}\nMARGINKEY-{{ $k }}: {{ toJson $v }}\nMARGIN{{- end }}",
    "{{- with $.Values.optional }}\nMARGINKEY: {{ . | quote }}\nMARGIN{{- end }}",
    'KEY: {{ template "shared.wrap" [int] }}',
    "{{- range $path, $_ := $.Files.Glob `files/*` }}\nMARGINKEY-{{ base $path }}: 1\n{{- end }}",
]
_ITEMS = [
    "- {{ [scalar] | quote }}",
    "- {{ [number] }}",
    "{{- toYaml <list> | nindent HERE }}",
    "{{- range [list] }}\nMARGIN- {{ . | quote }}\nMARGIN{{- end }}",
    "{{- range [texts] }}{{ if eq . <text> }}{{ JUMP }}{{ end }}\nMARGIN- {{ toJson . }}{{ end }}",
]
_SCRIPT = [
    "echo {{ [scalar] }}",
    "echo {{ [any] }} x",
    '{{- $.Files.Get "files/boot.sh" | trim | nindent HERE }}',
    '{{- tpl ($.Files.Get "files/boot.sh") $ | nindent HERE }}',
    '{{- range $.Files.Lines "files/boot.sh" }}\nMARGIN{{ . }}\nMARGIN{{- end }}',
]
_FORMS = {"ENTRIES": _ENTRIES, "ITEMS": _ITEMS, "SCRIPT": _SCRIPT}
_PIPELINE = re.compile(r"\[(any|texts?|number|whole|int|flag|scalar|list|map)\]")


class Templates:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._numbers = count()

    def node_object(self) -> str:
        random, expressions = self._random, Expressions(self._random)
        wrapper, name = random.choice(_WRAPPERS), f"{{{{ $.Chart.Name }}}}-{next(self._numbers)}"
        wrapper = expressions.filled(wrapper).replace("OWN", f"own{next(self._numbers)}")
        if "$pool" in wrapper:
            expressions, name = (
                expressions.having(text="$pool.ttl", number="$pool.cpu"),
                name + "-{{ $name }}",
            )

        def slot(found: re.Match[str]) -> str:
            return self._lines(expressions, found[1], int(found[2]), 2)

        body = _SLOT.sub(slot, random.choice([_POOL, _CLASS]).replace("NAME", name))
        return wrapper.replace("BODY", body)

    def helpers(self, owner: str) -> str:
        """All charts define the same names, so one definition has to win."""
        return (
            f'{{{{- define "shared.name" -}}}}\n{{{{ .Chart.Name }}}}-{owner}\n{{{{- end }}}}\n'
            f'{{{{- define "shared.wrap" }}}}{owner}({{{{ . }}}}){{{{ end }}}}\n'
            '{{/* Labels. */}}\n{{- define "shared.labels" -}}\n'
            f"by: {owner}\nteam: {{{{ .Values.team | quote }}}}\ncpus: {{{{ .Values.cpu }}}}\n"
            "{{- end }}\n"
        )

    def _lines(self, expressions: Expressions, slot: str, column: int, depth: int) -> str:
        return "".join(
            self._statement(expressions, slot, column, depth)
            for _ in range(self._random.randint(1, depth + 1))
        )

    def _statement(self, expressions: Expressions, slot: str, column: int, depth: int) -> str:
        random, margin, chance = self._random, " " * column, self._random.random()
        if depth and chance < 0.15:
            keyword = random.choice(["if", "if", "with"])
            heads = [
                f"{keyword} {expressions.pipeline(random.choice(['flag', 'flag', 'maybe', 'any']))}"
            ]
            heads += random.choice(
                [[], ["else"], [f"else {keyword} {expressions.pipeline('flag')}", "else"]]
            )
            dash = random.choice(["-", "-", ""])
            *starts, end = (f"{margin}{{{{{dash} {head} }}}}\n" for head in (*heads, "end"))
            arms = (start + self._lines(expressions, slot, column, depth - 1) for start in starts)
            return "".join(arms) + end
        if depth and chance < 0.25:
            kind, name = (
                random.choice(["text", "number", "map", "texts"]),
                f"$v{next(self._numbers)}",
            )
            start = f"{margin}{{{{- {name} := {expressions.pipeline(kind)} }}}}\n"
            if random.random() < 0.4:
                start += expressions.filled(
                    f"{{{{- if <flag> }}}}{{{{ {name} = <{kind}> }}}}{{{{ end }}}}\n"
                )
            return start + self._lines(expressions.having(**{kind: name}), slot, column, depth - 1)
        form = random.choice(_FORMS[slot])
        words = {
            "KEY": f"k{next(self._numbers)}",
            "MARGIN": margin,
            "HERE": column,
            "DEEPER": column + 2,
            "JUMP": random.choice(["break", "continue"]),
        }
        for word, meaning in words.items():
            form = form.replace(word, str(meaning))
        form = _PIPELINE.sub(lambda found: expressions.pipeline(found[1]), expressions.filled(form))
        return f"{margin}{form}\n"
