"""Rules about pools, classes and Karpenter's own release."""
