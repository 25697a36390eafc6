"""Finds the changes in Git that break Karpenter and EKS nodes."""

__version__ = "0.1.0"
