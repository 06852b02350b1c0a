import random

import numpy as np
import pytest
import spacy

import spacy_wsd_em
from helpers import (
    CITY,
    CORPUS,
    DICTIONARY,
    HAIL,
    LABELS,
    RECORDS,
    TEXTS,
    UNSEEN,
    WORDS,
    labelled,
    make_doc,
    model_of,
    results,
    sense,
    senses,
    with_sense,
    write_jsonl,
)
from spacy_wsd_em import WsdError, evaluate, train
from spacy_wsd_em.corpus import reading


def test_induces_the_senses(induced):
    assert evaluate(induced, UNSEEN)["ari"] > 0.85
    assert (sense(induced, CITY), sense(induced, HAIL)) == ("grad#1", "grad#2")
    city, hail = model_of(induced).word("grad").senses
    assert city.share > hail.share
    assert "ulica" in city.telling_words and "vinograd" in hail.telling_words


def test_the_same_seed_gives_the_same_bytes_from_any_order(induced):
    docs = (induced.make_doc(text) for text in TEXTS)
    assert results(train(docs, words=WORDS).pipe(TEXTS)) == results(induced.pipe(TEXTS))
    assert results(train(TEXTS[::-1] * 2, words=WORDS, vectors_weight=0).pipe(TEXTS)) == results(
        train(TEXTS, words=WORDS, vectors_weight=0).pipe(TEXTS)
    )
    first, second = (train(CORPUS, words=WORDS).to_bytes() for _ in range(2))
    assert first == second


def topical_docs(vocab, topics, size=300):
    """Contexts of "meta" whose words come from one of some disjoint topics."""
    rng = random.Random(0)
    words = [
        [f"{'abcdefgh'[topic]}{a}{b}" for a in "abcdef" for b in "abcde"] for topic in range(8)
    ]
    docs = [make_doc(vocab, " ".join(rng.sample(rng.choice(words), 8))) for _ in range(1000)]
    return docs + [
        make_doc(vocab, " ".join(["meta", *rng.sample(words[i % topics], 6)])) for i in range(size)
    ]


@pytest.mark.parametrize("topics", [1, 2, 4])
def test_finds_the_number_of_senses(topics):
    nlp = spacy.blank("hr")
    train(topical_docs(nlp.vocab, topics), nlp=nlp, words="meta")
    assert len(model_of(nlp).words[0].senses) == topics


def test_without_words_the_frequent_content_words_are_targets():
    assert set(model_of(train(CORPUS)).index) == {"grad", "rak", "stanica", "virus"}
    assert len(model_of(train(CORPUS, min_count=5, max_words=7)).words) == 7


def test_samples_evenly_and_says_of_how_many():
    texts = [
        f"Grad broj {'abcdefghij'[n // 100]}{chr(97 + n % 10)}{chr(97 + n // 10 % 10)}."
        for n in range(1000)
    ]
    [word] = model_of(nlp := train(texts, words="grad:1", max_contexts=150)).words
    bench = nlp.get_pipe("wsd_em").workbench
    lines = bench.sentences.lines(bench.occurrences("grad"))
    assert (word.contexts, word.occurrences) == (150, 1000)
    assert 55 < sum(texts.index(line.text) < 500 for line in lines) < 95


def test_processes_and_chunks_do_not_change_the_model(induced, monkeypatch):
    monkeypatch.setattr(reading, "LIGHT_JOB", 2000)
    assert results(train(CORPUS, words=WORDS, processes=2).pipe(TEXTS)) == results(
        induced.pipe(TEXTS)
    )


def test_one_label_a_sense_names_the_induced_senses(tmp_path):
    labels = write_jsonl(
        tmp_path / "few.jsonl", {r["spans"][0]["label"]: r for r in RECORDS}.values()
    )
    bayes, em = (
        evaluate(train(corpus, labels=labels, background=CORPUS), UNSEEN)["accuracy"]
        for corpus in (None, CORPUS)
    )
    assert em >= bayes and em > 0.9


def test_a_dictionary_names_the_senses():
    nlp = train(CORPUS, dictionary=DICTIONARY)
    assert evaluate(nlp, UNSEEN)["accuracy"] > 0.9
    assert model_of(nlp).word("rak").sense("životinja").gloss.startswith("vodena")


def test_a_dictionary_word_that_the_corpus_lacks_is_tagged():
    nlp = train([record["text"] for record in with_sense("zaraza")], dictionary=DICTIONARY)
    assert [sense(nlp, t) for t in ("Iz oblaka pada grad.", "Ulice i trgovi grada.")] == [
        "tuča",
        "naselje",
    ]


def test_a_bare_list_of_senses_fixes_their_number(tmp_path):
    (tmp_path / "bare.csv").write_text("word,sense,gloss\ngrad,a,\ngrad,b,\ngrad,c,\n")
    assert train(CORPUS, dictionary=tmp_path / "bare.csv").get_pipe("wsd_em").labels == (
        "grad#1",
        "grad#2",
        "grad#3",
    )


def test_a_reflexive_headword_is_told_by_its_clitic(tmp_path):
    (tmp_path / "d.csv").write_text(
        "word,sense,gloss,examples\ntući,udarati,udarati,On tuče\ntući se,boriti,boriti,\n", "utf-8"
    )
    nlp = train(dictionary=tmp_path / "d.csv")
    assert [sense(nlp, text) for text in ("Dječaci tuku se.", "On tuče psa.")] == [
        "boriti",
        "udarati",
    ]


def test_new_senses_grow_beside_the_listed_ones(tmp_path):
    lines = [line for line in DICTIONARY.read_text("utf-8").splitlines() if "tuča" not in line]
    (tmp_path / "d.csv").write_text("\n".join(lines), "utf-8")
    nlp = train(CORPUS, dictionary=tmp_path / "d.csv", new_senses=True)
    assert (sense(nlp, CITY), sense(nlp, HAIL)) == ("naselje", "grad#1")
    assert max(model_of(nlp).words, key=lambda word: word.unexplained_share).lemma == "grad"


def test_a_misread_form_joins_its_labels_word(tmp_path):
    texts = {"oštar": "Nož je oštar.", "oštrog": "Nema oštrog noža.", "Oštre": "Oštre škare režu."}
    labels = write_jsonl(
        tmp_path / "l.jsonl", [labelled(t, word, "1") for word, t in texts.items()]
    )
    assert list(model_of(train(labels=labels)).index) == ["oštar"]


def test_a_misread_form_joins_even_if_it_is_the_more_frequent(tmp_path):
    records = [labelled(f"On je osuđen {x}.", "osuđen", "1") for x in "abc"]
    labels = write_jsonl(
        tmp_path / "l.jsonl", [*records, labelled("Sud je osudio.", "osudio", "1")]
    )
    assert "osuđen" not in model_of(train(labels=labels)).index


def test_a_noun_that_dictionaries_capitalise():
    assert senses(train(["Der Test war gut."], lang="de", words="Test")("Ein Test.")) == ["test#1"]


def test_labels_in_a_corpus_are_not_used_and_are_counted(induced):
    doc = induced(HAIL)
    doc.spans["senses"] = [doc.char_span(8, 14, "tuča")]
    tagger = train([doc], words="grad").get_pipe("wsd_em")
    assert tagger.labels == ("grad#1",)
    assert tagger.outcome.notes.counts == {"labels in the corpus not used: give them as labels": 1}


def test_other_languages():
    texts = ["The banks lent money and cash.", "We fished from the bank of the river."]
    assert senses(train(texts, lang="en", words="bank:2")(" ".join(texts))) in (
        ["bank#1", "bank#2"],
        ["bank#2", "bank#1"],
    )


@pytest.mark.parametrize(
    "texts", [["grad"], ["grad", "Grad!", "", " "], ["grad i ja", "grad pa ti", "a grad"]]
)
@pytest.mark.parametrize(
    "options", [{"words": "grad"}, {"words": "grad:3"}, {"words": "grad:2", "config": "biocic2010"}]
)
def test_hardly_any_text_is_not_an_error(texts, options):
    assert np.isfinite(train(texts, **options)("Veliki grad.")[1]._.sense_prob)


def test_the_thesis_config_separates_topics():
    nlp = spacy_wsd_em.train(
        topical_docs(spacy.blank("hr").vocab, 2), config="biocic2010", words="meta:2"
    )
    assert [sense.share for sense in model_of(nlp).senses] == pytest.approx([0.5, 0.5], abs=0.02)


@pytest.mark.parametrize("method", ["em", "bayes"])
@pytest.mark.parametrize("config", ["biocic2010", "toman_jezek"])
def test_either_paper_takes_either_method_and_any_sources(config, method):
    options = {"config": config, "lang": "hr", "method": method, "stop_words": None}
    assert sense(train(CORPUS, labels=LABELS, **options), HAIL) == "tuča"
    assert len(train(CORPUS, dictionary=DICTIONARY, **options).get_pipe("wsd_em").labels) == 8


def test_skipped_words_get_a_reason(caplog):
    outcome = train(CORPUS, words="grad,stanca").get_pipe("wsd_em").outcome
    assert outcome.skipped == {"stanca": "not in the corpus (did you mean stanica?)"}
    assert "Skipped stanca" in caplog.text


def test_a_picked_word_is_not_taken_for_a_typing_error(tmp_path):
    places = "otok grad sud zakon narod vojska rijeka more".split()
    lines = (f"Taj {a} je na teritorij{b}." for a in places for b in ("u", "a", ""))
    (corpus := tmp_path / "text.txt").write_text("\n".join(lines), "utf-8")
    outcome = train(corpus, min_count=5).get_pipe("wsd_em").outcome
    assert outcome.skipped == {
        "teritorija": "the corpus has it only in a phrase, or as a name or another word"
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "žirafa"}, "No target has anything to learn from. žirafa: not in the corpus"),
        ({"words": "virusom"}, "Type virus for virusom"),
        ({"words": "crna rupa"}, "not in the corpus as a phrase"),
        ({"words": "grad:dva"}, "number of senses"),
        ({"words": "grad:1001"}, "from 1 to 1000"),
        ({"words": "grad/THING"}, "not a part of speech"),
        ({"words": "missing.txt"}, "does not exist"),
        ({"min_count": 500}, "No content word occurs 500 times"),
        ({"method": "bayes"}, "no labels"),
        ({"windw": 3}, "Did you mean window"),
        ({"window": "wide"}, "valid integer"),
        ({"window": 0}, "empty"),
        ({"min_prob": 2}, "from 0 to 1"),
        ({"window_unit": "paragraphs"}, "cannot stop at the sentence"),
        ({"boundary": "paragraph"}, "there are none in the corpus"),
        ({"smoothing_strength": 0}, "needs smoothing"),
        ({"stop": "likelihood"}, "leave_one_out = false"),
        ({"vectors": "pipeline"}, "no word vectors"),
        ({"lang": "fi"}, "--pipeline"),
        ({"lang": "klingon"}, "no language"),
        ({"config": "nope"}, "The packaged ones"),
    ],
)
def test_bad_requests_get_a_clear_error(options, message):
    with pytest.raises(WsdError, match=message):
        train(CORPUS, **options)
