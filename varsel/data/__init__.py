"""From files and frames to a typed cohort."""
