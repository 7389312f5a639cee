"""What the planner knows of compiling before anything is compiled."""

from cgt.model.job import Job
from cgt.protocol import P

COMPILE_SECONDS = 0.5  # roughly


def note_fallback(job: Job[P], reason: object) -> None:
    job.note("compiling", f"The rules of {job.rules.name} run in Python, which is slower: {reason}")
