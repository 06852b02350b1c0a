"""A tagger from wordnets alone, with no corpus."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
import spacy

from helpers import (
    labelled,
    make_doc,
    model_of,
    results,
    sense,
    senses,
    write_jsonl,
)
from spacy_wsd_em import evaluate, explain, train
from spacy_wsd_em.context.encoder import Encoder
from spacy_wsd_em.training import encoding
from tiny_wordnets import ILI, key, wordnet
from wordnet_tagging import BAKED, ENCODER, FIXED, GERM, MALWARE, TUMOUR, at, odds


@pytest.fixture(scope="module")
def croatian(files):
    return train(wordnet=files, encoder=ENCODER)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the encoder has read."""
    texts, encode = [], Encoder.__call__

    def watched(self, lines, *layers):
        texts.extend(line.text for line in lines)
        return encode(self, lines, *layers)

    monkeypatch.setattr(Encoder, "__call__", watched)
    return texts


def test_english_glosses_tag_croatian_with_no_corpus(croatian, tmp_path):
    texts = GERM, MALWARE, TUMOUR
    assert [senses(croatian(text))[0] for text in texts] == [
        f"hr-{name}" for name in ("germ", "malware", "tumour")
    ]
    token = croatian(MALWARE)[0]
    assert token._.sense_ili == ILI["malware"] and "between computers" in token._.sense_gloss
    assert 0.5 < token._.sense_prob < 1 and token._.sense_evidence
    croatian.to_disk(tmp_path)
    assert results(spacy.load(tmp_path).pipe(texts)) == results(croatian.pipe(texts))
    # Words share the weights of a synset, and a lone synset has none.
    classifiers = model_of(croatian).classifiers
    assert classifiers.dense.dtype == np.float16 and len(classifiers.dense) < len(classifiers.bias)


def test_phrases_reflexives_and_function_words(croatian):
    assert senses(croatian("Živi u glavnom gradu.")) == ["hr-capital"] * 2
    assert [token.text for token in croatian("Jutrom se dugo pere.") if token._.sense] == [
        "se",
        "pere",
    ]
    own, plain = model_of(croatian).word("prati se").senses
    assert (own.id, plain.id) == ("hr-bathe", "hr-wash") and own.share > 0.9
    assert not at(croatian, "Pere suđe da se odmori.", "se")._.sense
    assert senses(croatian("Pere suđe.")) == ["hr-wash"]
    assert senses(croatian("Smije se.")) == []


def test_one_candidate_says_so(cli, croatian):
    token = croatian("Oluja prolazi.")[0]
    assert (token._.sense_prob, token._.sense_evidence) == (1, 0)
    assert "only one sense" in str(explain(croatian, token))
    croatian.to_disk("m")
    Path("t.txt").write_text(f"Oluja prolazi. {GERM}", "utf-8")
    storm, germ = cli("tag", "m", "t.txt").splitlines()[1:]
    assert " only " in storm and " only " not in germ and "= a tiny germ" in germ
    storm, germ = json.loads(cli("tag", "m", "t.txt", "--format", "jsonl"))["spans"]
    assert storm["only_candidate"] and "only_candidate" not in germ and germ["ili"] == ILI["germ"]


def test_one_english_wordnet_gives_an_english_tagger(cli, files):
    cli("train", "--wordnet", files[1], "--encoder", ENCODER, "-o", "m")
    nlp = spacy.load("m")
    assert nlp.lang == "en"
    assert sense(nlp, "I keep my money in the bank.") == "en-bank"
    assert sense(nlp, "They swam to the muddy bank of the river.") == "en-shore"
    assert sense(nlp, "He sat down.") == "en-sit"
    assert senses(nlp("It is well-known.")) == ["en-famous"] * 3
    assert [(x.text, x._.sense) for x in nlp("She gave it up.") if x._.sense] == [
        ("gave", "en-quit"),
        ("up", "en-quit"),
    ]
    assert senses(nlp("It took place.")) and not senses(nlp("He took her place."))
    assert senses(nlp("At least they go to Rome.")) == ["en-least"] * 2
    assert sense(nlp, "A blick.") == "en-first"  # only its count speaks for it
    common, name = (odds(nlp, f"She was born under {x}.", "en-sign") for x in ("cancer", "Cancer"))
    assert name > 20 * common
    tagger = nlp.get_pipe("wsd_em")
    [verb] = [t for t in tagger(make_doc(nlp.vocab, "money bank/VERB in/ADP")) if t._.sense]
    assert (verb._.sense, verb._.sense_prob, verb._.sense_evidence) == ("en-tilt", 1, 0)
    assert senses(tagger(make_doc(nlp.vocab, "one in/NOUN"))) == ["en-inch"]
    gold = labelled("The bank lends money.", "bank", key("bank", "bank"))
    assert evaluate(nlp, write_jsonl("gold.jsonl", [gold]))["accuracy"] == 1


def test_the_words_of_an_english_form_compete_unless_it_has_a_tag(files):
    nlp = train(wordnet=files[1], encoder=ENCODER)
    for text, name in {
        "He left early.": "depart",
        "He hurt his left arm.": "leftward",
        "Green leaves grow on the tree.": "leaf",
        "The train leaves the station.": "depart",
    }.items():
        assert senses(nlp(text)) == [f"en-{name}"]
    assert senses(nlp("They left it out.")) == ["en-omit"] * 2
    assert senses(nlp("It is on the table.")) == []
    assert senses(nlp("They live in Rome, and deal with it.")) == ["en-dwell", *["en-handle"] * 2]
    [token] = nlp.get_pipe("wsd_em")(make_doc(nlp.vocab, "left/ADJ"))
    assert (token._.sense, token._.sense_prob) == ("en-leftward", 1)


def test_words_narrows_what_is_encoded(files, croatian, encoded):
    nlp = train(wordnet=files, encoder=ENCODER, words="virus,oluja,kuća")
    assert list(model_of(nlp).index) == ["virus", "oluja"]
    assert "between computers" in str(encoded) and not re.search("weather|money|sea", str(encoded))
    assert "kuća" in str(nlp.get_pipe("wsd_em").outcome.remarks)
    assert nlp(GERM)[0]._.sense_prob == pytest.approx(croatian(GERM)[0]._.sense_prob, abs=0.02)


@pytest.mark.parametrize("names", [("this", "that"), ("that", "this")])
def test_the_examples_of_a_words_senses_are_read(files, tmp_path, names):
    xml = wordnet("hr", without=set(ILI) - set(names))
    examples = "Ispekla je predmete s maslacem u pećnici.", "Vijkom spoji predmete na motoru auta."
    for name, example in zip(names, examples, strict=True):
        start = f'synset="hr-{name}">'
        xml = xml.replace(start, f"{start}<Example>{example}</Example>")
    (tmp_path / "hr.xml").write_text(xml, "utf-8")
    nlp = train(wordnet=[tmp_path / "hr.xml", files[1]], encoder=ENCODER, words="predmet")
    baked, fixed = (odds(nlp, text, f"hr-{names[0]}") for text in (BAKED, FIXED))
    assert baked > fixed + 0.1


def test_a_stopped_run_goes_on(cli, options, encoded, monkeypatch):
    command = "train", *options, "--encoder", ENCODER, "-o"
    monkeypatch.setattr(encoding, "PART", 3)
    cli(*command, "whole")
    total, watched = len(encoded), Encoder.__call__

    def stopping(self, lines, *layers):
        if len(encoded) >= total + 6:
            raise KeyboardInterrupt
        return watched(self, lines, *layers)

    with monkeypatch.context() as patch, pytest.raises(AssertionError):
        patch.setattr(Encoder, "__call__", stopping)
        cli(*command, "m")
    assert len(os.listdir("m.encoded")) == 2 and not os.path.exists("m")
    cli(*command, "m")
    assert len(encoded) == 2 * total and not os.path.exists("m.encoded")
    assert model_of(spacy.load("m")).id == model_of(spacy.load("whole")).id
