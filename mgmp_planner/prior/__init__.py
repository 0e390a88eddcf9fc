"""The learned prior: its networks, its files and its training. Only training imports torch."""
