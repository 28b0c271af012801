"""What must stay the same in a definition while a run is under way."""

from hashlib import sha256

from easytask_tui.definitions.catalogue import Job, Task


def kind_of(task: Task) -> str:
    """A step cannot change its kind half-way: its items would each run the plain command, for one."""
    parts = {"wait": task.wait_for, "items": task.for_each, "call": task.call}
    return " ".join(name for name, given in parts.items() if given is not None) or "command"


def approval_digest(task: Task) -> str:
    """Of the question and who answers it, and of all that decides what would run."""
    command = task.cmd, sorted(task.env.items()), task.cwd, task.run_on_host, task.run_as_user, task.for_each
    # These count only where they are set, so that the stored digests of other tasks stay right.
    optional = task.approver, task.profile and ("profile", task.profile), sorted(task.secrets.items())
    return _digest((task.question, command, *filter(None, optional)))


def wait_digest(task: Task) -> str:
    return _digest(task.wait_for)


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]


def has_another_shape(then: Job, now: Job) -> bool:
    """Whether a run that opened with one would differ from a run of the other, beyond its commands."""
    return then.version != now.version and _shape(then) != _shape(now)


def _shape(job: Job) -> object:
    members = {name: (task.condition, task.teardown_of, kind_of(task)) for name, task in job.tasks.items()}
    return job.dependency, job.success_when, members
