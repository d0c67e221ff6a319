"""The errors that stop a run."""

import re

DISK_FULL_MESSAGE = "The disk is full. Free some space, or choose another --out."


class InputError(ValueError):
    """Invalid input or an invalid setting. The message names the file, column or setting, the value, and the fix."""


class ResourceError(RuntimeError):
    """The machine ran out of disk space or memory. Earlier results are unchanged."""


def parse_resource_error(message: str) -> ResourceError | None:
    """Return the ResourceError that an error `message` of DuckDB or the operating system describes, if any."""
    if re.search(r"No space left|Disk quota|File too large|max_temp_directory_size", message):
        return ResourceError(DISK_FULL_MESSAGE)
    if re.search(r"Out of Memory|\bMemoryError|bad_alloc", message):
        return ResourceError("There is not enough memory. Raise memory_limit, lower threads, or ask for fewer methods.")
    return None
