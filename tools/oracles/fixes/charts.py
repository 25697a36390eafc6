"""A chart whose values hold the pool, and whose other templates read them too."""

from textwrap import indent

from tools.oracles.fixes.faults import FROZEN_FOR_EVERY_REASON, LIMITS, POLICY, WAIT
from tools.oracles.fixes.manifests import JOB, SOPS
from tools.oracles.fixes.parts import NODE_CLASS, UNIT, UNIT_TARGET, UNIT_TEXT, Layout, Use

_POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {{- toYaml .Values.global.pool.metadata | nindent 2 }}
spec: {{- toYaml .Values.global.pool.spec | nindent 2 }}
"""
_SPEC = ".Values.global.pool.spec"
_WAIT = f"{_SPEC}.disruption.consolidateAfter"
_SCHEMA = """\
{"properties": {"global": {
  "properties": {"pool": {"properties": {"spec": {"required": ["limts"]}}}}}}}
"""
_ASSERTION = f'{{{{ if ne {_WAIT} "1d" }}}}{{{{ fail "give one day" }}}}{{{{ end }}}}'
_CLASS, _VALUES = "templates/class.yaml", "values.yaml"


def _description(name: str) -> str:
    return f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n"


def _files(pool: str) -> dict[str, str]:
    body = pool[pool.index("metadata:") :]
    return {
        "Chart.yaml": _description("nodes"),
        _VALUES: f"janitor: false\nglobal:\n  pool:\n{indent(body, '    ')}",
        "values-prod.yaml": "janitor: true\n",
        "templates/pool.yaml": _POOL,
        _CLASS: NODE_CLASS,
    }


def _notes(expression: str) -> str:
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\n"
    return f"{head}data:\n  note: {{{{ {expression} | quote }}}}\n"


def _other(text: str) -> dict[str, str]:
    return {"templates/other.yaml": text}


def _booting(code: str) -> dict[str, tuple[str, str]]:
    return {_CLASS: ("yum update -y", code)}


CHART = Layout(
    "helm",
    _VALUES,
    _files,
    [["template", "nodes", ".", "--values=values-prod.yaml"]],
    {
        "alone": Use(frees=WAIT),
        "another value in another kind": Use(_other(_notes(".Values.janitor")), frees=LIMITS),
        "frozen for every reason": Use(ties=FROZEN_FOR_EVERY_REASON),
        "value in another kind": Use(_other(_notes(_WAIT)), WAIT),
        "value in what one release switches on": Use(
            _other(f"{{{{- if .Values.janitor }}}}\n{_notes(_WAIT)}{{{{- end }}}}\n"), WAIT
        ),
        "value in a subchart": Use(
            {
                "charts/sub/Chart.yaml": _description("sub"),
                "charts/sub/templates/notes.yaml": _notes(_WAIT),
            },
            WAIT,
        ),
        "value in user data": Use(ties=WAIT, edits=_booting(f"janitor --idle {{{{ {_WAIT} }}}}")),
        "value hashed into user data": Use(
            ties=WAIT, edits=_booting(f"echo {{{{ {_WAIT} | sha1sum }}}}")
        ),
        "value in a condition": Use(
            _other(_notes(f'eq {_SPEC}.disruption.consolidationPolicy "WhenUnderutilized"')), POLICY
        ),
        "value in a hook": Use(
            _other(JOB % f"{{{{ {_WAIT} }}}}"),
            WAIT,
            edits={"templates/other.yaml": ("janitor}", "a, annotations: {helm.sh/hook: test}}")},
        ),
        "value in a nested template": Use(
            _other(_notes("tpl .Values.note .")),
            WAIT,
            edits={"values-prod.yaml": ("true", f"true\nnote: '{{{{ {_WAIT} }}}}'")},
        ),
        "value asserted": Use({"templates/NOTES.txt": _ASSERTION}, WAIT),
        "key required by the schema": Use({"values.schema.json": _SCHEMA}, LIMITS),
        "checksum of the values": Use(
            _other(JOB % "{{ toJson .Values | sha256sum }}"), sealed=(_VALUES,)
        ),
        "key read by name": Use(_other(_notes(f"{_SPEC}.limts.cpu")), LIMITS),
        "checksum of the pool": Use(
            _other(_notes('include (print $.Template.BasePath "/pool.yaml") . | sha256sum')),
            sealed=(_VALUES,),
        ),
        "unit in user data": Use(
            {UNIT: UNIT_TEXT},
            edits=_booting(
                f'echo {{{{ .Files.Get "{UNIT}" | b64enc }}}} | base64 -d > {UNIT_TARGET}'
            ),
            sealed=(UNIT,),
        ),
        "units hashed by a pattern": Use(
            {UNIT: UNIT_TEXT},
            edits=_booting('echo {{ (.Files.Glob "files/*").AsConfig | sha256sum }}'),
            sealed=(UNIT,),
        ),
        "encrypted": Use(edits={_VALUES: ("global:\n", f"{SOPS}global:\n")}, sealed=(_VALUES,)),
    },
    is_rendered=True,
)
