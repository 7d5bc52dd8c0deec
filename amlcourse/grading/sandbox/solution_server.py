"""Answer calls to the solutions of earlier tasks, for a child whose own versions are wrong.

The arguments come from a student, so this is a process of its own, with the same limits.
"""

import json
import sys

from amlcourse.grading.sandbox.job import send, take_standard_streams
from amlcourse.grading.sandbox.limits import Limits
from amlcourse.tasks.catalogue import course_tasks, tasks_in_file
from amlcourse.tasks.plain import decode, encode


def main(settings: str, *files: str) -> None:
    reader, writer = take_standard_streams()
    tasks = course_tasks() | {task.name: task for file in files for task in tasks_in_file(file)}
    limits = Limits(**json.loads(settings))
    limits.apply()
    limits.restart_timer()
    for line in reader:
        request = json.loads(line)
        send(writer, encode(tasks[request["call"]](*decode(request["arguments"]))))


if __name__ == "__main__":
    main(*sys.argv[1:])
