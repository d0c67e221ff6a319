"""Typed settings, limits, the method registry and the configuration of a run."""
