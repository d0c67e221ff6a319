"""The progress callback."""

from collections.abc import Callable

# Called with the current task, its completed step count and its total step count.
type ProgressCallback = Callable[[str, int, int], None]


def ignore_progress(task: str, completed: int, total: int) -> None:
    """The default callback."""
