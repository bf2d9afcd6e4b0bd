"""Accuracy, time and memory beside the nearest-name peer. See docs/figures.md."""
