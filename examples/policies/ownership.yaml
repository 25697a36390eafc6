# Policies on objects as they are written. Copy what you want into .nodevet.yaml.
policies:
  - id: team-label
    kind: NodePool
    require: has(object.metadata.labels) && 'team' in object.metadata.labels
    at: metadata.name
    message: Every pool names its team.
    help: Add the label `team` to its metadata.

  - id: cpu-ceiling
    kind: NodePool
    require: quantity(object.spec.?limits.cpu.orValue('1M')) <= 2000
    at: spec.limits.cpu
    message: A pool is limited to 2,000 cores or fewer.

  - id: encrypted-volumes
    kind: EC2NodeClass
    severity: error
    require: >-
      object.spec.?blockDeviceMappings.orValue([]).all(device,
        device.?ebs.encrypted.orValue(false))
    at: spec.blockDeviceMappings
    message: Every volume is encrypted.
    help: "Set `encrypted: true`. This replaces the class's nodes."
