"""The parts of speech of a word's senses."""

import re

import numpy as np

from ...context.tokens import UPOS
from ...corpus.headwords import read_pos
from ...corpus.reading import Annotator
from ...model.inventory import Word
from ...pipeline.folders import Opened
from ...workbench.schema import TEXT

USUAL_SHARE = 0.9  # of a word's uses that must have a tag, for it to be the word's
NAMES = {
    "ADJ": "adjective",
    "ADP": "adposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "coordinating conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "numeral",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "subordinating conjunction",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "other",
}
_SYNSET = re.compile(r".+-\d{5,}-([nvasr])")


def given_tag(word: Word, id: str) -> str:
    """Return the UPOS that a sense is limited to, or that its synset's id spells; or else ""."""
    columns = [column.pos_bits for column in word.columns if column.sense == id]
    tags = [tag for bit, tag in enumerate(UPOS) if tag and any(x >> bit & 1 for x in columns)]
    if len(tags) > 1 and "PROPN" in tags:  # a word with a capital may also be tagged as a name
        tags.remove("PROPN")
    if len(tags) == 1:
        return tags[0]
    return read_pos(found[1]) if (found := _SYNSET.fullmatch(id)) else ""


def usual_tag(opened: Opened, word: Word) -> str:
    """Return the UPOS that a word has in tagged text, or else its only one in the word lists."""
    if " " in word.lemma:
        return ""
    if opened.bench and len(rows := opened.bench.occurrences(word.lemma)):
        excerpt = opened.bench.sentences.excerpt(rows)
        counts = np.bincount(excerpt.tokens.pos[excerpt.spans.starts][rows["source"] == TEXT])
        if (counts := counts[1:]).any():
            return UPOS[counts.argmax() + 1] if counts.max() >= USUAL_SHARE * counts.sum() else ""
    light = Annotator.before(opened.nlp, opened.tagger).light
    tags = light.readings.parts_of_speech(word.lemma) if light else set()
    return tags.pop() if len(tags) == 1 and tags <= NAMES.keys() else ""
