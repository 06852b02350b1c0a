"""Training is two steps: `collect` fills a workbench, and `fit` turns its words into weights."""
