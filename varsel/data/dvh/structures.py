"""Matches the structures that the user asks for with the names that planners gave them."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from varsel.data.table import listed
from varsel.model.errors import InputError, suggest

_MOST_LISTED = 40


class Structures:
    """Each request is a name or a pattern, or several joined by '|'. The first labels the columns."""

    def __init__(self, requests: str | Sequence[str] | None) -> None:
        words = [requests] if isinstance(requests, str) else requests or []
        self._requests = {
            request.split("|")[0].strip(" *?") or "structure": [_key(name) for name in request.split("|")]
            for word in words
            for request in word.split(",")
            if request.strip()
        }
        self._seen: dict[str, str] = {}
        self._found: set[str] = set()

    def labels(self, structure: str) -> list[str]:
        """The requests that this structure answers. With none made, the first structure met is the one."""
        key = _key(structure)
        self._seen.setdefault(key, structure)
        if not self._requests:
            return [self._seen[key]] if len(self._seen) == 1 else []
        if not structure and len(self._requests) == 1:
            labels = list(self._requests)
        else:
            labels = [label for label, names in self._requests.items() if _matches(key, names)]
        self._found.update(labels)
        return labels

    def found(self) -> list[str]:
        """The labels in the order asked for, once every histogram has been seen."""
        seen = [name for name in self._seen.values() if name]
        held = f"The files hold {listed(sorted(seen), _MOST_LISTED)}." if seen else "The files name none."
        if not self._requests and len(self._seen) > 1:
            raise InputError(f"Choose a structure with --structure. {held}")
        for label in self._requests:
            if label not in self._found:
                raise InputError(f"No patient has a structure '{label}'.{suggest(label, seen)} {held}")
        return list(self._requests or self._seen.values())


def _matches(key: str, names: list[str]) -> bool:
    return any(key == name or fnmatchcase(key, name) for name in names)


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).casefold()
