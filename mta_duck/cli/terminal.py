"""Terminal output: progress, tables and errors."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import box, progress
from rich.console import Console
from rich.table import Table

from mta_duck.domain.progress import ProgressCallback

MAX_ROWS = 20


def replace_control_characters(text: str) -> str:
    """Replace the control characters in `text`, except tab and newline, so that input data cannot send escape codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def print_error(message: str) -> None:
    print(f"mta-duck: {replace_control_characters(message)}", file=sys.stderr)


@contextmanager
def show_progress(show_time_remaining: bool = False) -> Iterator[ProgressCallback]:
    """Yield a callback that updates a progress bar if stderr is a terminal, and otherwise logs each stage."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeRemainingColumn() if show_time_remaining else progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task_id = bar.add_task("Starting")
        logged_steps: set[tuple[str, int]] = set()

        def update_progress(stage: str, completed: int, total: int) -> None:
            if show_time_remaining and total != bar.tasks[0].total:
                bar.reset(task_id, total=total, completed=completed)
            bar.update(task_id, description=stage, completed=completed, total=total)
            decile = 10 * completed // max(total, 1) if show_time_remaining else 0
            if not console.is_terminal and (stage, decile) not in logged_steps:
                logged_steps.add((stage, decile))
                seconds = bar.tasks[0].time_remaining if show_time_remaining else None
                console.print(
                    f"{stage}: {completed} of {total}, about {seconds:.0f} s left" if seconds else f"{stage}..."
                )

        yield update_progress


def create_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 120
    return console


def create_table(headings: Sequence[str], row_count: int) -> Table:
    """Return an empty table whose caption states by how much `row_count` exceeds MAX_ROWS."""
    caption = f"and {row_count - MAX_ROWS:,} more" if row_count > MAX_ROWS else None
    table = Table(box=box.SIMPLE_HEAD, caption=caption, caption_justify="left", collapse_padding=True, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(replace_control_characters(heading), justify="right" if index else "left", overflow="fold")
    return table
