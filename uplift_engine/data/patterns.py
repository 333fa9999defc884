"""Columns that the user named, singly or by a pattern such as `treat_*`."""

from fnmatch import fnmatchcase

from uplift_engine.data.dataset import Dataset, value_key


def _is_name(data: Dataset, pattern: str) -> bool:
    return pattern in data.names or not set(pattern) & set("*?[")


def named_singly(data: Dataset, patterns: tuple[str, ...]) -> set[str]:
    """The columns that are named outright, in any case. A name that matches nothing is a slip."""
    return {data.find(pattern) for pattern in patterns if _is_name(data, pattern)}


def matching(data: Dataset, patterns: tuple[str, ...]) -> set[str]:
    """The columns with these names or patterns, in any case."""
    wildcards = [pattern.lower() for pattern in patterns if not _is_name(data, pattern)]
    matched = {name for name in data.names if any(fnmatchcase(name.lower(), pattern) for pattern in wildcards)}
    return named_singly(data, patterns) | matched


def present(data: Dataset, patterns: tuple[str, ...]) -> tuple[str, ...]:
    """The patterns, and those of the names that this data has. They were given for another file like it."""
    keys = set(map(value_key, data.names))
    return tuple(pattern for pattern in patterns if not _is_name(data, pattern) or value_key(pattern) in keys)
