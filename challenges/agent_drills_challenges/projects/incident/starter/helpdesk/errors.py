"""The two ways in which a request to the model or the shop can fail."""


class Unavailable(Exception):
    """The service timed out or is overloaded. The same request may work in a moment."""


class Refused(Exception):
    """The request was turned down, and would be again."""
