"""Errors that a person can act on. Each message names the thing, the cause and the next step."""


class FoliolineError(Exception):
    """A failure with a known cause. Commands print it without a traceback."""

    reason = "error"  # the label under which metrics count it
    exit_code = 1


class BadSettings(FoliolineError):
    """The settings file or the environment holds something that Folioline cannot use."""

    reason = "bad_settings"
    exit_code = 2


class BadInput(FoliolineError):
    """Something that a person gave is wrong, so trying again unchanged would not help."""

    reason = "bad_input"


class DamagedFile(BadInput):
    """An image or PDF cannot be decoded, or is past a stated limit."""

    reason = "damaged_file"


class NotFound(BadInput):
    """A batch, page or other record that was asked for does not exist."""

    reason = "not_found"


class Undescribed(BadInput):
    """A line's receiver needs a fact that nobody has given."""

    reason = "undescribed"


class Conflict(FoliolineError):
    """Somebody else changed the same thing first."""

    reason = "conflict"


class Unavailable(FoliolineError):
    """Weights, an engine, a folder or a server cannot be had now. A job waits and keeps its attempts."""

    reason = "unavailable"
    exit_code = 3
