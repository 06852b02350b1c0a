"""What the tests of wordnets share. Their small pretrained encoder is downloaded once."""

import pytest

from spacy_wsd_em import explain

pytest.importorskip("transformers")
pytest.importorskip("wn")
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GERM, MALWARE = "Virus gripe širi se kašljem.", "Virus je zarazio računalo i izbrisao datoteke."
CRAB, TUMOUR = "Rak je morska životinja koja živi u vodi.", "Liječnik mu je otkrio rak pluća."
BAKED, FIXED = "Pekla je predmet sa šećerom u kuhinji.", "Popravio je predmet na motoru kamiona."


def at(nlp, text, word):
    return next(token for token in nlp(text) if token.lower_ == word)


def odds(nlp, text, id):
    """The probability of a sense, in a text that has one target."""
    [token] = (token for token in nlp(text) if token._.sense)
    return next(x.probability for x in explain(nlp, token).senses if x.id == id)
