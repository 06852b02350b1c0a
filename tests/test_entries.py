"""Entries: good examples, collocations, suggested phrases, and making one of those a target."""

import json
import math
import shutil
from pathlib import Path

import pytest
import spacy

from helpers import CORPUS, DICTIONARY, ROOT, TEXTS, labelled, make_doc, senses, write_jsonl
from reviewing import Reviewer, decisions
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.pipeline.component import find_tagger
from spacy_wsd_em.pipeline.folders import Opened, reading
from spacy_wsd_em.report.entries import entries
from spacy_wsd_em.workbench.frequencies import Frequencies
from spacy_wsd_em.workbench.store import Workbench

# Model-written
HEADS = """
Putnik je pokisnuo od glave do pete.
Stražar ga je odmjerio od glave do pete.
Djeca su se vratila blatna od glave do pete!
Od glave do pete bio je obučen u crno.
Starac je samo kimnuo glavom.
Majka je glavom polako kimnula prema vratima.
Svi su učenici kimnuli glavom, a učitelj je nastavio.
Zbog buke se cijelo jutro držala za glavu.
Trener se nakon poraza držao za glavu.
Navijači su se u čudu držali za glavu.
Glava kupusa stoji na stolu.
Na glavi nosi slamnati šešir.
Kip nema glavu ni ruke.
""".strip().splitlines()
SOAKED = "Pas je mokar od glave do pete."


def entry_of(nlp, lemma, examples=5):
    tagger = find_tagger(nlp)
    [entry] = entries(Opened(nlp, tagger, tagger.workbench), [tagger.senses.word(lemma)], examples)
    return entry


def stored_entry(lemma, model="m", examples=5):
    with reading(Path(model), None, None) as opened:
        [entry] = entries(opened, [opened.tagger.senses.word(lemma)], examples)
    return entry


def marked(example):
    return example.text[example.start : example.end]


def ranked(texts, word="most", **options):
    nlp = train(texts, words=f"{word}:1", vectors_weight=0, **options)
    return [example.text for example in entry_of(nlp, word, len(texts)).senses[0].examples]


@pytest.fixture
def glava(cli):
    Path("heads.txt").write_text("\n\n".join(HEADS), "utf-8")
    cli("train", CORPUS, "heads.txt", "--words", "glava:1,grad:2", "-o", "m")
    return Reviewer("m", "glava")


def make(reviewer, phrase, key="k"):
    reviewer.send({"key": key, "action": "phrase", "value": phrase})
    reviewer.desk.update_model()


GOOD = "Radnici su ljetos obnovili stari most preko rijeke."


@pytest.mark.parametrize(
    "bad",
    [
        "radnici su jučer obnovili stari most preko rijeke.",
        "Radnici su ljetos obnovili stari most preko",
        "Veliki stari kameni most preko rijeke u centru.",
        "Most je star.",
        "Radnici su ljetos sjebali stari most preko rijeke.",
        "Međutim radnici su obnovili stari most preko rijeke.",
        "Oni su ljetos obnovili njegov most preko rijeke.",
        "Radnici su ljetos prežbukali sedreni most preko rijeke.",
        "Radnici su 2019. obnovili most (vidi sliku 3) preko rijeke.",
        "Radnici su obnovili most | Naslovnica | Pišite nam danas.",
        "Radnici su obnovili most pa zatim i drugi most.",
        f"{GOOD[:-1]}{' i cestu do sela' * 6}.",
    ],
)
def test_a_good_example_comes_before_one_with_a_fault(bad):
    assert ranked([bad, GOOD]) == [GOOD, bad]


def test_english_examples_have_their_own_dangling_words():
    texts = [
        "However they crossed the old bridge before the storm.",
        "Two farmers crossed the old bridge before the storm.",
    ]
    assert ranked(texts, "bridge", lang="en") == texts[::-1]


def test_boilerplate_and_repetition_give_way():
    towns = "ribare", "turiste", "učenike", "vozače"
    formulas = [f"Ova stranica opisuje stari most preko rijeke za {x}." for x in towns]
    twin, other = GOOD.replace("ljetos", "jučer"), "Vojska je srušila most usred zime, bez najave."
    order = ranked([*formulas, GOOD, twin, other])
    assert other in order[:2] and not set(formulas) & set(order[:2])


def test_examples_have_their_sense_and_source_and_the_starred_come_first(cli, model):
    grad, before = Reviewer("m", "grad"), stored_entry("grad")
    lines = CORPUS.read_text("utf-8").splitlines()
    for own in before.senses:
        assert len(own.examples) == 5
        for example in own.examples:
            assert grad.tags[example.text] == own.sense.name and "grad" in marked(example).lower()
            assert lines[int(example.source.partition(":")[2]) - 1] == example.text
    worst = stored_entry("grad", examples=99).senses[0].examples[-2:]
    grad.do("star", lines=[example.text for example in worst])
    examples = stored_entry("grad").senses[0].examples
    assert {x.text for x in examples[:2]} == {x.text for x in worst}
    assert [example.starred for example in examples] == [True, True, False, False, False]
    assert cli("senses", "m", "grad", "--lines", 1).count("★") == 2


def test_log_dice_counts_the_whole_corpus_and_text_that_is_read_again_once(cli):
    bridges = ["Vidim drveni most.", "Gradimo drveni most.", "Nema drvenog mosta.", "To je most."]
    Path("a.txt").write_text("\n".join([*bridges, "Imam drveni stol."]), "utf-8")
    Path("b.txt").write_text("Drveni pod.\nDrveni konj.\nTu je most.", "utf-8")
    for files, previous, bridge, wooden in (
        (["a.txt"], ["--words", "most:1"], 4, 4),
        (["a.txt"], ["--from", "m"], 4, 4),
        (["b.txt"], ["--from", "m"], 5, 6),
    ):
        cli("train", *files, *previous, "-o", "m")
        [found] = stored_entry("most").senses[0].collocations
        assert (found.text, found.pattern, found.frequency) == ("drveni most", "before", 3)
        assert found.log_dice == round(14 + math.log2(2 * 3 / (bridge + wooden)), 2)


def test_tags_group_collocations_by_grammatical_pattern():
    vocab = spacy.blank("hr").vocab
    texts = [
        f"{who}/NOUN {text}"
        for who in ("otac", "sin")
        for text in ("ide/VERB na/ADP most/NOUN", "gradi/VERB nov/ADJ most/NOUN i/CCONJ put/NOUN")
    ]
    nlp = train([make_doc(vocab, text) for text in texts], words="most:1", vectors_weight=0)
    assert {x.pattern: x.text for x in entry_of(nlp, "most").senses[0].collocations} == {
        "VERB + ADP + ~": "ide na most",
        "ADJ + ~": "nov most",
        "~ + CCONJ + NOUN": "most i put",
    }


def test_phrases_are_suggested_whole_and_as_a_dictionary_names_them(cli, glava):
    phrases = {phrase.text: phrase for phrase in stored_entry("glava").phrases}
    counts = {text: phrase.frequency for text, phrase in phrases.items()}
    assert counts == {"od glave do pete": 4, "kimnuti glavom": 3, "držati se za glavu": 3}
    assert {marked(x).lower() for x in phrases["od glave do pete"].examples} == {"od glave do pete"}
    assert "[kimnuli glavom]" in cli("senses", "m", "glava").partition("kimnuti glavom (3)")[2]


def test_an_english_light_verb_begins_a_phrase():
    events = "wedding", "trial", "concert", "vote"
    texts = [
        f"The {x} {verb} place today."
        for x, verb in zip(events, ["takes", "took"] * 2, strict=True)
    ]
    nlp = train([*texts, *TEXTS, "A quiet place."], lang="en", words="place:1", vectors_weight=0)
    assert any(x.text.startswith("take place") for x in entry_of(nlp, "place").phrases)


def test_the_page_and_the_command_have_one_entry(cli, glava):
    with reading(Path("m"), None, None) as opened:
        made = list(entries(opened, opened.tagger.senses.words))
    for entry in made:
        shown = glava.desk.show(entry.word.lemma, None, None, entry=True)["entry"]
        assert [x["text"] for x in shown["phrases"]] == [x.text for x in entry.phrases]
        for own in entry.senses:
            sent = shown["senses"][own.sense.id]
            assert sent["examples"] == [(x.line, x.start, x.end) for x in own.examples]
            assert [x[3] for x in sent["collocations"]] == [x.log_dice for x in own.collocations]


def test_words_with_no_lines_have_their_senses_alone(cli, glava):
    cli("train", "--dictionary", DICTIONARY, "-o", "d")
    assert [own.examples for own in stored_entry("grad", "d").senses] == [[], []]
    Path("m.workbench").unlink()
    entry = stored_entry("grad")
    assert sum(own.frequency for own in entry.senses) == entry.frequency == 33
    assert "collocations: od glave do pete\n" in cli("senses", "m", "glava")


def test_a_workbench_with_no_frequencies_gives_entries(cli):
    shutil.copytree(ROOT / "tests/format_1/model", "model")
    cli("train", "--from", "model", "-o", "model")
    assert all(own.examples for own in stored_entry("grad", "model").senses)


@pytest.mark.parametrize(
    ("phrase", "text"),
    [("od glave do pete", SOAKED), ("držati se za glavu", "Za glavu se drži i otac.")],
)
def test_a_suggestion_becomes_a_target_that_outlasts_retraining(cli, glava, phrase, text):
    count = next(x.frequency for x in stored_entry("glava").phrases if x.text == phrase)
    make(glava, phrase)
    for corpus in (None, [], [CORPUS, "heads.txt"]):
        if corpus is not None:
            cli("train", *corpus, "--from", "m", "-o", "m")
        assert senses(spacy.load("m")(text)) == [f"{phrase}#1"] * 4
        word, own = stored_entry("glava"), stored_entry(phrase)
        assert (own.frequency, own.lines) == (count, count)
        assert word.frequency == word.lines == len(HEADS) - count
        assert phrase not in [x.text for x in word.phrases]
        assert all(marked(x).endswith(("pete", "glavu")) for x in own.senses[0].examples)


def test_decided_lines_stay_with_their_word(glava):
    glava.do("add", "tijelo", "tijelo", ["Putnik"])
    glava.do("star", lines=["Stražar"])
    before = decisions("m", "glava")
    make(glava, "od glave do pete")
    assert decisions("m", "glava") == before
    assert senses(spacy.load("m")(HEADS[0])) == ["tijelo"]
    assert any(x.starred for own in stored_entry("glava").senses for x in own.examples)


def test_undo_gives_the_lines_back_and_redo_takes_them_again(cli, glava):
    def rows():
        with (bench := Workbench.open(Path("m.workbench"))).transaction(writing=False):
            return bench.occurrences("glava").tobytes(), bench.word("glava").occurrences

    before = rows()
    make(glava, "od glave do pete")
    make(glava, "od glave do pete")  # the page may send a step twice
    key = (phrase := Reviewer("m", "od glave do pete")).do("rename", "od glave do pete#1", "sav")
    with pytest.raises(WsdError, match="decisions of its own"):
        glava.turn("k", 1)
    phrase.turn(key, 1)
    for turn, expected in ((1, ["glava#1"]), (2, ["od glave do pete#1"] * 4)):
        (restarted := Reviewer("m", "glava")).turn("k", turn)
        restarted.desk.update_model()
        assert senses(spacy.load("m")(SOAKED)) == expected
        assert (rows() == before) == (turn == 1)


def test_a_phrase_takes_its_lines_from_each_of_its_words(cli):
    Path("heads.txt").write_text("\n\n".join([*HEADS, "Ne kimnu ni jednom."]), "utf-8")
    cli("train", CORPUS, "heads.txt", "--words", "glava:1,kimnuti:1", "-o", "m")
    before = stored_entry("kimnuti")
    make(glava := Reviewer("m", "glava"), "kimnuti glavom")
    assert stored_entry("kimnuti").lines == before.lines - 3
    glava.turn("k", 1)
    assert stored_entry("kimnuti").senses[0].examples == before.senses[0].examples


@pytest.mark.parametrize(
    ("phrase", "message"),
    [("preko glave", "No undecided line"), ("šešir", "one word"), ("!", "not a word or a phrase")],
)
def test_a_phrase_that_cannot_be_made_changes_nothing(glava, phrase, message):
    before = Path("m.workbench").read_bytes()
    with pytest.raises(WsdError, match=message):
        make(glava, phrase)
    assert Path("m.workbench").read_bytes() == before


@pytest.mark.parametrize(
    ("phrase", "line", "span", "count"),
    [
        ("od glave do pete", 0, "od glave do pete", 4),
        ("kimnuti glavom", 5, "glavom polako kimnula", 3),
    ],
)
def test_one_label_on_a_new_phrase_brings_its_other_lines(cli, glava, phrase, line, span, count):
    label = labelled(HEADS[line], span, f"{phrase}#1", phrase)
    cli("train", "--from", "m", "--labels", write_jsonl("l.jsonl", [label]), "-o", "m")
    assert (stored_entry(phrase).lines, stored_entry("glava").lines) == (count, len(HEADS) - count)


def test_a_sample_that_fills_up_again_is_no_new_text(cli):
    def total():
        with (bench := Workbench.open(Path("m.workbench"))).transaction(writing=False):
            return Frequencies.read(bench.db).counts.sum(), bench.word("glava").occurrences

    Path("heads.txt").write_text("\n\n".join(HEADS), "utf-8")
    cli("train", "heads.txt", "--words", "glava:1", "--set", "max_contexts=8", "-o", "m")
    before = total()
    cli("train", "heads.txt", "--from", "m", "--set", "max_contexts=20", "-o", "m")
    assert total() == before


def test_the_json_of_a_word_has_its_entry(cli):
    cli("train", CORPUS, "--words", "rak:2", "-o", "m")
    text, rows = cli("senses", "m", "rak"), json.loads(cli("senses", "m", "rak", "--json"))
    for row in rows:
        first = row["examples"][0]
        assert f"[{first['text'][first['start'] : first['end']]}]" in text
        assert first["source"] in text and all(x["text"] in text for x in row["patterns"])
    assert "rak pluća" in [phrase["text"] for phrase in rows[0]["phrases"]]


def test_a_verb_has_its_preposition_and_its_object_but_not_its_subject():
    topics = "novcu", "zabuni", "prijevari", "ljubavi", "časti"
    texts = [f"Ovdje se radi o {x}." for x in topics]
    texts += [f"{x} raditi čuda." for x in ("Liječnici će", "Ne možemo", "Znanost zna")]
    texts += [f"{x} je radila mlada djevojka." for x in ("Ondje", "Nedjeljom", "Noću", "Ljeti")]
    nlp = train([*texts, *TEXTS], words="raditi:1", vectors_weight=0)
    phrases = {x.text: x.frequency for x in entry_of(nlp, "raditi").phrases}
    assert (phrases["raditi se o"], phrases["raditi čuda"]) == (5, 3)
    assert "raditi djevojka" not in phrases


def test_an_example_is_cited_by_its_document_and_its_sentence(cli):
    Path("t.txt").write_text(f"Nema ničega.\n\nPrva je kratka.\nI druga. {GOOD}\n", "utf-8")
    cli("train", "t.txt", "--words", "most:1", "-o", "m")
    assert "(t.txt:3, sentence 3)" in cli("senses", "m", "most")
    cli("export", "m", "--format", "tei-lex0", "-o", "t.xml")
    assert "<bibl>t.txt:3, sentence 3</bibl>" in Path("t.xml").read_text("utf-8")
