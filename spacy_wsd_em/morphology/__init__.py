"""What is known of a language's words before any corpus is read. It needs no spaCy."""
