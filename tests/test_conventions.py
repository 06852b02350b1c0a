"""The component behaves as spaCy's users expect a component to."""

import sys
import warnings
from importlib.metadata import entry_points
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.tokens import Doc, DocBin, Span, Token

from helpers import CITY, CORPUS, DICTIONARY, HAIL, LABELS, labelled, run, senses, write_jsonl
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.pipeline.assembly import config_path


def test_a_service_in_memory_zones_keeps_no_strings(tmp_path):
    records = [labelled("Stigli su zubaci.", "zubaci", "riba", "zubatac")]
    train(labels=write_jsonl(tmp_path / "l.jsonl", records)).to_disk(tmp_path / "m")
    nlp = spacy.load(tmp_path / "m")
    size = len(nlp.vocab.strings)
    for text in ["zubatac i zubaci", "zubaci", "i zubatac", "Novim riječima: zubaci"] * 2:
        with nlp.memory_zone():
            doc = nlp(text)
            assert senses(doc) and all(token.lemma_ for token in doc)
        assert len(nlp.vocab.strings) == size
    assert senses(nlp("zubaci")) == ["riba"]


def test_a_rulers_lemma_leaves_the_others_to_the_lemmatizer(named):
    named.add_pipe("attribute_ruler", first=True).add([[{"LOWER": "oluja"}]], {"LEMMA": "nevera"})
    doc = named(HAIL)
    assert (doc[0].lemma_, doc[2].lemma_, senses(doc)) == ("nevera", "grad", ["tuča"])
    assert senses(train(labels=LABELS, nlp=named)(HAIL)) == ["tuča"]


def test_one_given_sentence_start_leaves_the_others_to_the_sentencizer(named):
    doc = named.make_doc("Prvo; drugo. Treće. Četvrto.")
    doc[2].is_sent_start, doc[6].is_sent_start = True, False
    assert [span.text for span in named(doc).sents] == ["Prvo;", "drugo.", "Treće. Četvrto."]


@pytest.mark.parametrize(
    "pattern",
    [{"sense_id": "grad#2"}, {"sense_id": {"REGEX": "#2$"}}, {"sense_id": {"IN": ["grad#2"]}}],
)
def test_matcher_patterns(induced, pattern):
    induced.get_pipe("wsd_em").senses.rename("grad", "grad#2", "tuča")
    (matcher := Matcher(induced.vocab)).add("HAIL", [[{"_": pattern}]])
    assert [span.text for span in matcher(induced(f"{CITY} {HAIL}"), as_spans=True)] == ["gradom"]


def test_the_string_attributes_are_empty_where_there_is_no_sense():
    nlp = train(CORPUS, dictionary=DICTIONARY)
    [doc] = DocBin(store_user_data=True, docs=[nlp(HAIL)]).get_docs(nlp.vocab)
    gloss = nlp.get_pipe("wsd_em").senses.word("grad").sense("tuča").gloss
    assert (doc[2]._.sense_id, doc[2]._.sense_gloss, doc[2]._.sense_ili) == ("tuča", gloss, "")
    nlp.get_pipe("wsd_em").set_min_prob(1)
    for token in nlp(doc):
        assert (token._.sense, token._.sense_id, token._.sense_gloss) == (None, "", "")


def test_a_spans_or_a_docs_own_sense_stays(named):
    for kind in (Span, Doc):
        kind.set_extension("sense", default=None, force=True)
    doc = named(HAIL)
    doc[2:3]._.sense, doc._.sense = "mine", "ours"
    named(doc)
    assert (doc[2:3]._.sense, doc._.sense, doc[2]._.sense) == ("mine", "ours", "tuča")


def test_an_extension_that_would_hide_the_senses_is_refused():
    Token.set_extension("computed", getter=len, force=True)
    with pytest.raises(WsdError, match="Set another attr"):
        spacy.blank("hr").add_pipe("wsd_em", config={"attr": "computed"})


def test_score_weights_follow_attr(tmp_path):
    nlp = spacy.blank("hr")
    nlp.add_pipe("wsd_em", config={"attr": "meaning"})
    overrides = (
        "--paths.train",
        LABELS,
        "--paths.dev",
        LABELS,
        "--components.wsd_em.attr",
        "meaning",
    )
    overrides += "--components.wsd_em.method", "bayes"
    run(sys.executable, "-m", "spacy", "train", config_path("light"), *overrides, "-o", tmp_path)
    for pipeline in (
        nlp,
        train(labels=LABELS, attr="meaning"),
        spacy.load(tmp_path / "model-best"),
    ):
        weights = pipeline.config["training"]["score_weights"]
        assert weights["meaning_accuracy"] == 0.5
        assert all(name.startswith("meaning_") for name in weights)


def test_every_factory_has_an_entry_point():
    points = entry_points(group="spacy_factories")
    ours = {point.name for point in points if point.value.startswith("spacy_wsd_em")}
    assert ours == {"wsd_em", "light_sentencizer", "light_lemmatizer", "classla_lemmatizer"}
    assert all(map(Language.has_factory, ours))


@pytest.mark.parametrize("name", ["wsd_em", "lemmatizer"])
def test_a_pipeline_that_sources_a_component_requires_the_package(named, name, tmp_path):
    (nlp := spacy.blank("hr")).add_pipe(name, source=named)
    nlp.to_disk(tmp_path)
    [requirement] = srsly.read_json(tmp_path / "meta.json")["requirements"]
    assert requirement.startswith("spacy-wsd-em>=")


def test_a_model_with_spacys_sentencizer_is_trained_over(cli):
    nlp = spacy.blank("hr")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("light_lemmatizer")
    nlp.to_disk("base")
    for options in (["--pipeline", "base"], ["--pipeline", "base"], []):
        cli("train", CORPUS, "--words", "grad:2", *options, "-o", "m")
        assert Path("m/sentencizer.json").exists() == bool(options)


def test_phrase_offsets_follow_their_tokens_into_other_docs():
    nlp = train(CORPUS, words="glavni grad")
    doc = nlp("Pada kiša. Загреб је главни град. To je glavni grad.")

    def get_phrases(doc):
        return [doc.text[slice(*token._.sense_phrase)] for token in doc if token._.sense_phrase]

    expected = ["главни град"] * 2 + ["glavni grad"] * 2
    assert get_phrases(doc) == expected
    with warnings.catch_warnings(action="error"):
        assert get_phrases(Doc.from_docs([doc, doc])) == expected * 2
    assert get_phrases(list(doc.sents)[-1].as_doc(copy_user_data=True)) == expected[2:]
    assert get_phrases(doc[-2:].as_doc(copy_user_data=True)) == []  # the phrase is cut
    assert get_phrases(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == expected
