"""Bosnian, which spaCy lacks. Its function words and its punctuation are those of Croatian."""

from spacy.lang.hr import Croatian


class Bosnian(Croatian):
    lang = "bs"
