"""The error and the notice that lexpect addresses to its users."""

import warnings


class LexpectError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the fix."""


class LexpectNotice(UserWarning):
    """Something worth knowing about a result, such as words that had no value."""


def notice(message: str) -> None:
    warnings.warn(message, LexpectNotice, stacklevel=3)
