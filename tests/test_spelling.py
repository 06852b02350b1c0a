"""Cyrillic, and text with no diacritics, give the senses of the standard spelling."""

import json
import pickle
import re
import shutil

import pytest
import spacy
from spacy.tokens import Doc

from helpers import CITY, CORPUS, HAIL, RECORDS, ROOT, model_of, senses, write_jsonl
from spacy_wsd_em import evaluate, train
from spacy_wsd_em.text import to_cyrillic, without_diacritics

LINES = "Država je kupila kuću. Koža je suha i žuta. Koza pase travu pored kuće. Među je preorao."


def respelled(text, spell):
    def word(found):
        return spell(found[0].lower()).title() if found[0].istitle() else spell(found[0])

    return re.sub(r"\w+", word, text)


def outcome(nlp, text):
    return [(t.i, t._.sense, round(t._.sense_prob, 4)) for t in nlp(text) if t._.sense]


@pytest.mark.parametrize("spell", [to_cyrillic, without_diacritics])
@pytest.mark.parametrize("text", [CITY, HAIL])
def test_the_same_evidence_in_any_spelling(induced, spell, text):
    doc = induced(typed := respelled(text, spell))
    assert typed != text and doc.text == typed
    assert outcome(induced, typed) == outcome(induced, text) != []


@pytest.mark.parametrize("lang", ["hr", "sr", "bs"])
@pytest.mark.parametrize("spell", [str, to_cyrillic, without_diacritics])
def test_any_spelling_trains_and_names_a_target(cli, tmp_path, lang, spell):
    (tmp_path / "a.txt").write_text(respelled(LINES, spell), "utf-8")
    cli("train", "a.txt", "--lang", lang, "--words", f"{spell('država')}:1,kuća:1", "-o", "m")
    nlp = spacy.load("m")
    for text in ("Država je kupila kuću.", "Drzava je kupila kucu.", "Држава је купила кућу."):
        assert senses(nlp(text)) == ["država#1", "kuća#1"]
    assert "država#1" in cli("senses", "m", spell("država"))
    [span, _] = json.loads(cli("tag", "m", "a.txt", "--format", "jsonl"))["spans"][:2]
    assert (span["start"], span["text"]) == (0, respelled("Država", spell))


def test_a_goat_is_skin_only_where_diacritics_are_missing():
    skin, goat = (train([LINES], words=f"{word}:1") for word in ("koža", "koza"))
    for text in ("Koza pase travu.", "Koza je kraj kuće.", "Ona ima kuću. Koza pase travu."):
        assert (senses(skin(text)), senses(goat(text))) == ([], ["koza#1"])
    assert (senses(skin("Koža je suha.")), senses(goat("Koža je suha."))) == (["koža#1"], [])
    bare = "Njezina koza je njezna i mozda osjetljiva."
    assert (senses(skin(bare)), senses(goat(bare))) == (["koža#1"], ["koza#1"])


def test_one_post_without_diacritics_among_others():
    nlp = train([LINES], words="država:1,koža:1")
    assert senses(nlp("Koza je kraj kuće.\nDrzava prodaje kozu.")) == ["država#1", "koža#1"]


def test_a_rare_target_needs_no_other_sign_of_missing_diacritics():
    nlp = train(["Kupila je pokrivač. Poslužite juhu."], words="pokrivač:1,poslužiti:1")
    assert senses(nlp("Posluzite ih bez pokrivaca.")) == ["poslužiti#1", "pokrivač#1"]


@pytest.mark.parametrize("lang", ["sr", "bs"])
def test_a_lemma_that_has_lost_its_l(lang):
    nlp = train(["Sto je od drveta. Sede za stolom."], words="sto:1", lang=lang)
    assert senses(nlp("Stolovi su tu, a mi za stolom.")) == ["sto#1", "sto#1"]


def test_serbian_go_is_naked_and_never_a_goal():
    forms = spacy.blank("sr").add_pipe("light_lemmatizer").readings.forms["go"]
    assert "goloj" in forms and "golovi" not in forms


def test_a_rare_word_without_diacritics_is_evidence(induced):
    marked, plain = map(induced, ("Grad ima željezničku stanicu.", "Grad ima zeljeznicku stanicu."))
    assert plain[2].lemma_ == marked[2].lemma_ == "željeznički"
    assert plain[0]._.sense_prob == marked[0]._.sense_prob


def test_croatian_sto_is_no_table():
    nlp = train(["Stol je od drveta. Sjede za stolom."], words="stol:1")
    assert senses(nlp("Sto kuna je na stolu.")) == ["stol#1"]


def test_dj_stands_for_đ():
    nlp = train(["Građanin je došao. Građani su došli."], words="građanin:1")
    assert senses(nlp("Dosao je jedan gradjanin.")) == ["građanin#1"]


def test_labels_in_cyrillic(tmp_path):
    def in_cyrillic(record):
        text, [span] = record["text"], record["spans"]
        start, end = (len(respelled(text[: span[key]], to_cyrillic)) for key in ("start", "end"))
        moved = span | {"start": start, "end": end, "lemma": to_cyrillic(span["lemma"])}
        return {"text": respelled(text, to_cyrillic), "spans": [moved]}

    labels = write_jsonl(tmp_path / "l.jsonl", map(in_cyrillic, RECORDS))
    nlp = train(labels=labels, lang="sr")
    assert senses(nlp(HAIL)) == ["tuča"] and evaluate(nlp, labels)["accuracy"] == 1


def test_a_files_own_cyrillic_lemmas():
    nlp = train([LINES], words="kuća:1", lang="sr")
    doc = Doc(nlp.vocab, ["Купио", "кућу"], lemmas=["купити", "кућа"], pos=["VERB", "NOUN"])
    assert senses(doc := nlp(doc)) == ["kuća#1"] and doc[1].lemma_ == "кућа"


def test_serbian_function_words_in_both_scripts():
    lines = [f"Posle toga uvek {x} ovde takođe stvar." for x in "vidi kupi nosi traži".split()]
    for spell in (str, to_cyrillic):
        nlp = train([respelled(line, spell) for line in lines], lang="sr", min_count=3)
        assert [word.lemma for word in model_of(nlp).words] == ["stvar"]


def test_a_cyrillic_abbreviation_ends_no_sentence():
    nlp = train(CORPUS, words="grad:1", lang="sr")
    assert len(list(nlp("Дошао је др. Петровић. Отишао је.").sents)) == 2


def test_respelling_survives_processes_and_memory_zones(induced):
    typed, expected = respelled(HAIL, to_cyrillic), senses(induced(HAIL))
    assert senses(pickle.loads(pickle.dumps(induced))(typed)) == expected
    for _ in range(2):
        with induced.memory_zone():
            assert senses(induced(typed)) == expected


def test_an_older_model_keeps_its_words_as_they_were_typed(cli):
    shutil.copytree(ROOT / "tests/format_1/model", "model")
    cli("rename", "model", "grad#1", "naselje")
    assert spacy.load("model")("Drzava")[0].lemma_ != "država"


def test_a_rename_in_another_spelling_reaches_the_workbench():
    nlp = train([LINES], words="država:1")
    model_of(nlp).rename("drzava", "država#1", "zemlja")
    train([LINES], nlp=nlp, retrain=True)
    assert senses(nlp("Država je velika.")) == ["zemlja"]
