"""Runs a notebook's code in a confined process, and judges what comes back."""
