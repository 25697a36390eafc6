"""Random expressions of a type. A form is a call in which `<type>` stands for an argument."""

import re
from random import Random

from tools.oracles.helm.values import KEYS, WORDS

_FORMS = {
    "text": """
        upper <text>; lower <text>; title <text>; untitle <text>; trim <text>; nospace <text>
        kebabcase <text>; snakecase <text>; camelcase <text>; swapcase <text>; initials <text>
        trunc <small> <text>; trunc -3 <text>; trimSuffix "b" <text>; trimPrefix "a" <text>
        trimAll "aw " <text>; replace "-" "_" <text>; replace "." "" <text>; repeat 2 <text>
        substr 0 <small> <text>; abbrev 6 <text>; base <text>; dir <text>; ext <text>
        toString <any>; toString <number>; quote <any>; squote <scalar>; cat <scalar> <scalar>
        print <scalar> <scalar>; print <any>; printf "%s-%s" <text> <text>; printf "%v" <any>
        printf "%d" <whole>; printf "%dGi" <number>; printf "%s" <scalar>; printf "%q" <text>
        printf "%.0f" <number>; printf "%.2f" <number>; printf "%03d" <int>; printf "%t" <flag>
        printf "%-6s|%5v" <text> <scalar>; printf "%x" <int>; printf "%s-%s" <text>
        printf "%s" <text> <scalar>; printf "%v%%" <number>; printf "%s" <texts>
        join "," <list>; join "-" <any>; b64enc <text>; b64dec (b64enc <text>); sha1sum <text>
        sha256sum <text>; toJson <any>; toYaml <scalar>; kindOf <any>; typeOf <scalar>
        default <text> <maybe>; default <text> <text>; coalesce <maybe> <maybe> <text>
        ternary <text> <text> <flag>; required "needed" <text>; first <texts>; last <texts>
        index <texts> 0; or <maybe> <text>; and <text> <text>; toString (get <map> "a")
        regexReplaceAll "[^a-z]+" <text> "-"; regexReplaceAll "(.)(.)" <text> "${2}x$1"
        regexFind "[0-9]+" <text>; include "shared.name" $; include "shared.wrap" <scalar>
        tpl <template> $; tpl "{{ .a }}-z" (dict "a" <scalar>); plural "one" "many" <int>
        toString (dig "net" "zone" "none" $.Values.global); (split "." <text>)._0
        $.Files.Get "files/role.txt"; toString (index <map> "tier"); toString <maybe>
    """,
    "int": """
        int <scalar>; int <number>; len <list>; len <map>; len <text>; atoi <text>; int <whole>
        int <maybe>; len ($.Files.Glob "files/**"); len ($.Files.Lines "files/boot.sh")
    """,
    "whole": """
        add <number> <int>; sub <scalar> 1; mul <number> <small>; div <number> <small>; add1 <int>
        mod <number> <small>; max <number> <int>; min <number> 7; int64 <scalar>; int <number>
        (semver <version>).Minor | int
    """,
    "number": """
        float64 <scalar>; addf <number> 0.5; mulf <number> <small>; divf <number> 4; ceil <number>
        floor <number>; round <number> 1; subf <number> <int>; maxf <number> 2; first <numbers>
        default 2.5 <number>
    """,
    "flag": """
        eq <text> <text>; ne <text> <text>; eq <text> "web" "gpu"; eq <whole> <int>; not <any>
        lt <int> <whole>; ge <number> <number>; gt <number> 1.0; le <text> <text>; empty <any>
        eq <flag> <flag>; eq <maybe> "web"; and <flag> <flag>; or <flag> <flag>; empty <maybe>
        contains "a" <text>; hasPrefix "w" <text>; hasSuffix "h" <text>; has <text> <texts>
        has 5 <numbers>; has <number> <numbers>; hasKey <map> "a"; hasKey $.Values "optional"
        kindIs "string" <any>; kindIs "float64" <scalar>; kindIs "invalid" <maybe>
        kindIs "map" <any>; typeIs "int" <whole>; regexMatch "^[a-z]+$" <text>; all <any> <any>
        any <maybe> <flag>; deepEqual <scalar> <scalar>; eq (toString <maybe>) "<nil>"
        semverCompare ">=1.2.0-0" <version>; semverCompare "~1.29 || ^0.37" <version>
    """,
    "texts": """
        list <text> <text>; append <texts> <text>; prepend <texts> <text>; concat <texts> <texts>
        uniq <texts>; sortAlpha <list>; reverse <texts>; splitList "-" <text>; toStrings <list>
        sortAlpha (keys <map>); append (rest <texts>) "z"; append (without <texts> "web") "z"
        regexSplit "[.-]" <text> -1; slice <texts> 0 1; compact (list <maybe> "c")
        default <texts> (list); append (initial <texts>) "z"
    """,
    "numbers": """
        list <number> <number>; uniq <numbers>; append (without <numbers> 5 10.0) 1.5
        concat <numbers> <numbers>; fromYamlArray (toYaml <numbers>)
    """,
    "list": """
        list <scalar> <scalar>; until <small>; untilStep 1 9 <small>; pluck "a" <map> (dict "a" 1)
    """,
    "map": """
        dict "a" <scalar> "k" <any>; merge (dict) <map> <map>; merge (deepCopy <map>) <map>
        mergeOverwrite (deepCopy <map>) <map>; set (omit <map> "a") "q" 1; fromYaml (toYaml <map>)
        set (pick <map> "a" "b") "q" <scalar>; fromJson (toJson <map>); default <map> (dict)
        set (deepCopy <map>) "k" <scalar>; fromYaml (include "shared.labels" $)
        mergeOverwrite (dict "d" (deepCopy $.Values.disk)) (dict "d" (dict "size" <scalar>))
    """,
}
_CALLS = {kind: re.split(r"; |\n +", forms.strip()) for kind, forms in _FORMS.items()}
_CONSTANTS = {
    "text": [
        *(f'"{word}"' for word in WORDS),
        "`raw`",
        "$.Release.Name",
        "$.Release.Namespace",
        "$.Chart.Name",
        "$.Chart.Version",
        "$.Template.Name",
    ],
    "int": ["0", "1", "5", "1000000", "-2", "0x10"],
    "small": ["1", "2", "3", "5"],
    "number": ["1.5", "5.0", "1e6"],
    "flag": ["true", "false"],
    "maybe": [
        "$.Values.optional",
        "$.Values.global.spare",
        "$.Values.disk.iops",
        "($.Values.none).deeper",
        "$.Chart.AppVersion",
    ],
}
_UNIONS = {
    "scalar": ["text", "number", "flag", "int", "whole"],
    "any": ["scalar", "scalar", "list", "map"],
}
_ARGUMENT = re.compile(rf"<({'|'.join({**_FORMS, **_CONSTANTS, **_UNIONS, **KEYS})})>")
_SLIP = 0.003  # the share of arguments whose type is left to chance


class Expressions:
    def __init__(self, random: Random, variables: dict[str, list[str]] | None = None) -> None:
        self.random = random
        self.variables = variables or {}

    def having(self, **variables: str) -> "Expressions":
        more = {kind: [*self.variables.get(kind, []), name] for kind, name in variables.items()}
        return Expressions(self.random, self.variables | more)

    def pipeline(self, kind: str, depth: int = 2) -> str:
        random = self.random
        if random.random() < _SLIP:
            kind = random.choice(["any", "maybe"])
        while kind in _UNIONS:
            kind = random.choice(_UNIONS[kind])
        if kind == "list" and random.random() < 0.7:
            kind = random.choice(["texts", "numbers"])
        leaves = self._leaves(kind)
        if kind not in _CALLS or (leaves and (depth <= 0 or random.random() < 0.3)):
            return random.choice(leaves)
        form = random.choice(_CALLS[kind])
        head, _, last = form.rpartition(" ")
        if (piped := _ARGUMENT.fullmatch(last)) and random.random() < 0.4:
            return f"{self.pipeline(piped[1], depth - 1)} | {self.filled(head, depth - 1)}"
        return self.filled(form, depth - 1)

    def filled(self, form: str, depth: int = 1) -> str:
        def argument(found: re.Match[str]) -> str:
            written = self.pipeline(found[1], depth)
            return f"({written})" if " " in written else written

        return _ARGUMENT.sub(argument, form)

    def _leaves(self, kind: str) -> list[str]:
        values = [f"$.Values.{path}" for path in KEYS.get(kind, [])]
        return [*values * 4, *self.variables.get(kind, []) * 8, *_CONSTANTS.get(kind, [])]
