"""What the API server would say about a Karpenter object. `verdict.violations_of` is the way in."""
