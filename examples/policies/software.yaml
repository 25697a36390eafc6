# Policies on what a node runs. Copy what you want into .nodevet.yaml.
policies:
  - id: recent-containerd
    kind: [NodePool, NodeGroup]
    severity: error
    require: node.packages.containerd.atLeast('1.7.27')
    at: node.packages.containerd
    message: containerd is at least 1.7.27.
    help: Move to a newer AMI release. This replaces the nodes.

  - id: pod-pids-capped
    kind: [NodePool, NodeGroup]
    require: node.limits.pods.tasks <= 8192
    at: node.limits.pods.tasks
    message: A pod may have at most 8,192 processes.
    help: Set `podPidsLimit` in the user data. This replaces the nodes.

  - id: no-downloads-at-boot
    kind: [EC2NodeClass, NodeGroup]
    require: "!('wget' in node.user_data.commands)"
    at: node.user_data.commands.wget
    message: Boot code downloads nothing with wget.
    help: Bake the file into the image.
