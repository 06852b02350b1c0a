"""The number of senses, rare senses, templates and sources, on made-up text with known topics."""

import json
import random
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from helpers import CORPUS, HAIL, model_of, sense, snapshot
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.model import graph

SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
TOPICS = [[f"{SYLLABLES[topic]}{ending}x" for ending in SYLLABLES] for topic in range(6)]
OLD, NEW = ([f"{prefix}{ending}" for ending in SYLLABLES[:30]] for prefix in ("olde", "newe"))


class Corpus:
    """Sentences whose words come from one topic, and some from a style."""

    def __init__(self):
        self.rng, self.nlp, self.docs = random.Random(0), spacy.blank("xx"), []

    def doc(self, topic, word=None, style=None):
        words = self.rng.sample(TOPICS[topic], 5 if style else 8)
        words += self.rng.sample(style, 6) if style else []
        words += [word] if word else []
        self.rng.shuffle(words)
        doc = Doc(self.nlp.vocab, words, lemmas=words)
        doc.user_data["meta"] = {"genre": style[0], "n": len(self.docs) % 7} if style else {}
        return doc

    def add(self, count, topic, word=None, style=None):
        self.docs += [self.doc(topic, word, style) for _ in range(count)]
        return self

    def with_background(self, count=150, style=None):
        for topic in range(len(TOPICS)):
            self.add(count, topic, style=style)
        return self

    def train(self, **options):
        return model_of(train(self.docs, nlp=self.nlp, **options))

    def senses(self, topic, word, style=None):
        """The sense that most of some new lines get, and its share of them."""
        docs = self.nlp.pipe(self.doc(topic, word, style) for _ in range(30))
        found = [token._.sense for doc in docs for token in doc if token.text == word]
        return (best := max(set(found), key=found.count)), found.count(best) / len(found)


@pytest.mark.parametrize("size", [100, 3000])
def test_a_frequent_word_is_divided_only_if_it_has_two_meanings(size):
    corpus = Corpus().with_background().add(size, 0, "plain")
    model = corpus.add(size // 2, 1, "homonym").add(size // 2, 2, "homonym").train(max_words=6)
    plain, homonym = model.word("plain"), model.word("homonym")
    assert (len(plain.senses), len(homonym.senses)) == (1, 2) and homonym.clarity > plain.clarity


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_named_word_gets_its_number_of_senses_with_no_background(count):
    corpus = Corpus()
    for topic in range(count):
        corpus.add(80, topic, "word")
    assert len(corpus.train(words="word").word("word").senses) == count


def test_granularity_is_coarser_or_finer():
    corpus = Corpus().with_background().add(100, 0, "word").add(100, 1, "word")
    counts = [len(corpus.train(words="word", granularity=x).senses) for x in (0.01, 1, 20)]
    assert counts[0] < counts[1] < counts[2]


def test_the_list_puts_the_clear_cases_first(cli):
    corpus = Corpus().with_background().add(400, 0, "plain")
    corpus.add(100, 1, "homonym").add(100, 2, "homonym").train(max_words=2)
    corpus.nlp.to_disk("m")
    assert [row["word"] for row in json.loads(cli("senses", "m", "--json"))][1:] == [
        "homonym",
        "plain",
    ]


@pytest.mark.parametrize(("common", "rare"), [(400, 10), (8000, 30)])
@pytest.mark.parametrize("words", ["word", "word:2"])
def test_a_rare_sense_survives_sampling_and_clustering(common, rare, words):
    corpus = Corpus().with_background().add(common, 0, "word").add(rare, 1, "word")
    word = corpus.train(words=words).word("word")
    (first, _), (second, share) = corpus.senses(0, "word"), corpus.senses(1, "word")
    assert first != second and share > 0.9 and word.sense(second).share < 0.05
    assert word.contexts <= 1000


def test_a_template_counts_once():
    towns = [a.title() + b for a, b in product(SYLLABLES[:20], SYLLABLES[:10])]
    filled = [f"{town} je grad u općini {town}ovo i ima {len(town)} stanovnika." for town in towns]
    alone, beside = (train(texts, words="grad:2") for texts in ([CORPUS], [CORPUS, *filled]))
    assert model_of(beside).word("grad").contexts == model_of(alone).word("grad").contexts + 1


def test_near_copies_make_no_sense_of_their_own():
    corpus = Corpus().with_background().add(100, 0, "word").add(100, 1, "word")
    for other in TOPICS[0][:60]:
        words = [*TOPICS[0][60:66], "word", *TOPICS[0][66:], other]
        corpus.docs.append(Doc(corpus.nlp.vocab, words, lemmas=words))
    assert len(corpus.train(words="word").word("word").senses) == 2
    assert corpus.senses(0, "word")[0] != corpus.senses(1, "word")[0]


def with_two_styles():
    corpus = Corpus().with_background(style=OLD).with_background(style=NEW)
    for topic, style in product((0, 1), (OLD, NEW)):
        corpus.add(60, topic, "word", style)
    return corpus


@pytest.mark.parametrize("source", ["auto", "genre"])
def test_senses_follow_meaning_across_sources(source):
    corpus = with_two_styles()
    corpus.train(words="word:2", source=source)
    old, new = ([corpus.senses(topic, "word", x)[0] for topic in (0, 1)] for x in (OLD, NEW))
    assert old == new and len(set(old)) == 2


def test_without_sources_they_follow_the_style():
    corpus = with_two_styles()
    corpus.train(words="word:2", source=None)
    assert corpus.senses(0, "word", OLD)[0] != corpus.senses(0, "word", NEW)[0]


def test_a_sense_that_only_one_source_has_is_kept():
    corpus = Corpus().with_background(style=OLD).with_background(style=NEW)
    corpus.add(100, 0, "word", OLD).add(100, 1, "word", NEW).train(words="word")
    assert corpus.senses(0, "word", OLD)[0] != corpus.senses(1, "word", NEW)[0]


def test_an_unknown_source_field_is_refused():
    with pytest.raises(WsdError, match=r"'era'\. Their fields: genre, n"):
        with_two_styles().train(words="word", source="era")


@pytest.mark.parametrize("kind", ["file", "pipeline"])
def test_named_vectors_know_words_that_the_corpus_lacks(cli, tmp_path, kind):
    rng, donor = np.random.default_rng(0), spacy.blank("hr")
    groups = "oluja usjev vinograd voćnjak led tuča uragan", "ulica trg muzej turist promet pločnik"
    rows = {
        w: c + rng.normal(size=20) / 10
        for g in groups
        for c in [rng.normal(size=20)]
        for w in g.split()
    }
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in rows.items()]
    (tmp_path / "secret.vec").write_text("\n".join([f"{len(rows)} 20", *lines, " \n"]), "utf-8")
    for word, vector in rows.items():
        donor.vocab.set_vector(word, vector.astype("f"))
    donor.to_disk("secret")
    name = "secret.vec" if kind == "file" else "secret"
    cli("train", CORPUS, "--words", "grad:2", "--vectors", name, "-o", "m")
    assert b"secret" not in b"".join(snapshot("m").values())
    cli("train", "--from", "m", "-o", "m")
    nlp = spacy.load("m")
    assert sense(nlp, "grad uragan") == sense(nlp, HAIL) != sense(nlp, "grad pločnik")


def test_vectors_that_cannot_be_read_are_refused(tmp_path):
    (tmp_path / "a.vec").write_text("2 3\nriječ 1 2\n", "utf-8")
    for name in ("lern", tmp_path / "a.vec"):
        with pytest.raises(WsdError, match="is not auto, learn, pipeline"):
            train(CORPUS, words="grad", vectors=name)
    (tmp_path / "b.vec").touch()
    with pytest.raises(WsdError, match="is empty"):
        train(CORPUS, words="grad", vectors=tmp_path / "b.vec")


def test_a_graph_that_is_too_large_to_hold_gives_the_same_senses(monkeypatch):
    corpus = Corpus().with_background().add(90, 0, "meta").add(60, 1, "meta")

    def fitted():
        return model_of(train(corpus.docs, nlp=spacy.blank("xx"), words="meta")).word("meta")

    whole = fitted()
    monkeypatch.setattr(graph, "_BLOCK", 40)
    assert len(whole.senses) == 2 and fitted().senses == whole.senses
    assert fitted().clarity == pytest.approx(whole.clarity, abs=0.01)
