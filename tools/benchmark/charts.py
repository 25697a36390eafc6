"""Writes Helm charts, with subcharts and Argo CD applications, of which few bear on nodes."""

from tools.benchmark.repository import (
    HARMLESS_COMMAND,
    PINNED_IMAGE,
    ROLES,
    STAGES,
    TEAMS,
    Form,
    Repository,
)

CHARTS_PER_PLATFORM = 15  # one chart in so many is a large one that mentions Karpenter
PLATFORM_SERVICES = 6

CHART = "apiVersion: v2\nname: @@name\nversion: 1.0.0\n"
DEPENDENCY = """\
dependencies:
  - name: store
    version: 1.0.0
    repository: https://charts.example.com
"""
HELPERS = """\
{{- define "@@name.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- with .Values.global.labels }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "@@name.env" -}}
{{- range $key, $value := .env }}
- name: {{ $key }}
  value: {{ tpl $value $.root | quote }}
{{- end }}
{{- end }}
"""
GLOBAL_VALUES = """\
global:
  labels:
    team: @@team
  nodeSelector:
    kubernetes.io/os: linux
extraObjects: []
"""
SERVICE_VALUES = """\
@@service:
  replicas: @@replicas
  image: example.com/@@service:1.@@minor.0
  nodeSelector: {}
  podAnnotations:
    @@annotation
  resources:
    requests:
      cpu: 250m
      memory: 256Mi
  env:
@@env
"""
# `merge` changes its first argument, so every template that Helm renders later sees the result.
# `lookup` and `.Capabilities` cannot be decided from the files.
WORKLOAD = """\
{{- $secret := lookup "v1" "Secret" .Release.Namespace "@@service" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: @@service
  labels:
    {{- include "@@name.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.@@service.replicas }}
  selector:
    matchLabels:
      app: @@service
  template:
    metadata:
      labels:
        app: @@service
      annotations:
        {{- toYaml .Values.@@service.podAnnotations | nindent 8 }}
        {{- if .Capabilities.APIVersions.Has "metrics.example.com/v1" }}
        example.com/scrape: "true"
        {{- end }}
    spec:
      nodeSelector:
        {{- merge .Values.@@service.nodeSelector .Values.global.nodeSelector | toYaml | nindent 8 }}
      containers:
        - name: main
          image: {{ .Values.@@service.image }}
          resources:
            {{- toYaml .Values.@@service.resources | nindent 12 }}
          env:
            {{- include "@@name.env" (dict "env" .Values.@@service.env "root" $) | nindent 12 }}
          {{- if $secret }}
          envFrom:
            - secretRef:
                name: @@service
          {{- end }}
"""
SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: @@service
  labels:
    {{- include "@@name.labels" . | nindent 4 }}
spec:
  selector:
    app: @@service
  ports:
    - port: 80
"""
CONFIG_MAP = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: @@service
data:
  {{- toYaml .Values.@@service.env | nindent 2 }}
"""
POD_BUDGET = """\
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: @@service
spec:
  maxUnavailable: @@unavailable
  selector:
    matchLabels:
      app: @@service
"""
EXTRA_OBJECTS = "{{- range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{- end }}\n"
APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: @@name-@@stage
spec:
  project: default
  source:
    repoURL: https://git.example.com/infrastructure.git
    path: charts/@@name
    helm:
      valueFiles:
        - values-@@stage.yaml
  destination:
    name: @@stage
    namespace: @@name
"""
NODE_VALUES = """\
cluster: @@cluster
alias: @@alias
expireAfter: 720h
script: |
  #!/bin/bash
  @@command
"""
NODE_TEMPLATE = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: general
spec:
  role: nodes-{{ .Values.cluster }}
  amiSelectorTerms:
    - alias: {{ .Values.alias }}
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: {{ .Values.cluster }}
  securityGroupSelectorTerms:
    - tags:
        karpenter.sh/discovery: {{ .Values.cluster }}
  userData: |
    {{- .Values.script | nindent 4 }}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: general
      expireAfter: {{ .Values.expireAfter }}
      requirements:
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values: [c, m, r]
  limits:
    cpu: "1000"
"""


def write_chart(repo: Repository, folder: str, services: tuple[str, ...], protected: str) -> None:
    """`protected` is the service whose values mention Karpenter, if any."""
    name, rng = folder.rpartition("/")[2], repo.rng
    values = Form(GLOBAL_VALUES).substitute(team=rng.choice(TEAMS))
    for service in services:
        key = "karpenter.sh/do-not-disrupt" if service == protected else "example.com/audited"
        values += Form(SERVICE_VALUES).substitute(
            service=service,
            replicas=rng.randint(2, 6),
            minor=rng.randint(0, 99),
            annotation=f'{key}: "true"',
            env=repo.settings(rng.randint(4, 8), "    @@key: @@value"),
        )
        forms = {"deployment": WORKLOAD, "service": SERVICE, "settings": CONFIG_MAP}
        for stem, form in forms.items():
            repo.write(
                f"{folder}/templates/{service}/{stem}.yaml", form, name=name, service=service
            )
        budget = f"{folder}/templates/{service}/budget.yaml"
        repo.write(budget, POD_BUDGET, service=service, unavailable=1)
    repo.write(f"{folder}/Chart.yaml", CHART + DEPENDENCY * (name != "store"), name=name)
    repo.write(f"{folder}/values.yaml", values)
    repo.write(f"{folder}/templates/_helpers.tpl", HELPERS, name=name)
    repo.write(f"{folder}/templates/extra.yaml", EXTRA_OBJECTS)


def write_applications(repo: Repository, name: str, values: dict[str, str]) -> None:
    for stage, text in values.items():
        repo.write(f"charts/{name}/values-{stage}.yaml", text)
        repo.write(f"argocd/{stage}/{name}.yaml", APPLICATION, name=name, stage=stage)


def write_node_chart(repo: Repository) -> None:
    def values(cluster: str, alias: str = PINNED_IMAGE, command: str = HARMLESS_COMMAND) -> str:
        return Form(NODE_VALUES).substitute(cluster=cluster, alias=alias, command=command)

    repo.write("charts/nodes/Chart.yaml", CHART, name="nodes")
    repo.write("charts/nodes/values.yaml", values("local"))
    repo.write("charts/nodes/templates/nodes.yaml", NODE_TEMPLATE)
    stages = {
        "dev": values("dev", alias="al2023@latest"),
        "staging": values("staging"),
        "prod": values("prod", command="yum update -y"),
    }
    write_applications(repo, "nodes", stages)
    repo.plant("charts/nodes/values-dev.yaml", "floating-ami")
    repo.plant("charts/nodes/values-prod.yaml", "unpinned-package-upgrade")


def write_charts(repo: Repository, count: int) -> None:
    write_node_chart(repo)
    for index in range(count):
        name = f"{TEAMS[index % len(TEAMS)]}-{index:03}"
        is_platform = index % CHARTS_PER_PLATFORM == 0
        services = tuple(repo.rng.sample(ROLES, PLATFORM_SERVICES if is_platform else 4))
        write_chart(repo, f"charts/{name}", services, services[0] if is_platform else "")
        write_chart(repo, f"charts/{name}/charts/store", ("primary", "replica"), "")
        values = {stage: f"global:\n  labels:\n    stage: {stage}\n" for stage in STAGES}
        if index == 0:
            # These two are missed by a scan that skips too much of a chart without nodes.
            budget = f"charts/{name}/templates/{services[1]}/budget.yaml"
            repo.write(budget, POD_BUDGET, service=services[1], unavailable=0)
            repo.plant(budget, "pdb-blocks-drain")
            values["prod"] += f"{services[2]}:\n  podAnnotations:\n"
            values["prod"] += '    karpenter.sh/do-not-evict: "true"\n'
            repo.plant(f"charts/{name}/values-prod.yaml", "ineffective-do-not-disrupt")
        write_applications(repo, name, values)
