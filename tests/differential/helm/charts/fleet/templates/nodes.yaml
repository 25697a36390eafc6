{{- define "common.owner" }}fleet{{ end }}
{{- range $name, $own := .Values.pools }}
---
{{ include "common.pool" (dict "root" $ "name" $name "pool" (mergeOverwrite (deepCopy $.Values.base) $own)) }}
{{- end }}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: shared
spec:
  role: {{ .Values.role }}
  {{- if semverCompare ">=1.33-0" .Capabilities.KubeVersion.Version }}
  amiSelectorTerms: [{alias: al2023@v20260714}]
  {{- else }}
  amiSelectorTerms: [{alias: al2@v20251103}]
  {{- end }}
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  tags: {size: {{ .Values.size }}, cpu: {{ .Values.imported.cpu | quote }}}
  userData: |
    {{- tpl .Values.userData . | nindent 4 }}
