"""Keeps the marks folder, and turns its records and the marks by hand into grades."""
