"""Real classla, with a small model that is trained here on the packaged sample."""

import json
import logging
import pickle
import random
import re
import shutil
import sys
import unicodedata
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from helpers import CITY, CORPUS, HAIL, LABELS, TEXTS, WORDS, results, run, sense
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.pipeline.assembly import config_path, from_config
from spacy_wsd_em.text import to_cyrillic, transliterate_cased

SIZES = (
    "--hidden_dim 32 --char_hidden_dim 32 --deep_biaff_hidden_dim 32 --word_emb_dim 16 "
    "--composite_deep_biaff_hidden_dim 16 --char_emb_dim 16 --tag_emb_dim 8 --transformed_dim 32 "
    "--num_layers 1 --dropout 0.1 --word_dropout 0.1 --lr 0.02 --batch_size 300"
)


def write_treebank(path):
    """Model-labelled: light lemmas, with the targets as nouns."""
    nlp, lines = from_config(), []
    for doc in nlp.pipe(TEXTS, disable=["wsd_em"]):
        for token in doc:
            tags = ("PUNCT", "Z", "_") if token.is_punct else ("X", "X", "_")
            if token.lemma_ in ("grad", "rak", "stanica", "virus"):
                tags = "NOUN", "Ncmsn", "Number=Sing"
            head = ("0", "root") if not token.i else ("1", "dep")
            lines.append(
                "\t".join([str(token.i + 1), token.text, token.lemma_, *tags, *head, "_", "_"])
            )
        lines.append("")
    path.write_text("\n".join(lines) + "\n", "utf-8")


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    pytest.importorskip("classla")
    out = tmp_path_factory.mktemp("classla")
    for name in ("pos", "lemma", "pretrain"):
        (out / "hr" / name).mkdir(parents=True)
    write_treebank(out / "t.conllu")
    rng, words = random.Random(0), sorted({word.lower() for text in TEXTS for word in text.split()})
    vectors = (" ".join([word, *(f"{rng.random():.2f}" for _ in range(8))]) for word in words)
    (out / "v.txt").write_text("\n".join([f"{len(words)} 8", *vectors]), "utf-8")
    shared = "--mode train --lang hr --cpu --output_file tmp "
    shared += "--train_file t.conllu --eval_file t.conllu --gold_file t.conllu"
    tagger = (
        f"{shared} {SIZES} --shorthand hr_set --wordvec_file v.txt --save_dir hr/pos "
        "--pretrain_file hr/pretrain/standard.pt --save_name standard.pt --fix_eval_interval "
        "--max_steps 100 --eval_interval 100"
    )
    lemmatizer = f"{shared} --model_dir hr/lemma --model_file x --pos --hidden_dim 32 --emb_dim 16 "
    lemmatizer += "--pos_dim 16 --lr 0.01 --num_epoch 2"
    for module, arguments in (("tagger", tagger), ("lemmatizer", lemmatizer)):
        run(sys.executable, "-m", f"classla.models.{module}", *arguments.split(), cwd=out)
    (out / "hr/lemma/x_lemmatizer.pt").rename(out / "hr/lemma/standard.pt")
    languages = {
        "lang_name": "Croatian",
        "tokenize": {"standard": {"library": "reldi", "type": "standard"}},
        **{name: {"standard": {}} for name in ("pos", "lemma", "pretrain")},
        "default_processors": dict.fromkeys(["tokenize", "pos", "lemma"], "standard"),
        "default_dependencies": {"pos": [{"model": "pretrain", "package": "standard"}]},
    }
    for name in ("tokenize", "pos", "lemma"):
        languages[name]["nonstandard"] = languages[name]["web"] = {"duplicate": "standard"}
    for lang in ("sr", "bg", "mk"):
        shutil.copytree(out / "hr", out / lang)
    index = dict.fromkeys(["hr", "sr", "bg", "mk"], languages)
    (out / "resources.json").write_text(json.dumps(index))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLASSLA_RESOURCES_DIR", str(out))
        yield out


def lemmatizer(lang=None, **config):
    nlp = from_config(lang=lang, lemmatizer={"factory": "classla_lemmatizer", **config})
    nlp.remove_pipe("wsd_em")
    return nlp


@pytest.mark.parametrize("kind", ["standard", "nonstandard", "web"])
def test_sets_lemmas_tags_and_morphology(resources, kind):
    token = lemmatizer(type=kind)("Cjepivo štiti od virusa i sprječava epidemiju.")[3]
    assert (token.lemma_, token.pos_, token.tag_, str(token.morph)) == (
        "virus",
        "NOUN",
        "Ncmsn",
        "Number=Sing",
    )


def test_awkward_text(resources):
    texts = [
        "",
        " \n ",
        "\u00ad",
        "x" * 5000,
        "virus " * 500,
        unicodedata.normalize("NFD", "Zbog   kliješta"),
    ]
    docs = list(lemmatizer().pipe(texts))
    assert [doc.text for doc in docs] == texts
    assert all(token.lemma and token.pos for doc in docs for token in doc)
    assert docs[-1][-1].lemma_ == lemmatizer()("Zbog kliješta")[-1].lemma_


def test_two_processes_and_pickling(resources):
    nlp = train(labels=LABELS, config="hr_bayes")
    expected = results(nlp.pipe(TEXTS[:20]))
    assert results(nlp.pipe(TEXTS[:20], n_process=2, batch_size=5)) == expected
    assert results(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS[:20])) == expected


def test_only_target_sentences_give_the_same_senses(resources, cli):
    cli(
        "train", CORPUS, "--words", "grad:2", "--lemmatizer", "classla", "--only-targets", "-o", "m"
    )
    some = spacy.load("m")
    every = spacy.load("m", config={"components.lemmatizer.words": None})
    assert results(some.pipe(TEXTS)) == results(every.pipe(TEXTS)) != []
    assert [bool(span[0].pos_) for span in some(f"Virus gripe širi se. {HAIL}").sents] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("config", "arguments"),
    [
        ("hr_bayes", ["--paths.train", LABELS]),
        ("hr_em", ["--paths.train", CORPUS, "--components.wsd_em.words", WORDS]),
    ],
)
def test_the_configs(resources, tmp_path, config, arguments):
    run(
        sys.executable,
        "-m",
        "spacy",
        "train",
        config_path(config),
        *arguments,
        "--paths.dev",
        LABELS,
        "-o",
        tmp_path,
    )
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.meta["performance"]["sense_accuracy"] > 0.85
    assert sense(nlp, CITY) != sense(nlp, HAIL)


def convert_to_cyrillic(text):
    def convert_word(match):
        word = to_cyrillic(match[0].lower())
        return word.upper() if match[0].isupper() else word.title() if match[0].istitle() else word

    return re.sub(r"\w+", convert_word, text)


def get_annotations(docs):
    return [(t.lemma_, t.tag_, t._.sense, t._.sense_prob) for doc in docs for t in doc]


@pytest.mark.parametrize(
    ("cyrillic", "expected"),
    [
        ("Љубав Ђорђа Џаџића", "Ljubav Đorđa Džadžića"),
        ("ЊУЈОРК-а, КРАЉ, Љ. Њ", "NJUJORK-a, KRALJ, Lj. Nj"),
        ("Grad 12", "Grad 12"),
    ],
)
def test_transliteration_preserves_case(cyrillic, expected):
    assert transliterate_cased(cyrillic) == expected


@pytest.mark.parametrize(
    ("lang", "expected"),
    [("sr", "Virus"), ("hr", "Virus"), ("bs", "Virus"), ("bg", "Вирус"), ("mk", "Вирус")],
)
def test_script_of_classla_input(resources, lang, expected):
    nlp = lemmatizer(lang)
    component = nlp.get_pipe("lemmatizer")
    pipeline = component._pipeline
    inputs = []

    def record_input(sentences):
        inputs.extend(sentences)
        return pipeline(sentences)

    component._pipeline = record_input
    assert nlp("Вирус").text == "Вирус"
    assert inputs == [[expected]]


@pytest.mark.parametrize("options", [[], ["--only-targets"]], ids=["all", "only_targets"])
def test_cyrillic_gives_the_same_senses_as_latin(resources, cli, options):
    corpus = CORPUS.read_text("utf-8")
    Path("cyrillic.txt").write_text(convert_to_cyrillic(corpus), "utf-8")
    options = ["--lang", "sr", "--lemmatizer", "classla", *options]
    cli("train", CORPUS, "--words", "grad:2", *options, "-o", "latin")
    cli("train", "cyrillic.txt", "--words", "град:2", *options, "-o", "cyrillic")
    texts = [HAIL, CITY, "Virus gripe širi se."]
    cyrillic_texts = list(map(convert_to_cyrillic, texts))
    for name in ("latin", "cyrillic"):
        nlp = spacy.load(name)
        assert get_annotations(nlp.pipe(cyrillic_texts)) == get_annotations(nlp.pipe(texts))
        assert {sense(nlp, text) for text in cyrillic_texts[:2]} == {"grad#1", "grad#2"}


def test_cyrillic_lemmas_from_a_file_match_a_cyrillic_target(resources, cli):
    docs = list(lemmatizer("sr").pipe(TEXTS))
    cyrillic_docs = [
        Doc(
            doc.vocab,
            words=[convert_to_cyrillic(token.text) for token in doc],
            lemmas=[convert_to_cyrillic(token.lemma_) for token in doc],
        )
        for doc in docs
    ]
    DocBin(docs=cyrillic_docs).to_disk("corpus.spacy")
    options = "--lang", "sr", "--lemmatizer", "classla", "--words", "град:2"
    cli("train", "corpus.spacy", *options, "-o", "m")
    assert "grad#1" in cli("tag", "m", "corpus.spacy")


def test_a_model_that_was_saved_without_transliteration_keeps_cyrillic(resources, tmp_path):
    lemmatizer("sr").to_disk(tmp_path)
    assert spacy.load(tmp_path)("Вирус")[0].norm_ == "virus"
    (tmp_path / "lemmatizer" / "cfg").unlink()
    assert spacy.load(tmp_path)("Вирус")[0].norm_ == "вирус"


def test_bosnian_uses_the_croatian_models(resources):
    assert lemmatizer("bs")("Cjepivo štiti od virusa.")[3].lemma_ == "virus"


@pytest.mark.parametrize(
    ("lang", "kind", "expected"),
    [
        ("hr", "standard", "hr"),
        ("bs", "web", "hr"),
        ("mk", "standard", "mk"),
        ("sl", "spoken", "sl"),
    ],
)
def test_missing_models_name_the_download(resources, tmp_path, lang, kind, expected):
    with pytest.raises(WsdError, match=rf"missing from .*classla\.download\('{expected}'"):
        lemmatizer(lang, type=kind, dir=str(tmp_path))("grad")


@pytest.mark.parametrize(
    ("lang", "kind"),
    [("en", "standard"), ("bg", "nonstandard"), ("bs", "spoken"), ("sr", "standard_jos")],
)
def test_unpublished_models_name_no_download(resources, tmp_path, lang, kind):
    with pytest.raises(WsdError, match="publishes this type only for") as raised:
        lemmatizer(lang, type=kind, dir=str(tmp_path))("grad")
    assert "classla.download" not in str(raised.value)


def test_loading_restores_the_classla_log_level(resources, caplog):
    caplog.set_level(logging.WARNING, "classla")
    lemmatizer()("grad")
    assert logging.getLogger("classla").level == logging.WARNING


def test_gpu_error_falls_back_to_the_cpu(resources):
    def raise_out_of_memory(sentences):
        raise pytest.importorskip("torch").OutOfMemoryError("CUDA out of memory")

    nlp = lemmatizer()
    component = nlp.get_pipe("lemmatizer")
    component.runs_on_gpu = True
    component._pipeline = raise_out_of_memory
    with pytest.warns(UserWarning, match="falls back to the CPU: CUDA out of memory"):
        assert nlp("Cjepivo štiti od virusa.")[3].lemma_ == "virus"
    assert not component.runs_on_gpu


def test_missing_models_are_told_from_broken_ones(resources, tmp_path):
    folder = shutil.copytree(resources, tmp_path / "copy")
    with pytest.raises(WsdError, match="spoken models for 'hr' are missing"):
        lemmatizer(dir=str(folder), type="spoken")("grad")
    (folder / "hr/lemma/standard.pt").write_bytes(b"broken")
    with pytest.raises(WsdError, match=r"do not load \(\w+Error"):
        lemmatizer(dir=str(folder))("grad")
    (folder / "hr/pretrain/standard.pt").unlink()
    with pytest.raises(WsdError, match="are missing"):
        lemmatizer(dir=str(folder))("grad")


def test_a_pipeline_for_a_gpu_tags_without_one(resources, cli):
    assert lemmatizer(use_gpu=True)("Cjepivo štiti od virusa.")[3].lemma_ == "virus"
    if not pytest.importorskip("torch").cuda.is_available():
        arguments = "--lemmatizer", "classla", "--gpu", "-o", "m"
        assert "no GPU" in cli("train", CORPUS, *arguments, fails=True)


@pytest.mark.parametrize("words", [None, ["virus"]])
def test_a_rulers_lemma_stays_and_the_rest_are_set(resources, words):
    nlp = lemmatizer(words=words)
    nlp.add_pipe("attribute_ruler", first=True).add([[{"LOWER": "štiti"}]], {"LEMMA": "moj"})
    doc = nlp("Cjepivo štiti od virusa.")
    assert (doc[1].lemma_, doc[3].lemma_, doc[3].pos_) == ("moj", "virus", "NOUN")


def test_a_missing_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "classla", None)
    with pytest.raises(WsdError, match=r"pip install .*\[classla\]"):
        lemmatizer()("grad")
