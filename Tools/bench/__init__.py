"""Races nearsend against other tools between two network namespaces. See docs/performance.md."""
