"""Inline ignore comments."""

from nodevet.core.ignores import UnusedIgnore
