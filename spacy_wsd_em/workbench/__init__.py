"""The workbench: one SQLite file with all that a fit needs, and the log of decisions."""
