"""Phrases as targets. The text is model-written and model-labelled."""

import json
from pathlib import Path

import pytest
import spacy

from helpers import CORPUS, labelled, make_doc, model_of, senses, write_jsonl
from reviewing import Reviewer
from spacy_wsd_em import WsdError, ask, evaluate, explain, render, train

TEXT = """Zagreb je glavni grad Hrvatske. Živi u glavnom gradu. Sve je u redu. Čeka u redu za kruh.
Odbijen je od strane suda. Mora voditi računa o djeci. On se boji mraka. Grad je velik.
Donijeli su odluku. Vidio je crnu rupu.
"""
WORDS = "glavni grad,grad,u redu,od strane,voditi računa,bojati se,donijeti odluku,crna rupa"
ONE_EACH = [f"{word}:1" for word in WORDS.split(",")]


@pytest.fixture(scope="module")
def nlp():
    return train([TEXT], words=ONE_EACH)


def marked(doc):
    return " ".join(f"{t.text}={t._.sense.removesuffix('#1')}" for t in doc if t._.sense)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("U glavnome gradu i u gradu.", "glavnome=glavni grad gradu=glavni grad gradu=grad"),
        ("Glavni je grad daleko.", "Glavni=glavni grad grad=glavni grad"),
        ("Grad je glavni.", "Grad=grad"),
        ("To je glavni. Grad spava.", "Grad=grad"),
        ("Crnih rupa ima mnogo.", "Crnih=crna rupa rupa=crna rupa"),
        ("U redu je.", "U=u redu redu=u redu"),
        ("Stao je u red, u dugom redu.", ""),
        ("Došao je od te strane.", ""),
        ("O tome se vodilo računa.", "vodilo=voditi računa računa=voditi računa"),
        ("Vodio je uvijek računa.", "Vodio=voditi računa računa=voditi računa"),
        ("Radi vodeći računa.", "vodeći=voditi računa računa=voditi računa"),
        ("Odluku je donio grad.", "Odluku=donijeti odluku donio=donijeti odluku grad=grad"),
        ("Donio je kruh, a odluku čeka.", ""),
        ("Ona se toga jako bojala.", "se=bojati se bojala=bojati se"),
        ("Bojao je ogradu.", ""),
    ],
)
def test_a_phrase_is_found_inflected_and_around_clitics(nlp, text, expected):
    assert marked(nlp(text)) == expected


def test_python_shows_the_whole_span(nlp):
    doc = nlp("Glavni je grad daleko.")
    assert [token._.sense_phrase for token in doc] == [(0, 14), None, (0, 14), None, None]
    assert explain(nlp, doc[2]).word == "Glavni je grad"
    assert render(doc).count("<mark") == 1 and "Glavni je grad" in render(doc)
    assert render(nlp("Odluku je grad donio.")).count("<mark") == 3


def test_every_command_shows_the_whole_span(cli):
    Path("a.txt").write_text(TEXT, "utf-8")
    Path("b.txt").write_text("U glavnom je gradu kiša.", "utf-8")
    cli("train", "a.txt", "--words", "glavni grad:1,grad:1", "-o", "m")
    assert "[glavnom je gradu]" in cli("tag", "m", "b.txt")
    [span] = json.loads(cli("tag", "m", "b.txt", "--format", "jsonl"))["spans"]
    assert (span["start"], span["end"], span["text"]) == (2, 18, "glavnom je gradu")
    assert "[glavnom gradu]" in cli("senses", "m", "glavni grad")
    assert cli("explain", "m", "U glavnom gradu.").startswith("glavnom gradu (glavni grad)")
    cli("export", "m", "--concordance", "-o", "c.json")
    assert "glavnom gradu" in {row["target"] for row in json.loads(Path("c.json").read_bytes())}
    questions = map(json.loads, cli("ask", "m", "glavni grad").splitlines())
    asked = {q["text"][q["spans"][0]["start"] : q["spans"][0]["end"]] for q in questions}
    assert asked == {"glavni grad", "glavnom gradu"}

    for suffix in ("conllu", "jsonl"):  # what it writes reads back as labels
        cli("tag", "m", "b.txt", "-o", f"out.{suffix}")
        scores = json.loads(cli("evaluate", "m", f"out.{suffix}", "--json"))
        assert (scores["labels"], scores["accuracy"], *scores["words"]) == (1, 1, "glavni grad")


LABELS = [
    labelled("Sve je u redu s autom.", "u redu", "dobro"),
    labelled("Sve je bilo u redu s motorom.", "u redu", "dobro"),
    labelled("Čekao je u redu pred blagajnom.", "u redu", "niz"),
    labelled("Stoje u redu za ulaznice pred kinom.", "u redu", "niz", "u redu"),
    labelled("Živi u glavnom gradu.", "glavnom gradu", "prijestolnica"),
    labelled("Glavni je grad daleko.", "Glavni je grad", "prijestolnica"),
]


def test_labels_name_phrases(tmp_path):
    nlp = train(labels=(labels := write_jsonl(tmp_path / "l.jsonl", LABELS)))
    assert [word.lemma for word in model_of(nlp).words] == ["u redu", "glavni grad"]
    assert senses(nlp("Čeka u redu pred kinom.")) == ["niz"] * 2
    assert (
        senses(nlp("Sve je u redu s kućom glavnoga grada."))
        == ["dobro"] * 2 + ["prijestolnica"] * 2
    )
    assert evaluate(nlp, labels)["trained_on"] == len(LABELS)


def test_a_labelled_phrase_tags_as_labelled_in_any_order(tmp_path):
    nlp = train([TEXT], words=ONE_EACH)
    odd = labelled("Grad naš glavni spava.", "Grad naš glavni", "pjesnički", "glavni grad")
    train(labels=write_jsonl(tmp_path / "l.jsonl", [odd]), nlp=nlp, retrain=True)
    assert marked(nlp(odd["text"])) == "Grad=pjesnički glavni=pjesnički"


def test_a_span_that_is_not_its_phrase_teaches_nothing(tmp_path):
    wrong = labelled("Vidio je staru kuću.", "staru kuću", "x", "glavni grad")
    tagger = train(labels=write_jsonl(tmp_path / "l.jsonl", [*LABELS, wrong])).get_pipe("wsd_em")
    assert "x" not in tagger.labels and tagger.outcome.notes.counts.total() == 1


def test_a_dictionary_lists_phrases(tmp_path):
    (tmp_path / "d.csv").write_text(
        "word,sense,gloss,examples\n"
        "u redu,dobro,ispravno i bez kvara,Motor je u redu.\n"
        "u redu,niz,jedan iza drugoga,Ljudi čekaju u redu za kruh.\n"
        "tući se,borba,udarati jedan drugoga,\n",
        "utf-8",
    )
    nlp = train(dictionary=tmp_path / "d.csv")
    assert senses(nlp("Za kruh čekaju u redu.")) == ["niz"] * 2
    assert senses(nlp("Je li motor u redu?")) == ["dobro"] * 2
    assert [word.lemma for word in model_of(nlp).words] == ["u redu", "tući se"]
    narrowed = train(dictionary=tmp_path / "d.csv", words="tući se")
    assert narrowed.get_pipe("wsd_em").labels == ("borba",)


def test_a_phrase_is_reviewed_like_a_word(cli):
    Path("a.txt").write_text(TEXT, "utf-8")
    cli("train", "a.txt", CORPUS, "--words", "u redu:1,grad:1", "-o", "m")
    reviewer = Reviewer("m", "u redu")
    assert {line[2] for line in reviewer.word["lines"]} == {"u redu"}
    reviewer.do("reject", value="junk", lines=["za kruh"])
    reviewer.desk.update_model()
    nlp = spacy.load("m")
    assert (senses(nlp("Čeka u redu za kruh.")), len(senses(nlp("Sve je u redu.")))) == ([], 2)
    assert len(ask(nlp, "u redu")) == 1


def test_a_new_phrase_joins_in_retraining(induced):
    train([TEXT], words="glavni grad:1", nlp=induced, retrain=True)
    assert senses(induced("U glavnom gradu.")) == ["glavni grad#1"] * 2


def test_a_number_in_a_phrase_is_that_number(tmp_path):
    nlp = train(
        ["Bio je 1. svjetski rat, pa 2. svjetski rat."], words="1. svjetski rat,2. svjetski rat"
    )
    assert set(senses(nlp("U 2. svjetskom ratu, ne u 3. svjetskom ratu."))) == {"2. svjetski rat#1"}
    gold = labelled("Nakon 2. svjetskog rata.", "2. svjetskog rata", "x", "2. svjetski rat")
    assert evaluate(nlp, write_jsonl(tmp_path / "g.jsonl", [gold]))["coverage"] == 1


def test_an_english_phrase():
    nlp = train(["He kicked the bucket."], words="kick the bucket:1", lang="en")
    assert len(senses(nlp("She kicks the bucket, and he kicks the buckets."))) == 3


def test_a_sentence_is_no_phrase():
    with pytest.raises(WsdError, match="Separate targets with commas"):
        train(CORPUS, words="jedan dva tri četiri pet šest sedam osam devet")


@pytest.mark.parametrize(
    ("phrase", "text", "words"),
    [
        ("bacati oko", "Oko je stalno bacao na nju.", ["Oko", "bacao"]),
        ("prijeći granicu", "Granicu će sutra prijeći.", ["Granicu", "prijeći"]),
        ("o zaštiti okoliša", "Zakon o zaštiti okoliša.", ["o", "zaštiti", "okoliša"]),
        ("sati oko", "Ima samo oko.", []),
        ("domaći kruh", "Nema domaćeg kruha.", ["domaćeg", "kruha"]),
        ("vlastiti interes", "Interes je svačiji vlastiti.", []),
    ],
)
def test_only_a_verb_moves_whatever_a_word_ends_in(phrase, text, words):
    nlp = train([f"Ovdje stoji {phrase}."], words=f"{phrase}:1", vectors_weight=0)
    assert [token.text for token in nlp(text) if token._.sense] == words


@pytest.mark.parametrize("text", ["on/PRON se/PRON bojati/VERB", "bojati/VERB se/PRON"])
def test_a_phrase_with_a_tag_may_begin_with_any_of_its_words(tmp_path, text):
    rows = "word,sense,gloss,pos\nbojati se,strah,osjećati strah,VERB\n"
    (tmp_path / "d.csv").write_text(rows, "utf-8")
    nlp = train(dictionary=tmp_path / "d.csv")
    assert senses(nlp.get_pipe("wsd_em")(make_doc(nlp.vocab, text))) == ["strah"] * 2
    taught = train([make_doc(nlp.vocab, text)], dictionary=tmp_path / "d.csv")
    assert model_of(taught).word("bojati se").ids == ["strah"]
