"""What is installed on a node, and what is known to be wrong with it."""

from nodevet.resolve.inventory.lifecycle import data_date

__all__ = ["data_date"]
