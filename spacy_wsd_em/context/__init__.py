"""From `Doc`s to arrays, and from arrays to views. Training and tagging share all of it."""
