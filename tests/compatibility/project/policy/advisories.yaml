- id: our-image-pull-stall
  kind: regression
  symptom: Image pulls from our mirror stall.
  trigger: images over 2 GB
  conditions: {containerd: [">=2.1.0,<2.2"], family: [al2023]}
  unless:
    - {containerd_rpm: [">=2.1.9-2"]}
  also:
    - {release: ["==v20240807"], kubernetes: [">=1.30"], strict: true}
  workloads: [pod-churn]
  narrow: false
  fixed_in: containerd 2.2.0
  aliases: [incident-42]
  note: Seen only with our mirror.
  sources: [https://example.com/incidents/42]
