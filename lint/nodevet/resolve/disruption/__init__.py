"""When Karpenter ends a pool's nodes, and when its budgets let it."""
