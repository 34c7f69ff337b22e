"""The click helpers that the harness may import. They are not public API."""

from .cli.common import (
    OUTPUT_PATH,
    check_output_path,
    json_option,
    print_json,
    print_notice,
    print_table,
)
from .cli.draw import print_draw
from .cli.parameters import add_parameter_options, pop_parameter_flags, seed_option
from .cli.reading import add_reading_options
from .cli.runner import CommandGroup, run_cli

__all__ = [
    "OUTPUT_PATH",
    "CommandGroup",
    "add_parameter_options",
    "add_reading_options",
    "check_output_path",
    "json_option",
    "pop_parameter_flags",
    "print_draw",
    "print_json",
    "print_notice",
    "print_table",
    "run_cli",
    "seed_option",
]
