{{- define "common.owner" }}library{{ end }}

{{- define "common.pool" -}}
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ .name }}
  labels:
    owner: {{ include "common.owner" . }}
    chart: {{ .root.Chart.Name }}
    {{- toYaml .root.Values.global.labels | nindent 4 }}
spec:
  {{- with .pool.limits }}
  limits: {{- toYaml . | nindent 4 }}
  {{- end }}
  template:
    spec:
      expireAfter: {{ .pool.ttl | default "720h" | quote }}
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shared}
      requirements:
        {{- range $key, $values := .pool.requirements }}
        - {key: {{ $key }}, operator: In, values: {{ toJson $values }}}
        {{- end }}
{{- end }}
