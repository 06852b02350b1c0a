"""A model holds nothing private, by whichever road it is saved."""

import os
import pickle
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from spacy.language import Language
from spacy.training import Example
from thinc.api import Config

import spacy_wsd_em
from helpers import (
    CORPUS,
    DICTIONARY,
    HAIL,
    RECORDS,
    TEXTS,
    labelled,
    model_of,
    run,
    sense,
    snapshot,
    write_jsonl,
)
from spacy_wsd_em.context.tokens import word_keys

SPACY = [sys.executable, "-m", "spacy"]
PRIVATE = "Grad Kvazimirović uništio je HR9817263545 vinograde Žbunjevčića."
PRIVATE_DEV = "Oluja i grad pogodili su Devčićevce."
PLANTED = ["kvazimirov", "bunjev", "9817263545", "devči", "dev\\u010di", "povjerljivo", "vinograde"]


@pytest.fixture
def files(cli):
    """A corpus, labels, a dev set and word lists with planted names, in a folder with another."""
    (folder := Path("povjerljivo").resolve()).mkdir()
    (folder / "corpus.txt").write_text(CORPUS.read_text("utf-8") + f"\n{PRIVATE}\n" * 30, "utf-8")
    (folder / "words.txt").write_text("grad:2\nrak\n")
    (folder / "stop.txt").write_text("je\ni\nu\n${x}\n100%\n")
    odd = labelled("Pada gradKvazimirović.", "gradKvazimirović", "tuča", "grad")
    write_jsonl(folder / "labels.jsonl", [*RECORDS, labelled(PRIVATE, "Grad", "tuča"), odd])
    dev = [labelled(PRIVATE_DEV, word, "tuča") for word in ("grad", "Devčićevce")]
    write_jsonl(folder / "dev.jsonl", dev)
    return folder


def assert_clean(*blobs):
    everything = b"".join(blobs).lower()
    assert not [name for name in [*PLANTED, os.getcwd().lower()] if name.encode() in everything]


def assert_folder_clean(folder):
    for path in Path(folder).rglob("*.zip"):  # or searching its bytes would prove nothing
        with zipfile.ZipFile(path) as archive:
            assert {member.compress_type for member in archive.infolist()} == {zipfile.ZIP_STORED}
    assert_clean(*snapshot(folder).values())


@Language.component("lowercase_lemmas", assigns=["token.lemma"])
def lowercase_lemmas(doc):
    for token in doc:
        token.lemma_ = token.lower_
    return doc


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--words", "povjerljivo/words.txt", "--set", "stop_words=povjerljivo/stop.txt"],
        ["--labels", "povjerljivo/labels.jsonl", "--work-dir", "povjerljivo"],
        ["--pipeline", "theirs", "--words", "grad"],
    ],
)
def test_train_and_retrain(cli, files, options):
    theirs = spacy.blank("hr")
    theirs.add_pipe("lowercase_lemmas")
    theirs.add_pipe("entity_ruler").add_patterns([{"label": "VRIJEME", "pattern": "oluja"}])
    theirs.to_disk("theirs")
    cli("train", files / "corpus.txt", *options, "-o", "m")
    assert_folder_clean("m")
    cli("train", "--from", "m", "--labels", files / "labels.jsonl", "-o", "m")
    assert_folder_clean("m")
    doc = spacy.load("m")("Grad i oluja")
    assert doc[0]._.sense and [e.label_ for e in doc.ents] == ["VRIJEME"] * ("theirs" in options)


def test_word_lists_are_saved_by_value(cli, files):
    lists = "--words", files / "words.txt", "--set", f"stop_words={files / 'stop.txt'}"
    cli("train", CORPUS, *lists, "-o", "m")
    nlp = spacy.load("m")
    assert nlp.config["components"]["wsd_em"]["words"] == ["grad:2", "rak"]
    assert model_of(nlp).settings.stop_words == ["je", "i", "u", "100%"]
    cli("train", "--from", "m", *lists, "-o", "m")


def test_python_saves_nothing_that_the_pipeline_has_read(files):
    nlp = spacy.blank("hr")
    nlp.add_pipe("lowercase_lemmas")
    docs = list(nlp.pipe([*TEXTS, PRIVATE]))
    spacy_wsd_em.train(docs, labels=files / "labels.jsonl", nlp=nlp)
    spacy_wsd_em.evaluate(nlp, files / "dev.jsonl")
    before = set(os.listdir())
    nlp.to_disk("m")
    assert set(os.listdir()) == before | {"m"}
    assert_folder_clean("m")
    assert_clean(nlp.to_bytes(), pickle.dumps(nlp.get_pipe("wsd_em")))
    assert docs[-1].text == PRIVATE  # the pipeline in memory still has its strings
    (loaded := spacy.load("m"))(PRIVATE_DEV)
    assert_clean(loaded.to_bytes())


def test_a_pipeline_that_sources_the_component_and_one_that_has_none(cli, induced):
    nlp = spacy.blank("hr")
    nlp(PRIVATE)
    assert b"kvazimirov" in nlp.to_bytes().lower()  # as spaCy saves it
    nlp.add_pipe("light_lemmatizer")
    nlp.add_pipe("wsd_em", source=induced)
    nlp.to_disk("m")
    assert_folder_clean("m")


def test_no_class_is_patched_and_other_wrappers_still_run(tmp_path, monkeypatch, named_path):
    assert Language.to_disk.__code__.co_filename == spacy.language.__file__
    assert Language.to_bytes.__code__.co_filename == spacy.language.__file__
    calls, original = [], Language.to_disk

    def wrap_class(*arguments, **options):
        calls.append("class")
        original(*arguments, **options)

    def wrap_instance(*arguments, **options):
        calls.append("instance")
        Language.to_disk(nlp, *arguments, **options)

    monkeypatch.setattr(Language, "to_disk", wrap_class)
    nlp = spacy.blank("hr")
    nlp.to_disk = wrap_instance
    nlp.add_pipe("light_lemmatizer")
    spacy_wsd_em.train(CORPUS, nlp=nlp, words="grad:2")(PRIVATE)
    nlp.to_disk(tmp_path)
    assert calls == ["instance", "class"] and Language.to_disk is wrap_class
    assert b"kvazimirov" not in b"".join(snapshot(tmp_path).values()).lower()
    assert "to_disk" not in vars(spacy.blank("hr"))


def test_other_components_keep_their_settings(cli, induced):
    induced.add_pipe("textcat").add_label("vijest")
    induced.get_pipe("textcat").add_label("oglas")
    config = induced.config
    config["paths"].update(train="/povjerljivo/corpus.txt", lookups="tables")
    config["initialize"].update(vectors="hr_core_news_lg", vocab_data="${paths.lookups}")
    config["initialize"]["components"]["textcat"] = {"labels": ["vijest", "oglas"]}
    config["corpora"]["other"] = {"@readers": "spacy.Corpus.v1", "path": "/public/dev.spacy"}
    induced.to_disk("m")
    from_bytes = Config().from_bytes(srsly.msgpack_loads(induced.to_bytes())["config.cfg"])
    for saved in (Config().from_disk("m/config.cfg"), from_bytes):
        assert saved["initialize"]["components"]["textcat"] == {"labels": ["vijest", "oglas"]}
        assert saved["initialize"]["vectors"] == "hr_core_news_lg"
        assert saved["initialize"]["vocab_data"] == "tables"
        assert saved["corpora"]["other"]["path"] == "/public/dev.spacy"
        assert saved["paths"]["train"] is None


class Uncopyable:
    def __init__(self):
        self.lock = threading.Lock()

    def __call__(self, doc):
        return lowercase_lemmas(doc)


Language.factory("uncopyable", func=lambda nlp, name: Uncopyable(), assigns=["token.lemma"])


@pytest.mark.parametrize("lemmatizer", ["light_lemmatizer", "uncopyable"])
def test_training_adds_no_corpus_string_to_the_vocabulary(files, lemmatizer):
    nlp = spacy.blank("hr")
    nlp.add_pipe(lemmatizer)
    corpus = [nlp("Grad je velik."), PRIVATE, files / "corpus.txt"]
    sources = {"labels": files / "labels.jsonl", "dictionary": DICTIONARY}
    spacy_wsd_em.train(corpus, nlp=nlp, background=[PRIVATE_DEV], processes=1, **sources)
    spacy_wsd_em.train([PRIVATE_DEV], nlp=nlp, retrain=True, processes=1)
    spacy_wsd_em.ask(nlp, n=1)
    assert_clean(nlp.vocab.to_bytes())
    if lemmatizer != "uncopyable":
        assert_clean(pickle.dumps(nlp))


def test_what_spacy_itself_saves_of_text_that_was_tagged(cli, induced):
    """The manual names these exceptions."""
    induced(PRIVATE)
    assert b"Kvazimirov" in pickle.dumps(induced) and b"Kvazimirov" in induced.vocab.to_bytes()
    assert_clean(pickle.loads(pickle.dumps(induced)).to_bytes())
    (sourced := spacy.blank("hr")).add_pipe("wsd_em", source=induced)
    assert b"Kvazimirov" in sourced.to_bytes()
    induced.add_pipe("entity_linker")
    induced.to_disk("m")
    leaks = [Path(name) for name, data in snapshot("m").items() if b"Kvazimirov" in data]
    assert leaks == [Path("m/entity_linker/kb/strings.json")]


def test_a_trained_component_beside_ours_keeps_its_labels(cli):
    nlp = spacy.blank("hr")
    nlp.add_pipe("tagger")
    nlp.add_pipe("trainable_lemmatizer", config={"min_tree_freq": 1})
    gold = {"tags": ["Imenica", "Glagol"], "lemmas": ["grad", "padati"]}
    examples = [Example.from_dict(nlp.make_doc("grad pada"), gold)]
    nlp.initialize(lambda: examples)
    for _ in range(10):
        nlp.update(examples)
    spacy_wsd_em.train(["grad pada"], nlp=nlp, words="grad").to_disk("m")
    doc = spacy.load("m")("grad pada")
    assert {"tags": [t.tag_ for t in doc], "lemmas": [t.lemma_ for t in doc]} == gold


def test_spacy_train_and_package(cli, files):
    Path("light.cfg").write_text(cli("config", "light"), "utf-8")
    overrides = {
        "paths.train": "corpus.txt",
        "paths.dev": "dev.jsonl",
        "corpora.dev.path": "dev.jsonl",
        "paths.labels": "labels.jsonl",
        "paths.workbench": "w.workbench",
        "components.wsd_em.words": "words.txt",
        "initialize.components.wsd_em.work_dir": "",
    }
    flags = [part for key, name in overrides.items() for part in (f"--{key}", files / name)]
    run(*SPACY, "train", "light.cfg", *flags, "-o", "out")
    assert_folder_clean("out")
    os.mkdir("packages")
    run(*SPACY, "package", "out/model-best", "packages", "--build", "none")
    assert_folder_clean("packages")
    assert "[grad]" in cli("senses", "out/model-best", "grad", "--workbench", files / "w.workbench")


def test_no_hash_depends_on_a_number(tmp_path):
    def model(number):
        lines = [
            f"Grad {number} uništio je HR{number} {what}." for what in ("polje", "vrt", "krov")
        ]
        labels = write_jsonl(
            tmp_path / "l.jsonl",
            [
                labelled(lines[0], "Grad", "tuča"),
                labelled(f"HIV-{number}", f"HIV-{number}", "zaraza", "virus"),
                *RECORDS,
            ],
        )
        return model_of(spacy_wsd_em.train([*TEXTS, *lines], labels=labels))

    first, second = model(9817263545), model(1234567890)
    for ours, theirs in zip(first.finding, second.finding, strict=True):
        assert ours.tobytes() == theirs.tobytes()
    np.testing.assert_array_equal(first.decided, second.decided)
    np.testing.assert_array_equal(np.sort(first.classifiers.keys), np.sort(second.classifiers.keys))
    assert word_keys(["hr9817263545"])[0] not in first.lexicon.vectors.keys


def test_with_no_examples_the_workbench_has_no_text_either(cli, files):
    sources = files / "corpus.txt", "--labels", files / "labels.jsonl"
    cli("train", *sources, "--set", "examples=0", "-o", "m")
    cli("train", *sources, "--from", "m", "-o", "m")
    cli("train", *sources, "-o", "later")
    cli("train", "--from", "later", "--set", "examples=0", "-o", "later")
    for name in ("m", "later"):
        assert_clean(data := Path(f"{name}.workbench").read_bytes())
        assert b"corpus.txt" not in data
        cli("rename", name, "tuča", "led")
        assert sense(spacy.load(name), HAIL) == "led"
        assert "Name the corpus" in cli("train", "--from", name, "-o", name, fails=True)
