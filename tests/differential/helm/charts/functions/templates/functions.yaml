{{- /* Each line is one entry of a ConfigMap, which is compared character by character. */ -}}

{{- define "syntax-1" }}a {{- " b " -}} c {{/* gone */}} d {{- /* gone */ -}} e{{ end }}
{{- define "syntax-2" }}{{ "a\tb\u00e9\x41\101\"" }}{{ `raw\n}}` }}{{ 'a' }} {{ 0x1F }} {{ 017 }} {{ 1_000 }} {{ -3 }} {{ 1.5e3 }} {{ true }}{{ end }}
{{- define "syntax-3" }}{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ $x := 3 }}{{ $x }}{{ end }}{{ $x }}{{ end }}
{{- define "syntax-4" }}{{ if .Values.off }}a{{ else if .Values.zero }}b{{ else }}c{{ end }}{{ end }}
{{- define "syntax-5" }}{{ with .Values.off }}a{{ else with .Values.nested }}{{ .a.c }}{{ $.Values.count }}{{ end }}{{ end }}
{{- define "syntax-6" }}{{ with $n := .Values.nested.a }}{{ $n.b }}{{ .c }}{{ end }}{{ (.Values.nested).a.c }}{{ (dict "k" "v").k }}{{ end }}
{{- define "syntax-7" }}{{ range $i, $l := .Values.letters }}{{ if eq $i 1 }}{{ continue }}{{ end }}{{ if eq $l "a" }}{{ break }}{{ end }}{{ $i }}{{ $l }}{{ end }}{{ end }}
{{- define "syntax-8" }}{{ range $k, $v := .Values.other }}{{ $k }}={{ $v }};{{ end }}{{ range list }}x{{ else }}none{{ end }}{{ end }}
{{- define "syntax-9" }}{{ range $v := .Values.nested.a }}{{ $v }}{{ end }}{{ range until 3 }}{{ . }}{{ end }}{{ end }}
{{- define "syntax-10" }}{{ template "greet" "t" }} {{ include "count" 4 }} {{ tpl .Values.templated . }}{{ end }}
{{- define "syntax-11" }}{{ and 1 0 2 }} {{ or 0 "" "x" }} {{ and .Values.off (fail "no") }} {{ not .Values.zero }} {{ "x" | and 1 }}{{ end }}

{{- define "printing-1" }}{{ .Values.count }} {{ .Values.big }} {{ .Values.ratio }} {{ .Values.big | int64 }} {{ 1000000.0 }} {{ 0.00001 }} {{ 999999.0 }}{{ end }}
{{- define "printing-2" }}{{ .Values.letters }} {{ .Values.nested }} {{ print 1 2 "a" 3 "b" "c" }} {{ println 1 "a" }}{{ end }}
{{- define "printing-3" }}{{ printf "%s|%5s|%-5s|%.2s|%q|%v|%d|%03d|%x|%.2f|%t|%%|%T" "a" "b" "c" "defg" "h" 1.5 7 7 255 2.345 true 1 }}{{ end }}
{{- define "printing-4" }}{{ printf "%[2]s %[1]s" "a" "b" }} {{ .Values.count | quote }} {{ quote "a" 1 }} {{ squote "a" }} {{ .Values.script | quote }}{{ end }}

{{- define "strings-1" }}{{ upper "aB" }} {{ lower "aB" }} {{ title "ab cd-ef" }} {{ untitle "Ab Cd" }} {{ swapcase "aB" }} {{ initials "ab cd" }}{{ end }}
{{- define "strings-2" }}{{ snakecase "fooBar HTTPServer" }} {{ kebabcase "FooBar_baz" }} {{ camelcase "foo_bar-baz" }}{{ end }}
{{- define "strings-3" }}[{{ trim "  a " }}] {{ trimAll "$-" "$-a-$" }} {{ trimPrefix "a" "aab" }} {{ trimSuffix "-" "a--" }} {{ nospace "a b c" }}{{ end }}
{{- define "strings-4" }}{{ trunc 3 "abcdef" }} {{ trunc -2 "abcdef" }} {{ trunc 9 "ab" }} {{ substr 1 3 "abcdef" }} {{ substr 2 -1 "abcdef" }} {{ abbrev 5 "abcdefgh" }}{{ end }}
{{- define "strings-5" }}{{ replace "." "-" "a.b.c" }} {{ repeat 3 "ab" }} {{ cat "a" 1 "b" }} {{ plural "one" "many" 2 }}{{ end }}
{{- define "strings-6" }}{{ contains "lo W" .Values.word }} {{ hasPrefix "He" .Values.word }} {{ hasSuffix "x" .Values.word }}{{ end }}
{{- define "strings-7" }}{{ .Values.script | indent 2 }}|{{ "a" | nindent 3 }}{{ end }}
{{- define "strings-8" }}{{ splitList "," "a,,b" }} {{ (split "@" "a@b")._1 }} {{ (splitn "." 2 "a.b.c")._1 }} {{ join "-" .Values.nested.d }} {{ join "-" "solo" }}{{ end }}
{{- define "strings-9" }}{{ base "a/b.c" }} {{ dir "a/b/c" }} {{ ext "a/b.tar.gz" }} {{ clean "a/../b//c" }} {{ isAbs "/a" }} {{ toString 5 | len }}{{ end }}

{{- define "lists-1" }}{{ first .Values.letters }} {{ last .Values.letters }} {{ rest .Values.letters }} {{ initial .Values.letters }} {{ reverse .Values.letters }}{{ end }}
{{- define "lists-2" }}{{ append .Values.letters 1 }} {{ prepend .Values.letters 1 }} {{ concat .Values.letters (list 1) }} {{ mustUniq .Values.letters }}{{ end }}
{{- define "lists-3" }}{{ without .Values.letters "a" }} {{ has "c" .Values.letters }} {{ compact (list 1 "" 0 "a") }} {{ sortAlpha .Values.letters }}{{ end }}
{{- define "lists-4" }}{{ slice .Values.letters 1 3 }} {{ slice .Values.letters 2 }} {{ chunk 3 .Values.letters }} {{ index .Values.nested "d" 1 }} {{ len .Values.nested }}{{ end }}
{{- define "lists-5" }}{{ untilStep 1 8 3 }} {{ seq 3 }} {{ seq 5 2 }} {{ seq 0 2 6 }} {{ toStrings (list 1 true) }} {{ (index .Values.people 1).name }}{{ end }}

{{- define "dicts-1" }}{{ $d := dict "a" 1 }}{{ $e := dict "in" $d }}{{ $_ := set $d "b" 2 }}{{ $_ := unset $d "a" }}{{ $e }}{{ end }}
{{- define "dicts-2" }}{{ get .Values.nested "e" }} {{ hasKey .Values.nested "x" }} {{ keys .Values.other | sortAlpha }} {{ values (dict "a" 1) }}{{ end }}
{{- define "dicts-3" }}{{ pick .Values.other "e" "q" }} {{ omit .Values.other "a" "d" }} {{ pluck "e" .Values.nested .Values.other }}{{ end }}
{{- define "dicts-4" }}{{ dig "a" "c" "no" .Values.nested }} {{ dig "a" "q" "no" .Values.nested }}{{ end }}
{{- define "dicts-5" }}{{ merge (deepCopy .Values.nested) .Values.other }} {{ merge (deepCopy .Values.other) .Values.nested }}{{ end }}
{{- define "dicts-6" }}{{ mergeOverwrite (deepCopy .Values.nested) .Values.other }} {{ mustMergeOverwrite (dict "a" 1 "b" 2) (dict "a" 0 "b" "") | len }} {{ .Values.nested.a.b }}{{ end }}

{{- define "logic-1" }}{{ default "d" .Values.zero }} {{ default "d" .Values.none }} {{ .Values.word | default "d" }} {{ coalesce 0 "" "x" }} {{ ternary 1 2 .Values.off }}{{ end }}
{{- define "logic-2" }}{{ empty .Values.none }} {{ empty list }} {{ all 1 0 }} {{ any 1 0 }} {{ required "m" .Values.count }}{{ end }}
{{- define "logic-3" }}{{ eq "a" "b" "a" }} {{ ne .Values.none false }} {{ lt 1 2 }} {{ ge 2.0 2.0 }} {{ gt "b" "a" }} {{ le (int .Values.count) 2 }} {{ deepEqual (list 1) (list 1) }}{{ end }}
{{- define "logic-4" }}{{ kindOf .Values.count }} {{ kindOf 1 }} {{ kindOf .Values.none }} {{ kindIs "map" .Values.nested }} {{ kindIs "slice" .Values.letters }}{{ end }}
{{- define "logic-5" }}{{ typeOf .Values.nested }} {{ typeOf .Values.letters }} {{ typeIs "string" .Values.word }} {{ typeIs "bool" .Values.off }}{{ end }}

{{- define "numbers-1" }}{{ add 1 "2" .Values.count }} {{ add1 1 }} {{ sub 1 3 }} {{ mul 2 3 4 }} {{ div -7 2 }} {{ mod -7 2 }} {{ max 1 5 2 }} {{ min 4 2 }}{{ end }}
{{- define "numbers-2" }}{{ addf 0.1 0.2 }} {{ subf 1 0.25 }} {{ mulf 1.1 3 }} {{ divf 1 3 }} {{ add1f 0.5 }} {{ maxf 1 2.5 }} {{ minf 1 2.5 }}{{ end }}
{{- define "numbers-3" }}{{ floor 1.7 }} {{ ceil 1.2 }} {{ round 1.256 2 }} {{ int "12" }} {{ int "x" }} {{ int 2.9 }} {{ int true }} {{ atoi "08" }} {{ float64 "1.5" }} {{ toDecimal "0755" }}{{ end }}

{{- define "patterns-1" }}{{ regexMatch "^[[:alpha:]]+\\d$" "ab1" }} {{ regexFind "[0-9]+" "ab12c3" }} {{ regexFindAll "[0-9]" "a1b2c3" 2 }} {{ regexQuoteMeta "a.b-c" }}{{ end }}
{{- define "patterns-2" }}{{ regexReplaceAll "(a)(x*)b" "-ab-axxb-" "${2}W$1" }} {{ regexReplaceAllLiteral "a+" "baab" "<>" }} {{ regexReplaceAll "x*" "axb" "-" }}{{ end }}
{{- define "patterns-3" }}{{ regexSplit "z+" "pizzaza" -1 }} {{ regexSplit "," "a,b,c" 2 }} {{ regexSplit "," ",a," -1 | len }} {{ regexReplaceAll "(?P<n>b)" "abc" "[${n}]" }}{{ end }}

{{- define "versions-1" }}{{ range $c := list ">=1.2" ">1.2" "<=1.2" "<1.2.3" "~1.2.0" "~1" "^1.1" "^0.2.1" "1.2.x" "*" "!=1.2.3" "=1.2" ">=1.0.0-0" "1.0 - 1.2" ">1, <3 || 0.2.x" ">= 1.2.3 < 2" }}{{ range $v := list "0.2.5" "0.3.0" "1.2.0" "v1.2.3" "1.3" "2.0.0" "1.2.3-eks-1" }}{{ semverCompare $c $v | ternary 1 0 }}{{ end }} {{ end }}{{ end }}
{{- define "versions-2" }}{{ (semver "v1.2.3-a+b").Minor }} {{ (semver "1.2.3-a+b").Prerelease }} {{ (semver "1.2.3").Compare (semver "1.10.0") }}{{ end }}

{{- define "encoding-1" }}{{ toYaml .Values.nested }}|{{ toYaml .Values.people }}|{{ toYaml .Values.big }}|{{ toYaml .Values.script }}|{{ toYaml "true" }}{{ end }}
{{- define "encoding-2" }}{{ toJson .Values.nested }} {{ toRawJson .Values.script }} {{ toPrettyJson .Values.nested }}{{ end }}
{{- define "encoding-3" }}{{ (fromYaml "a: {b: [1, x]}").a.b }} {{ fromJson "{\"a\": 1}" }} {{ fromYamlArray "- a" }} {{ fromJsonArray "[2]" }} {{ (fromToml "a = 'b'").a }}{{ end }}
{{- define "encoding-4" }}{{ toToml (dict "k" 1 "settings" .Values.nested "people" .Values.people "a.b" .Values.word) }}{{ end }}
{{- define "encoding-5" }}{{ b64enc "hi" }} {{ b64dec "aGk=" }} {{ b32enc "hi" }} {{ b32dec "NBUQ====" }} {{ urlquery "a b&" }} {{ adler32sum "a" }} {{ sha1sum "a" }} {{ sha256sum "a" }}{{ end }}

{{- define "objects-1" }}{{ .Chart.Name }} {{ .Chart.Version }} {{ .Chart.AppVersion }} {{ .Chart.Annotations.owner }} {{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.Service }}{{ end }}
{{- define "objects-2" }}{{ .Template.Name }} {{ .Template.BasePath }} {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.KubeVersion.Minor }}{{ end }}
{{- define "objects-3" }}{{ .Files.Get "files/units/a.conf" }}{{ tpl (.Files.Get "files/units/b.conf") . }}{{ .Files.Lines "files/units/a.conf" }}{{ end }}
{{- define "objects-4" }}{{ range $path, $_ := .Files.Glob "files/**" }}{{ $path }} {{ end }}{{ (.Files.Glob "files/*/{a,z}.conf").AsConfig }} {{ (.Files.Glob "**/a.*").AsSecrets }}{{ end }}

apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ block "inline" "functions" }}{{ . }}{{ end }}
data:
{{- range $group, $count := dict "syntax" 11 "printing" 4 "strings" 9 "lists" 5 "dicts" 6 "logic" 5 "numbers" 3 "patterns" 3 "versions" 2 "encoding" 5 "objects" 4 }}
{{- range until $count }}
  {{- $name := printf "%s-%d" $group (add1 .) }}
  {{ $name }}: {{ include $name $ | quote }}
{{- end }}
{{- end }}
