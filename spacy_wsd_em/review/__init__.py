"""The review page, as one file or on a local server."""
