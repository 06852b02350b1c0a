"""Labels that name synsets, in any language."""

import pytest
import spacy

from helpers import (
    CITY,
    CORPUS,
    HAIL,
    labelled,
    model_of,
    sense,
    senses,
    snapshot,
    write_jsonl,
)
from spacy_wsd_em import evaluate, train
from tiny_wordnets import GARAGE, ILI, KITCHEN, english_uses, key, write_semcor
from wordnet_tagging import BAKED, ENCODER, FIXED, GERM, MALWARE, TUMOUR, at, odds


@pytest.mark.parametrize("names", [("this", "that"), ("that", "this")])
@pytest.mark.parametrize("kind", ["semcor", "ili"])
def test_english_labels_teach_croatian(files, tmp_path, kind, names):
    uses = english_uses(*names)
    labels = write_semcor(tmp_path / "br-a.xml", uses)
    if kind == "ili":
        by_key = {key("object", name): ILI[name] for name in names}
        records = [
            labelled(text.replace("object", "thing"), "thing", by_key[x]) for text, x in uses
        ]
        labels = write_jsonl(tmp_path / "l.jsonl", records)
    nlp = train(wordnet=files, encoder=ENCODER, labels=labels)
    assert [sense(nlp, BAKED), sense(nlp, FIXED)] == [f"hr-{name}" for name in names]
    assert "thing" not in model_of(nlp).index and not len(model_of(nlp).decided)


def test_labels_reach_related_synsets_and_outlast_later_ones(files, tmp_path):
    def semcor(word, name, lines):
        uses = [(line.format(word), key(word, name)) for line in lines]
        return write_semcor(tmp_path / "br-a.xml", uses)

    options = {"wordnet": files, "encoder": ENCODER}
    far, nlp = (train(labels=semcor("animal", "animal", x), **options) for x in (GARAGE, KITCHEN))
    assert (before := odds(nlp, BAKED, "hr-that")) > odds(far, BAKED, "hr-that") + 0.005
    train(labels=semcor("crab", "crab", GARAGE), wordnet=files, nlp=nlp, retrain=True)
    assert odds(nlp, BAKED, "hr-that") == pytest.approx(before, abs=0.002)


def test_a_label_on_the_models_own_word_is_also_a_decision(files, tmp_path):
    records = [labelled(GERM, "Virus", ILI["malware"]), labelled(CITY, "grada", "naselje", "grad")]
    nlp = train(wordnet=files, encoder=ENCODER, labels=write_jsonl(tmp_path / "l.jsonl", records))
    assert (nlp(GERM)[0]._.sense, nlp(GERM)[0]._.sense_prob) == ("hr-malware", 1)
    assert senses(nlp("Cjepivo protiv virusa gripe štiti bolesnike.")) == ["hr-germ"]
    grad = model_of(nlp).word("grad")
    assert grad.ids == ["naselje", "hr-city", "hr-townsfolk"] and grad.sense("hr-city").share > 0.3


def test_a_label_gives_a_word_a_synset_that_it_lacks(files, tmp_path):
    labels = write_jsonl(tmp_path / "l.jsonl", [labelled(HAIL, "gradom", "en-hail")])
    nlp = train(wordnet=files, encoder=ENCODER, labels=labels)
    token = at(nlp, HAIL, "gradom")
    assert (token._.sense, token._.sense_ili) == ("hr-hail", ILI["hail"])
    assert senses(nlp(CITY)) == ["hr-city"]


def test_a_retraining_knows_its_synsets_and_asks_for_the_wordnet(cli, options):
    def retrain(*records, **more):
        labels = write_jsonl("l.jsonl", records)
        return cli("train", "--from", "m", "--labels", labels, "-o", "m", **more)

    cli("train", *options, "--encoder", ENCODER, "--words", "virus", "-o", "m")
    retrain(labelled(GERM, "Virus", "en-malware"), labelled(MALWARE, "Virus", key("virus", "germ")))
    nlp = spacy.load("m")
    assert [sense(nlp, GERM), sense(nlp, MALWARE)] == ["hr-malware", "hr-germ"]
    assert evaluate(nlp, "l.jsonl")["accuracy"] == 1
    before, typo = snapshot("m"), labelled(GERM, "Virus", "i999")
    assert "i999 is none of the synsets of virus" in retrain(typo, fails=True)
    fresh = "train", *options, "--encoder", ENCODER, "--labels", "l.jsonl", "-o", "n"
    assert "No wordnet has it" in cli(*fresh, fails=True)
    more = "train", "--from", "m", "--words", "rak", "-o", "m"
    assert "again with --wordnet" in cli(*more, CORPUS, fails=True) and snapshot("m") == before
    cli(*more, *options)
    assert senses(spacy.load("m")(TUMOUR)) == ["hr-tumour"]
