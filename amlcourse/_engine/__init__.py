"""Speed, input checks, numerical care and search heuristics. Students need not read it.

It takes arrays and callables, and imports nothing else of the course. Each subpackage serves the
library's package of the same name, and a task that forbids one forbids the other.
"""
