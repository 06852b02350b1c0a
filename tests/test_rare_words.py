"""A model does not reveal a word that occurs only in near-duplicates of one sentence."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from helpers import DICTIONARY, RECORDS, TEXTS, labelled, model_of, write_jsonl
from spacy_wsd_em import train
from spacy_wsd_em.context.batch import make_batch
from spacy_wsd_em.context.grammar import clue_keys
from spacy_wsd_em.context.tokens import word_keys
from spacy_wsd_em.model.format_1 import without_rare_words
from spacy_wsd_em.model.inventory import SenseLine, Word
from spacy_wsd_em.model.near_duplicates import DistinctSentenceCounter

SURNAME = "Brljevac"
SENTENCE = "Bolesnik Brljevac rak pluća već godinama skriva od obitelji"
PREFIXES = [
    "Kako jutros neslužbeno doznaje naš dopisnik iz pouzdanih izvora,",
    "Prema zapisniku sa sinoćnje sjednice upravnog vijeća klinike,",
    "Premda susjedi tvrde posve suprotno već mjesecima,",
]
COPIES = {
    "punctuation": [f"{SENTENCE}{mark}" for mark in (".", "!", "?")],
    "numbers": [f"{SENTENCE} {year}" for year in (2019, 2020, 2021)],
    "names": [f"{SENTENCE} {name}." for name in ("Ane Anić", "Ive Perića", "Mare Kos")],
    "two words": [
        f"{SENTENCE}.",
        SENTENCE.replace("već godinama", "još uvijek"),
        SENTENCE.replace("od obitelji", "pred kolegama"),
    ],
    "prefix": [f"{prefix} {SENTENCE}." for prefix in PREFIXES],
}
DISTINCT_SENTENCES = [
    f"{SENTENCE}.",
    "Nakon operacije je Brljevac rak pobijedio zračenjem.",
    "Onkolog kaže da Brljevac rak mora liječiti kemoterapijom.",
]


def write_labels(directory, texts, records=RECORDS):
    added = [labelled(text, "rak", "bolest", "rak") for text in texts]
    return write_jsonl(directory / "labels.jsonl", [*records, *added])


def get_lemma_key(nlp, word):
    return word_keys([nlp(word)[0].lemma_.lower()])[0]


def get_descriptions(nlp):
    senses = model_of(nlp).word("rak").senses
    return " | ".join(text for sense in senses for text in sense.telling_words + sense.collocations)


def assert_surname_is_absent(nlp):
    assert b"brljev" not in nlp.to_bytes().lower()
    assert get_lemma_key(nlp, SURNAME) not in model_of(nlp).lexicon.vectors.keys


@pytest.mark.parametrize("kind", COPIES)
def test_near_duplicate_labels_count_once(tmp_path, kind):
    nlp = train(labels=write_labels(tmp_path, COPIES[kind]))
    assert_surname_is_absent(nlp)
    assert get_descriptions(nlp)


def test_distinct_sentences_are_described(tmp_path):
    other_words = [record for record in RECORDS if record["spans"][0]["lemma"] != "rak"]
    nlp = train(labels=write_labels(tmp_path, DISTINCT_SENTENCES, other_words))
    senses = model_of(nlp).word("rak").senses
    assert any(SURNAME.lower() in sense.telling_words for sense in senses)
    assert any(f"{SURNAME} rak" in sense.collocations for sense in senses)
    assert get_lemma_key(nlp, SURNAME) in model_of(nlp).lexicon.vectors.keys


def test_a_sense_needs_two_distinct_sentences(tmp_path):
    others = [labelled(text, "rak", "drugo", "rak") for text in DISTINCT_SENTENCES[1:]]
    nlp = train(labels=write_labels(tmp_path, COPIES["prefix"], [*RECORDS, *others]))
    sense = model_of(nlp).word("rak").sense("bolest")
    assert "brljev" not in " ".join(sense.telling_words + sense.collocations).lower()


def test_near_duplicates_in_a_corpus_count_once():
    copies = [text for texts in COPIES.values() for text in texts]
    assert_surname_is_absent(train([*TEXTS, *copies], words="rak:2"))


def test_near_duplicates_added_by_retraining_count_once(tmp_path):
    copies = COPIES["two words"]
    nlp = train(labels=write_labels(tmp_path, copies[:1]))
    nlp = train(labels=write_labels(tmp_path, copies[1:], []), nlp=nlp, retrain=True)
    assert_surname_is_absent(nlp)


def test_a_rare_word_of_the_dictionary_has_a_vector_and_is_not_spelled_out(tmp_path):
    row = f'rak,tajna,"prešućena dijagnoza","{" | ".join(COPIES["two words"])}"\n'
    path = tmp_path / "dictionary.csv"
    path.write_text(DICTIONARY.read_text("utf-8") + row, "utf-8")
    nlp = train(TEXTS, dictionary=path)
    assert SURNAME.lower()[:-2].encode() not in nlp.to_bytes().lower()
    for word in ("prešućena", SURNAME):
        assert get_lemma_key(nlp, word) in model_of(nlp).lexicon.vectors.keys


@pytest.mark.parametrize("source", ["learned", "named", "pipeline"])
def test_vectors_do_not_identify_the_word_of_a_repeated_sentence(tmp_path, source):
    """The public frequency list has "avion" and "brod", but not `SURNAME`."""
    words = ["oluja", "muzej", "vinograd", "avion", "brod", SURNAME.lower()]
    table = np.random.default_rng(0).normal(size=(len(words), 8)).astype("f")

    def train_vectors(word):
        nlp = spacy.blank("hr")
        nlp.add_pipe("light_lemmatizer")
        for key, vector in zip(words, table, strict=True):
            nlp.vocab.set_vector(key, vector)
        nlp.to_disk(tmp_path / "vectors")
        options = {
            "learned": {},
            "named": {"vectors": tmp_path / "vectors"},
            "pipeline": {"nlp": nlp},
        }
        copies = [f"Sinoć opet kasni {word} zbog guste magle{mark}" for mark in ".!?"] * 5
        return model_of(train([*TEXTS, *copies], words="grad:2", **options[source])).lexicon.vectors

    expected = train_vectors("avion")
    assert word_keys(["oluja"])[0] in expected.keys
    assert (word_keys(["avion"])[0] in expected.keys) == (source == "named")
    for word in ("brod", SURNAME.lower()):
        actual = train_vectors(word)
        np.testing.assert_array_equal(actual.keys, expected.keys)
        np.testing.assert_array_equal(actual.rarity, expected.rarity)
        if source == "named":
            np.testing.assert_array_equal(actual.narrow.any(axis=1), expected.narrow.any(axis=1))
        if source == "pipeline":
            np.testing.assert_array_equal(actual.table, expected.table)


@pytest.mark.parametrize("terms", ["lemmas", "forms"])
def test_frequency_stop_list_skips_a_repeated_sentence(terms):
    nlp = train([*TEXTS, *[SENTENCE] * 50], words="grad:2", stop_words=15, terms=terms)
    stop_keys = model_of(nlp).lexicon.stop_keys
    assert word_keys(["i"])[0] in stop_keys
    assert not {word_keys([SURNAME.lower()])[0], get_lemma_key(nlp, SURNAME)} & set(stop_keys)


def test_grammar_clues_skip_a_repeated_sentence():
    def compute_clue_keys(nlp, word):
        tokens = make_batch([nlp(f"{word} kupuje kuću.")], paragraphs=False).tokens
        return set(clue_keys(tokens, np.array([1]), model_of(nlp).lexicon.stop_keys).ravel())

    nlp = train([*TEXTS, "Vode ga kući.", *[f"{SURNAME} kupuje kuću."] * 30], words="voda:1,grad:2")
    surname_keys = compute_clue_keys(nlp, SURNAME) - compute_clue_keys(nlp, "Mrljevac")
    clues = model_of(nlp).finding.clues
    assert surname_keys and len(clues)
    assert not surname_keys & set(clues["key"])


def test_a_repeated_sentence_adds_no_form_to_the_homographs():
    def train_homographs(texts):
        common_noun_uses = [
            f"Ondje je luka {word}." for word in "mala puna tiha nova stara".split()
        ]
        nlp = train([*TEXTS, *common_noun_uses, *texts], words="luka:1")
        return model_of(nlp).finding.homographs

    expected = train_homographs([])
    assert expected["name"].any()
    actual = train_homographs(["Jučer je Luka-om opet zakasnio."] * 5)
    assert actual["form"].tolist() == expected["form"].tolist()


@pytest.mark.parametrize("context_count", [3, 100])
@pytest.mark.parametrize("kind", [*COPIES, "distinct"])
def test_format_1_descriptions_count_near_duplicates_once(kind, context_count):
    word = Word("rak", contexts=context_count)
    sense = word.add_sense("bolest", 1)
    sense.telling_words, sense.collocations = ["brljevac"], ["Brljevac rak"]
    texts = COPIES.get(kind, DISTINCT_SENTENCES)
    lines = [SenseLine(text, 0, 1, "", "bolest", 1.0, False) for text in texts]
    [actual] = without_rare_words(word, lines).senses
    expected = ["brljevac", "Brljevac rak"] if kind == "distinct" else []
    assert actual.telling_words + actual.collocations == expected


def count_key_sentences(sentences):
    """Count the distinct sentences that contain "key"."""
    tokens = [token for sentence in sentences for token in sentence.split()]
    counter = DistinctSentenceCounter(
        form_keys=word_keys(token.lower() for token in tokens),
        is_word=np.array([token.isalpha() for token in tokens]),
        is_capitalised=np.array([token.istitle() for token in tokens]),
        sentence_bounds=np.cumsum([0, *(len(sentence.split()) for sentence in sentences)]),
    )
    positions = np.flatnonzero([token.lower() == "key" for token in tokens])
    return counter.count_sentences(np.zeros_like(positions), positions, 1)[0]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["a b c"], 0),
        (["key", "key !", "key 12"], 1),
        (["key a b c d e f g h i j k l key m n o p q r s t u v w x key"] * 3, 1),
        (["A B Key C", "D E Key F", "G H Key I"], 3),
        (["A B x y key z", "C D x y key z", "E F x y key z"], 1),
        (["a b key c d"] * 500 + ["e f key g", "h i key j"], 3),
    ],
)
def test_sentence_counts(sentences, expected):
    assert count_key_sentences(sentences) == expected


@given(st.lists(st.lists(st.sampled_from([*"abcdefgh", "key"]), min_size=1), min_size=1), st.data())
def test_sentence_count_is_independent_of_order(token_lists, data):
    sentences = [" ".join(tokens) for tokens in token_lists]
    permuted = data.draw(st.permutations(sentences))
    assert count_key_sentences(permuted) == count_key_sentences(sentences)
