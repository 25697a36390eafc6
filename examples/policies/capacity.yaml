# Policies on what a pool launches, and for how long. Copy what you want into .nodevet.yaml.
policies:
  - id: no-small-nodes
    kind: [NodePool, NodeGroup]
    require: node.instances.smallest.memory >= quantity('8Gi')
    at: node.instances.smallest.memory
    message: No node has under 8 GiB.
    help: Require `karpenter.k8s.aws/instance-memory` to be greater than 8191.

  - id: monthly-replacement
    kind: NodePool
    require: node.lifetime <= seconds('720h')
    at: node.lifetime
    message: A node lives for 30 days at most.

  - id: room-for-rollouts
    kind: NodePool
    require: node.disruption.drifted.hours >= 20
    at: node.disruption.drifted.hours
    message: Drifted nodes can be replaced during at least 20 hours a week.
