"""Files to `Doc`s: corpora, labels, word lists and dictionaries."""
