"""A decision does what it says, in this round and in every later one."""

import json
import random
import re
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc

from helpers import (
    CITY,
    CORPUS,
    DICTIONARY,
    HAIL,
    LABELS,
    RECORDS,
    TEXTS,
    UNSEEN,
    copy_model,
    decided,
    labelled,
    model_of,
    results,
    sense,
    senses,
    snapshot,
    with_sense,
    write_jsonl,
)
from reviewing import Reviewer
from spacy_wsd_em import WsdError, evaluate, explain, train

ODD = "Pao je Stari grad Dubovac pod opsadom."
UNSEEN_RECORDS = list(srsly.read_jsonl(UNSEEN))


def texts_of(*labels):
    return [record["text"] for label in labels for record in with_sense(label)]


def unseen(nlp, label):
    """The senses that new sentences with this meaning get."""
    return set(decided(nlp, [r for r in UNSEEN_RECORDS if r["spans"][0]["label"] == label]))


def topic_lines(topic, size, seed=0):
    """Lines of "meta" with words of one topic, and a few that all topics share."""
    rng = random.Random(f"{topic}{seed}")
    own, shared = ([f"{t}{a}{b}x" for a in "bcdfg" for b in "aeiou"] for t in (topic, "z"))
    return [
        " ".join(["meta", *rng.sample(own, 4), *rng.sample(shared, 3)]) + "." for _ in range(size)
    ]


def as_labels(path, texts, label):
    return write_jsonl(path / "labels.jsonl", [labelled(t, "meta", label, "meta") for t in texts])


def share(nlp, texts, name):
    return sum(senses(doc) == [name] for doc in nlp.pipe(texts)) / len(texts)


def test_rename_and_merge_are_saved(induced, tmp_path):
    model, before = model_of(induced), model_of(induced).id
    model.rename("grad", "grad#2", "led")
    model.merge("virus", "virus#2", into="virus#1")
    assert sense(induced, HAIL) == "led"
    induced.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert sense(nlp, HAIL) == "led"
    assert results([nlp("Virus na računalu")]) == [(0, "virus#1", 1.0)]
    assert model_of(nlp).id != before


def test_a_name_that_came_back_is_still_taken(induced):
    model = model_of(induced)
    for name in ("prvo", "drugo", "prvo"):
        model.rename("grad", "grad#1", name)
    for name in ("prvo", " prvo", "pr\u00advo"):
        with pytest.raises(WsdError, match="another sense"):
            model.rename("grad", "grad#2", name)
    model.rename("grad", "grad#2", "drugo")
    model.rename("grad", "grad#2", "treće")
    assert model.word("grad").sense("drugo").id == "grad#2"


def test_a_name_cannot_mean_two_senses(induced):
    model = model_of(induced)
    with pytest.raises(WsdError, match="another sense"):
        model.rename("grad", "grad#1", "grad#2")
    model.merge("grad", "grad#2", into="grad#1")
    with pytest.raises(WsdError, match="no sense 'grad#3'"):
        model.rename("grad", "grad#3", "x")


@pytest.mark.parametrize(("examples", "corpus"), [(200, None), (200, CORPUS), (0, CORPUS)])
def test_a_review_of_one_word_leaves_the_others_as_they_were(examples, corpus, tmp_path):
    nlp = train(CORPUS, words="grad:2,rak:2,virus:2", examples=examples)
    others = texts_of("bolest", "životinja", "zaraza", "program")
    before = results(nlp.pipe(others))
    review = [
        {"word": "grad", "rename": "grad#1", "to": "naselje"},
        labelled(ODD, "grad", "utvrda", "grad"),
    ]
    train(corpus, labels=write_jsonl(tmp_path / "review.jsonl", review), nlp=nlp, retrain=True)
    assert results(nlp.pipe(others)) == before
    assert [sense(nlp, text) for text in (CITY, HAIL, ODD)] == ["naselje", "grad#2", "utvrda"]
    assert model_of(nlp).word("rak").occurrences == 30


def test_corrections_hold_against_the_evidence_and_through_later_rounds(named, tmp_path):
    for text, label in ((HAIL, "naselje"), (CITY, "tuča")):
        review = write_jsonl(tmp_path / "review.jsonl", [labelled(text, " grad", label, "grad")])
        train(labels=review, nlp=named, retrain=True)
    assert results([named(f"{HAIL} {CITY}")]) == [(8, "naselje", 1), (99, "tuča", 1)]
    assert evaluate(named, UNSEEN)["accuracy"] > 0.9
    assert "was labelled" in str(explain(named, named(HAIL)[2]))


@pytest.mark.parametrize("examples", [200, 0])
def test_every_label_holds_however_many_and_however_contrary(examples, tmp_path):
    corpus, rng = topic_lines("k", 300) + topic_lines("l", 300), random.Random(0)
    nlp, decisions = train(corpus, words="meta:2", examples=examples, max_contexts=100), {}
    for round in range(4):
        texts = rng.sample(corpus, 80) + topic_lines("m", 20, round)
        new = {t: labelled(t, "meta", rng.choice(["meta#1", "meta#2", "treće"])) for t in texts}
        decisions |= new
        labels = write_jsonl(tmp_path / "l.jsonl", new.values())
        train(corpus + topic_lines("k", 50, round + 1), labels=labels, nlp=nlp, retrain=True)
    records = list(decisions.values())
    assert len(records) > 300
    assert decided(nlp, records) == [record["spans"][0]["label"] for record in records]


def test_a_decided_line_is_found_even_where_its_form_is_another_words(tmp_path):
    texts = {"Ona kosi travu.": "kositi", "On kosi sijeno.": "kositi", "Cvijet u kosi.": "kosa"}
    records = [labelled(text, "kosi", lemma.upper(), lemma) for text, lemma in texts.items()]
    nlp = train(labels=write_jsonl(tmp_path / "l.jsonl", records))
    assert decided(nlp, records) == ["KOSITI", "KOSITI", "KOSA"]


def test_words_with_digits_still_tell_lines_apart(named, tmp_path):
    names = {"H5N1": "zaraza", "Win32": "program"}
    records = [labelled(f"Virus {name} se širi.", "Virus", label) for name, label in names.items()]
    train(labels=write_jsonl(tmp_path / "l.jsonl", records), nlp=named, retrain=True)
    assert decided(named, records) == ["zaraza", "program"]


def test_a_label_reaches_a_line_that_had_other_tokens_in_its_corpus(tmp_path):
    nlp = train(CORPUS, words="grad:2")
    words, spaces = ["NATO", "-", "ov", "grad", "uništio", "usjeve"], [0, 0, 1, 1, 1, 0]
    doc = Doc(nlp.vocab, words, list(map(bool, spaces)))
    train([doc.copy()], nlp=nlp, retrain=True)
    review = write_jsonl(tmp_path / "r.jsonl", [labelled(doc.text, "grad", "grad#1")])
    train(labels=review, nlp=nlp, retrain=True)
    assert senses(nlp(doc)) == senses(nlp(doc.text)) == ["grad#1"]


def test_the_papers_configs_do_not_look_lines_up(tmp_path):
    labels = write_jsonl(tmp_path / "l.jsonl", [*RECORDS, labelled(HAIL, "gradom", "naselje")])
    nlp = train(labels=labels, config="toman_jezek", lang="hr", stop_words=None)
    assert nlp(HAIL)[2]._.sense_prob < 1
    assert evaluate(nlp, LABELS)["trained_on"] == len(RECORDS)


@pytest.mark.parametrize("examples", [200, 0])
def test_a_new_sense_takes_its_like_and_leaves_the_rest(examples, tmp_path):
    corpus = topic_lines("k", 500) + topic_lines("l", 400) + topic_lines("m", 60)
    nlp = train(corpus, words="meta:1", examples=examples)
    train(corpus, labels=as_labels(tmp_path, topic_lines("m", 4, 1), "novo"), nlp=nlp, retrain=True)
    for round in range(4):  # and later rounds neither feed it nor starve it
        assert share(nlp, topic_lines("m", 100, 9), "novo") > 0.8
        assert share(nlp, topic_lines("k", 100, 9) + topic_lines("l", 100, 9), "novo") < 0.03
        labels = as_labels(tmp_path, topic_lines("kl"[round % 2], 1, round + 2), "meta#1")
        train(corpus, labels=labels, nlp=nlp, retrain=True)


def blurred_lines(topic, size, seed=0):
    """Like `topic_lines`, with so few words of the topic that weak fits lose a small sense."""
    return [re.sub(r" \w+ \w+", "", line, count=1) for line in topic_lines(topic, size, seed)]


@pytest.mark.parametrize("confirmed", [1, 12])
def test_confirming_lines_moves_no_others(confirmed, tmp_path):
    corpus = blurred_lines("k", 800) + blurred_lines("l", 150) + blurred_lines("m", 50)
    nlp, fresh = train(corpus, words="meta:3"), [x for t in "klm" for x in blurred_lines(t, 50, 9)]
    before = [sense(nlp, text) for text in fresh]
    records = [labelled(text, "meta", sense(nlp, text)) for text in corpus[::80][:confirmed]]
    train(labels=write_jsonl(tmp_path / "r.jsonl", records), nlp=nlp, retrain=True)
    assert len(set(before)) == 3
    assert [sense(nlp, text) for text in fresh] == before


def test_a_reviewed_sense_can_be_split(cli):
    Path("c.txt").write_text("\n".join(x for t in "klm" for x in blurred_lines(t, 300)))
    cli("train", "c.txt", "--words", "meta:1", "-o", "m")
    records = [labelled(text, "meta", "meta#1") for text in blurred_lines("k", 8)]
    records += [labelled(text, "meta", "drugo") for t in "lm" for text in blurred_lines(t, 5)]
    cli("train", "--from", "m", "--labels", write_jsonl("r.jsonl", records), "-o", "m")
    cli("split", "m", "drugo")
    nlp = spacy.load("m")
    first = [sense(nlp, blurred_lines(topic, 1, 8)[0]) for topic in "klm"]
    assert sorted(first) == ["drugo", "meta#1", "meta#2"]
    for topic, name in zip("klm", first, strict=True):
        assert share(nlp, blurred_lines(topic, 100, 9), name) > 0.9


def test_a_dictionarys_sense_can_be_split(tmp_path):
    glosses = {"prvo": topic_lines("k", 1, 5), "drugo": topic_lines("l", 1) + topic_lines("m", 1)}
    rows = (f"meta,{name},{' | '.join(examples)}\n" for name, examples in glosses.items())
    (tmp_path / "d.csv").write_text("word,sense,examples\n" + "".join(rows))
    corpus = [line for topic in "klm" for line in topic_lines(topic, 200)]
    nlp = train(corpus, dictionary=tmp_path / "d.csv")
    train(nlp=nlp, retrain=True, words="meta:3")
    found = [{sense(nlp, text) for text in topic_lines(topic, 30, 9)} for topic in "klm"]
    assert found[0] == {"prvo"}
    assert sorted(map(sorted, found[1:])) == [["drugo"], ["meta#1"]]


def test_a_merged_id_is_not_taken_for_the_sense_that_it_joined(cli, model):
    cli("merge", "m", "grad#1", "grad#2")
    assert "merged into grad#1" in cli("split", "m", "grad#2", fails=True)
    assert "merged into grad#1" in cli("rename", "m", "grad#2", "tuča", fails=True)


def test_a_sense_of_one_line_does_not_spell_that_line_out(tmp_path):
    records = [*RECORDS, labelled("Turisti, muzej, oluja i grad.", "grad", "tajna")]
    word = model_of(train(labels=write_jsonl(tmp_path / "l.jsonl", records))).word("grad")
    assert word.sense("tuča").telling_words and not word.sense("tajna").telling_words


def test_a_workbench_without_text_restores_its_model_and_exports_no_labels(cli):
    cli("train", "--labels", LABELS, "--set", "examples=0", "-o", "m")
    cli("train", "--from", "m.workbench", "-o", "again")
    assert sense(spacy.load("again"), HAIL) == "tuča"
    Path("earlier.jsonl").write_text("mine")
    assert "no decided line" in cli("export", "m", "--labels", "-o", "earlier.jsonl", fails=True)
    assert Path("earlier.jsonl").read_text() == "mine"


def test_a_full_review_overrules_the_first_grouping(tmp_path):
    nlp = train(topic_lines("k", 200) + topic_lines("l", 100), words="meta:1")
    records = [labelled(text, "meta", "meta#1") for text in topic_lines("k", 6)]
    records += [labelled(text, "meta", "drugo") for text in topic_lines("l", 4)]
    train(labels=write_jsonl(tmp_path / "r.jsonl", records), nlp=nlp, retrain=True)
    assert share(nlp, topic_lines("l", 100, 9), "drugo") > 0.95
    assert share(nlp, topic_lines("k", 100, 9), "meta#1") > 0.95


def test_many_labels_for_one_sense_do_not_drown_the_other(tmp_path):
    nlp = train(CORPUS, words="grad:2")
    review = [r | {"spans": [r["spans"][0] | {"label": "grad#1"}]} for r in with_sense("naselje")]
    train(labels=write_jsonl(tmp_path / "review.jsonl", review), nlp=nlp, retrain=True)
    assert unseen(nlp, "tuča") == {"grad#2"}


def test_ids_keep_their_meaning_when_the_shares_flip():
    nlp = train(topic_lines("k", 200) + topic_lines("l", 100), words="meta:2", max_contexts=300)
    train(topic_lines("l", 2000, 1), nlp=nlp, retrain=True)
    [word] = model_of(nlp).words
    assert (word.contexts, word.occurrences) == (300, 2300)
    assert word.sense("meta#2").share > 0.8
    assert share(nlp, topic_lines("k", 100, 9), "meta#1") > 0.95
    assert share(nlp, topic_lines("l", 100, 9), "meta#2") > 0.95


def test_a_retired_id_is_never_used_again():
    nlp = train(texts_of("naselje"), words="grad:2", background=CORPUS)
    model_of(nlp).merge("grad", "grad#2", into="grad#1")
    train(TEXTS, nlp=nlp, retrain=True, words="grad:2,rak:2")
    assert (sense(nlp, CITY), sense(nlp, HAIL)) == ("grad#1", "grad#3")
    assert model_of(nlp).word("grad").retired == ["grad#2"]
    assert len(model_of(nlp).word("rak").senses) == 2


def test_a_merge_survives_a_refit(induced, tmp_path):
    model_of(induced).merge("grad", "grad#2", into="grad#1")
    review = write_jsonl(tmp_path / "r.jsonl", [labelled(ODD, "grad", "utvrda", "grad")])
    train(labels=review, nlp=induced, retrain=True)
    assert unseen(induced, "tuča") == unseen(induced, "naselje") == {"grad#1"}


def test_a_higher_k_divides_the_sense_that_is_two():
    corpus = topic_lines("k", 300) + topic_lines("l", 100) + topic_lines("m", 80)
    nlp = train(corpus, words="meta:1")
    train(nlp=nlp, retrain=True, words="meta:3")
    found = [{sense(nlp, text) for text in topic_lines(topic, 30, 9)} for topic in "klm"]
    assert found[0] == {"meta#1"}
    assert sorted(map(sorted, found[1:])) == [["meta#2"], ["meta#3"]]
    with pytest.raises(WsdError, match="For fewer"):
        train(nlp=nlp, retrain=True, words="meta:2")


def test_split_keeps_the_id_with_its_labels_and_every_label(cli):
    cli("train", CORPUS, "--words", "grad:1,rak:2", "-o", "m")
    records = with_sense("tuča")[:2] + with_sense("naselje")[:1]
    records = [r | {"spans": [r["spans"][0] | {"label": "grad#1"}]} for r in records]
    cli("train", "--from", "m", "--labels", write_jsonl("l.jsonl", records), "-o", "m")
    assert "grad#2" in cli("split", "m", "grad#1")
    for _ in range(2):
        nlp = spacy.load("m")
        assert (unseen(nlp, "tuča"), unseen(nlp, "naselje")) == ({"grad#1"}, {"grad#2"})
        assert decided(nlp, records) == ["grad#1"] * 3
        cli("train", "--from", "m", "--set", "smoothing_strength=0.2", "-o", "m")


def test_a_sense_with_only_labelled_lines_is_not_split(cli):
    cli("train", "--labels", LABELS, "-o", "m")
    assert "too few unlabelled lines" in cli("split", "m", "tuča", fails=True)


def test_a_dictionary_is_remembered_and_can_be_revised(tmp_path):
    nlp = train(CORPUS, dictionary=DICTIONARY)
    review = write_jsonl(tmp_path / "r.jsonl", [labelled(ODD, "grad", "utvrda", "grad")])
    train(labels=review, nlp=nlp, retrain=True)
    assert evaluate(nlp, UNSEEN)["accuracy"] > 0.9
    (tmp_path / "d.csv").write_text("word,sense,gloss\ngrad,utvrda,zidine i kule\n", "utf-8")
    train(dictionary=tmp_path / "d.csv", nlp=nlp, retrain=True)
    assert sense(nlp, "Grad ima zidine i kule.") == "utvrda"
    assert model_of(nlp).word("grad").sense("tuča").gloss.startswith("zrna")


def test_a_model_alone_keeps_the_senses_that_only_a_gloss_taught(tmp_path):
    train(dictionary=DICTIONARY).to_disk(tmp_path / "m")
    review = write_jsonl(tmp_path / "r.jsonl", [labelled(CITY, "grada", "naselje")])
    nlp = train(labels=review, nlp=spacy.load(tmp_path / "m"), retrain=True)
    assert sense(nlp, "Iz oblaka pada grad, zrna leda.") == "tuča"


def test_new_senses_grow_from_new_text():
    nlp = train(topic_lines("k", 200), words="meta:1", background=topic_lines("l", 200, 5))
    train(topic_lines("l", 100), nlp=nlp, retrain=True, new_senses=True)
    assert share(nlp, topic_lines("k", 50, 9), "meta#1") > 0.95
    assert share(nlp, topic_lines("l", 50, 9), "meta#1") < 0.05


def test_a_window_that_leaves_the_sentence_keeps_its_neighbours():
    texts = [f"{line[5:].capitalize()} Meta." for t in "kl" for line in topic_lines(t, 60)]
    options = {"words": "meta:2", "boundary": "document", "window": 7, "deduplicate": False}
    nlp = train(texts, **options)
    train(nlp=nlp, retrain=True, window=6)
    assert sense(nlp, texts[0]) != sense(nlp, texts[-1])
    with pytest.raises(WsdError, match="Name the corpus"):
        train(nlp=nlp, retrain=True, window=9)
    train(texts, nlp=nlp, retrain=True, window=9)
    assert model_of(nlp).word("meta").contexts == 120


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "terms=forms"], "terms cannot change"),
        (["--set", "near_weight=0"], "Views cannot be turned"),
        (["--words", "vinograd"], "new target.*Name the corpus"),
        (["--words", "grad:1"], "For fewer"),
        (["--words", "grad:200"], "too few unlabelled lines for 200"),
        (["--labels", "bad.jsonl"], "no sense 'rak#9'"),
        (["--labels", "foreign.jsonl"], "review of another model"),
    ],
)
@pytest.mark.parametrize("output", ["m", "fork"])
def test_a_refused_retrain_changes_nothing(cli, model, arguments, message, output):
    good = [{"word": "grad", "rename": "grad#2", "to": "tuča"}, labelled(ODD, "grad", "utvrda")]
    write_jsonl("good.jsonl", good)
    write_jsonl("bad.jsonl", [{"word": "rak", "rename": "rak#9", "to": "x"}])
    write_jsonl("foreign.jsonl", [good[0] | {"lineage": "0123"}])
    before = snapshot()
    error = cli(
        "train", "--from", "m", "--labels", "good.jsonl", *arguments, "-o", output, fails=True
    )
    assert re.search(message, error)
    assert snapshot() == before


def test_a_refused_retrain_in_python_changes_nothing(induced):
    train(nlp=induced, retrain=True)
    before = induced.to_bytes()
    with pytest.raises(WsdError, match="too few"):
        train(labels=LABELS, nlp=induced, retrain=True, window=3, words="grad:200")
    assert induced.to_bytes() == before
    assert len(model_of(train(nlp=induced, retrain=True)).senses) == 8


def test_edits_need_a_previous_model(tmp_path):
    with pytest.raises(WsdError, match="--from"):
        train(labels=write_jsonl(tmp_path / "r.jsonl", [{"word": "a", "merge": "b", "to": "c"}]))


def test_the_command_lists_what_changed_and_a_second_time_changes_nothing(cli, model):
    review = [{"word": "rak", "merge": "rak#2", "to": "rak#1"}, labelled(ODD, "grad", "utvrda")]
    command = "train", "--from", "m", "--labels", write_jsonl("r.jsonl", review), "-o", "m"
    out = cli(*command)
    assert "Kept (7): grad#1, grad#2, rak#1," in out
    assert "Added (1): utvrda (grad)\nRetired (1): rak#2\n" in out
    before = snapshot("m")
    assert "Added (0)" in cli(*command)
    assert snapshot("m") == before
    assert "utvrda" in json.loads(Path("m/meta.json").read_bytes())["labels"]["wsd_em"]


@pytest.mark.parametrize("labels", [None, LABELS])
@pytest.mark.parametrize("has_workbench", [True, False])
def test_a_typed_definition_is_no_training_data(cli, labels, has_workbench):
    train(CORPUS, labels=labels, words="grad:2", workbench="m.workbench").to_disk("m")
    copy_model("m", "undefined")
    grad = Reviewer("m", "grad")
    grad.do("define", "naselje" if labels else "grad#1", "oluja, led, vinogradi i usjevi")
    grad.desk.update_model()
    for name in ("m", "undefined"):
        if not has_workbench:
            Path(f"{name}.workbench").unlink()
        cli("train", CORPUS, "--from", name, "--set", "decay_rate=0.6", "-o", name)
    texts = [CITY, HAIL, "Grad, oluja i led."]
    assert results(spacy.load("m").pipe(texts)) == results(spacy.load("undefined").pipe(texts))


def test_python_grows_new_senses_in_a_labelled_model_as_the_command_does(cli, named_path):
    nlp = spacy.load(copy_model(named_path, "m"))
    train(CORPUS, nlp=nlp, retrain=True, new_senses=True)
    cli("train", CORPUS, "--from", "m", "--new-senses", "-o", "m")
    assert model_of(nlp).settings == model_of(spacy.load("m")).settings
    assert model_of(nlp).id == model_of(spacy.load("m")).id
