"""Lessons as data: TOML files of short text, experiments and claims."""
