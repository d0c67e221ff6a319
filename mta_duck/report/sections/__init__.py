"""The sections of a run's page. Each `build_blocks` yields its blocks, or none if the run has no data for it."""
