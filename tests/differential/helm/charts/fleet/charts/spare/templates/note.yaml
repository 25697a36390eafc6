apiVersion: v1
kind: ConfigMap
metadata:
  name: spare
data:
  template: {{ .Template.Name }}
