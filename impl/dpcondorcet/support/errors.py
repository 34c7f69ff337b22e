"""The exception for invalid input."""


class InputError(ValueError):
    """Invalid input. The message is one sentence that gives the location, the cause and the fix."""
