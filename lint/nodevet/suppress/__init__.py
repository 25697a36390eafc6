"""What hides a finding: an inline ignore, a baseline, or its presence in an earlier revision."""
