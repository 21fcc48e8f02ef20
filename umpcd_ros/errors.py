"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Bad input. Its message is one line: the input, the cause and the way out."""
