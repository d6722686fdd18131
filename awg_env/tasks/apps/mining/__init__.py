"""Deriving task templates from an application's own pages, with no language model."""
