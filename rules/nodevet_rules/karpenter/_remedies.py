"""What several remedies have to say about their cost."""

REPLACES_NODES = "The edit replaces the nodes that use these settings."
REPLACES_EXCLUDED_NODES = "Nodes that fail the new requirements are replaced."
