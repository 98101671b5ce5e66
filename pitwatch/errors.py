"""The one error that the command line turns into a message."""


class InputError(Exception):
    """Something that the user gave is missing or broken. The message names it and the cause."""
