"""Reads a download: whose files they are, which is the work, and what it answers."""
