"""The one exception for faults that the user can mend."""

import textwrap


class WsdError(ValueError):
    """Bad input or settings. The message is one line, and names the cause and the cure."""


def cause_of(error: BaseException) -> str:
    """Return the start of another library's error, to quote on one line."""
    return textwrap.shorten(str(error), 200, placeholder="…") or type(error).__name__


def missing_extra(feature: str, extra: str, error: ImportError) -> WsdError:
    return WsdError(
        f"{feature} needs the [{extra}] extra ({cause_of(error)}). "
        f'Run this in a copy of the spacy-wsd-em source: pip install ".[{extra}]"'
    )
