"""A line on the terminal while work goes on."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from rocsym import numeric


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show what is being done on stderr, if that is a terminal, and clear it afterwards."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_interactive) as bar:
        task = bar.add_task(description)
        with numeric.progress(lambda news: bar.update(task, description=f"{description}: {news}")):
            yield
