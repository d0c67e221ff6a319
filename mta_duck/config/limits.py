"""Limits well above real use, so that a mistake is refused at once instead of after hours."""

MAX_CHANNELS = 2_000
MAX_PATH_LENGTH = 10_000

# The layout of the stored tables. Increase it with any change that a reader of the old tables would notice.
FORMAT_VERSION = 1


def get_max_markov_states(channel_count: int) -> int:
    """The chain is solved once per channel, so more channels allow fewer states."""
    return min(2_000_000, 400_000_000 // max(channel_count, 1))
