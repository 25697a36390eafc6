{{- $_ := set .Values "role" (printf "%s-node" .Release.Name) }}
