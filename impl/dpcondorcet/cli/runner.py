"""Running a command group: lazy loading, standard streams and exit codes.

Exit code 1 means a broken guarantee, so no failure handled here may produce it.
"""

import gc
import importlib
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import click

from ..support.errors import InputError
from ..support.escaping import escape_text
from .common import print_notice

EXIT_BAD_INPUT = 2
EXIT_INTERNAL_ERROR = 3
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


class CommandGroup(click.Group):
    """Each command is the `command` of its own module, which is imported only when needed."""

    def __init__(self, name: str, help: str, package: str, names: Sequence[str]) -> None:
        super().__init__(name, help=help, context_settings={"help_option_names": ["-h", "--help"]})
        self.package, self.names = package, names
        click.version_option(package_name="dpcondorcet")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.names:
            return None
        module_name = cmd_name.replace("-", "_")
        command: click.Command = importlib.import_module(f"{self.package}.{module_name}").command
        return command

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _map_errors_to_exit_codes():  # --help and --version print here
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with _map_errors_to_exit_codes():
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()


@contextmanager
def _map_errors_to_exit_codes() -> Iterator[None]:
    """Handle each error before click does, which would exit with 1."""
    try:
        yield
    except (click.UsageError, click.exceptions.Exit):
        raise
    except (KeyboardInterrupt, click.Abort):
        raise SystemExit(EXIT_INTERRUPTED) from None
    except BrokenPipeError:
        raise SystemExit(EXIT_CLOSED_PIPE) from None
    except (InputError, click.ClickException) as error:
        print_notice(f"Error: {error}.")
        raise SystemExit(EXIT_BAD_INPUT) from None
    except OSError as error:
        cause = error.strerror or error
        if error.filename:
            print_notice(f"Error: {error.filename}: {cause}; check the path and try again.")
        else:
            print_notice(f"Error: input or output failed: {cause}.")
        raise SystemExit(EXIT_BAD_INPUT) from None
    except Exception:
        import traceback

        click.echo("\n".join(map(escape_text, traceback.format_exc().splitlines())), err=True)
        print_notice("Internal error: there is no result. Please report the traceback above.")
        raise SystemExit(EXIT_INTERNAL_ERROR) from None


class _BestEffortFile(io.FileIO):
    """A failure to write a diagnostic must not change a command's result or exit code."""

    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def run_cli(commands: CommandGroup) -> None:
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="backslashreplace")  # noqa: SIM115
    elif not sys.stderr.isatty():
        file = io.BufferedWriter(_BestEffortFile(sys.stderr.fileno(), "w", closefd=False))
        sys.stderr = io.TextIOWrapper(
            file, sys.stderr.encoding, "backslashreplace", line_buffering=True
        )
    if sys.stdout is None:
        print_notice("Error: standard output is closed, so the result would be lost.")
        raise SystemExit(EXIT_BAD_INPUT)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A drawn winner must be printed even if the terminal's encoding lacks a character of it.
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.freeze()  # the objects imported so far live until exit and need not be scanned again
    try:
        commands(prog_name=commands.name)
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # The failure is already reported. Python would flush again at exit and return 120.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
