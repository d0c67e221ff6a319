"""Read the raw event exports of analytics tools."""
