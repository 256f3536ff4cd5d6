"""Errors whose message is meant for the user. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The table, an option or a combination of options cannot be used."""


class PluginError(InputError):
    """A plugin failed to load or broke its contract."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest of `known`, with a leading space, or nothing if none is near."""
    spellings = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), spellings, n=1)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
