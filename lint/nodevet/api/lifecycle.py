"""How a pool's nodes end, and the workloads that have a say in it."""

from nodevet.resolve.workloads import Workload, workloads_in

__all__ = ["Workload", "workloads_in"]
