import inspect
import math
import pickle
import shutil
import sys
import unicodedata
import warnings
from dataclasses import asdict

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vectors import Vectors

import spacy_wsd_em
from helpers import (
    CITY,
    CORPUS,
    HAIL,
    LABELS,
    TEXTS,
    UNSEEN,
    WORDS,
    make_doc,
    model_of,
    results,
    run,
    sense,
    senses,
)
from spacy_wsd_em import WsdError
from spacy_wsd_em.context import views
from spacy_wsd_em.model.view import DenseView
from spacy_wsd_em.pipeline.examples import read_examples
from spacy_wsd_em.pipeline.factories import make_wsd_em
from spacy_wsd_em.settings import Settings


def blank(**config):
    nlp = spacy.blank("hr")
    nlp.add_pipe("light_lemmatizer")
    nlp.add_pipe("wsd_em", config=config)
    return nlp


def test_writes_senses_to_targets_only(named):
    doc = named(f"{CITY} {HAIL}")
    assert [(t.text, t._.sense) for t in doc if t._.sense] == [
        ("grada", "naselje"),
        ("gradom", "tuča"),
    ]
    assert all(0.5 < t._.sense_prob <= 1 if t._.sense else t._.sense_prob is None for t in doc)


def test_user_data_keys_are_those_of_the_extensions(named):
    doc, by_hand = named(HAIL), named.make_doc(HAIL)
    by_hand[2]._.sense = "tuča"
    assert by_hand.user_data.items() <= doc.user_data.items()
    [restored] = DocBin(docs=[doc], store_user_data=True).get_docs(named.vocab)
    assert senses(restored) == ["tuča"]


@pytest.mark.parametrize(
    "form", ["virus", "virusa", "virusu", "virusom", "virusi", "VIRUSE", "virusima"]
)
def test_finds_every_form(named, form):
    assert sense(named, f"Hakeri i datoteke: {form} na računalu.") == "program"


def test_finds_forms_that_the_lemmatizer_misreads():
    nlp = spacy_wsd_em.train(["Nož je oštar.", "Ostavio je trag."], words="oštar,trag")
    doc = nlp("Oštre riječi nisu ostavile traga.")
    assert (doc[0].lemma_, doc[4].lemma_) != ("oštar", "trag")
    assert senses(doc) == ["oštar#1", "trag#1"]
    tagged = Doc(nlp.vocab, ["oštre"], lemmas=["oštriti"], pos=["VERB"])
    assert senses(nlp.get_pipe("wsd_em")(tagged)) == []


def test_results_do_not_depend_on_batches(induced):
    expected = results(map(induced, TEXTS))
    assert len(expected) >= len(TEXTS)
    for size in (1, 7, 1000):
        assert results(induced.pipe(TEXTS, batch_size=size)) == expected


@pytest.mark.parametrize("start", ["spawn"] + ["fork"] * (sys.platform == "linux"))
def test_two_processes_in_a_fresh_interpreter(start, tmp_path):
    shutil.copy(CORPUS, corpus := tmp_path / "corpus.txt")
    (nlp := spacy_wsd_em.train(corpus, words=WORDS)).to_disk(tmp_path / "model")
    corpus.unlink()
    (tmp_path / "model").rename(tmp_path / "moved")
    (tmp_path / "script.py").write_text(
        f"""import multiprocessing, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method({start!r})
    docs = spacy.load("moved").pipe({TEXTS!r}, n_process=2, batch_size=16)
    print([(t.idx, t._.sense, round(t._.sense_prob, 5)) for d in docs for t in d if t._.sense])
""",
        "utf-8",
    )
    assert run(sys.executable, "script.py", cwd=tmp_path).strip() == str(results(nlp.pipe(TEXTS)))


def test_bytes_and_pickle_round_trips(induced):
    restored = spacy.util.load_model_from_config(induced.config).from_bytes(induced.to_bytes())
    for copy in (restored, pickle.loads(pickle.dumps(induced))):
        assert results(copy.pipe(TEXTS)) == results(induced.pipe(TEXTS))
        assert model_of(copy).words == model_of(induced).words


def test_an_untrained_component_saves_and_says_so(tmp_path):
    blank().to_disk(tmp_path)
    with pytest.raises(WsdError, match=r"not trained.*train"):
        spacy.load(tmp_path)(CITY)


def test_two_components_share_a_pipeline(induced, tmp_path):
    spacy_wsd_em.train(labels=LABELS, nlp=induced, name="named", attr="meaning")
    induced.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(HAIL)
    assert (senses(doc), senses(doc, "meaning")) == (["grad#2"], ["tuča"])


def test_tagging_again_leaves_no_stale_sense(induced):
    doc = induced(f"{HAIL} Virus gripe.")
    spacy_wsd_em.train(CORPUS, words="virus:1").get_pipe("wsd_em")(doc)
    assert senses(doc) == ["virus#1"]


def test_no_context_gives_the_shares_and_no_evidence(named):
    [token] = named("Grad")
    assert (token._.sense, token._.sense_evidence) == ("naselje", 0)
    assert token._.sense_prob == pytest.approx(18 / 33, abs=0.01)
    assert named(HAIL)[2]._.sense_evidence > 0


def test_a_word_with_one_sense_is_certain_beside_one_with_two():
    doc = spacy_wsd_em.train(CORPUS, words="grad:2,kiša:1")("Kiša i grad su pali, a kiša još pada.")
    for rain in (doc[0], doc[7]):
        assert (rain._.sense, rain._.sense_prob, rain._.sense_evidence) == ("kiša#1", 1, 0)
    assert doc[2]._.sense.startswith("grad#") and doc[2]._.sense_prob < 1


def test_min_prob_leaves_doubtful_tokens(named_path):
    nlp = spacy.load(named_path, config={"components.wsd_em.min_prob": 0.8})
    assert [senses(nlp(text)) for text in ("grad", HAIL)] == [[], ["tuča"]]


def test_one_sense_per_document(named_path):
    nlp = spacy.load(named_path, config={"components.wsd_em.one_sense_per_document": True})
    assert [senses(doc) for doc in nlp.pipe([f"{HAIL} Grad!", "Grad!"])] == [
        ["tuča"] * 2,
        ["naselje"],
    ]


@pytest.fixture(scope="module")
def shared(named_path):
    return spacy.load(named_path)


@given(
    st.lists(st.text() | st.sampled_from(["grad", " rak ", "Virus", "\n", ". ", "\u00ad"])).map(
        "".join
    )
)
def test_any_text_is_tagged(shared, text):
    doc = shared(text)
    assert doc.text == text
    assert all(math.isfinite(token._.sense_prob) for token in doc if token._.sense)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("ra", "ra\u00ad").replace("\u00ad ", " "),
        lambda text: text.replace(" ", "  "),
        lambda text: "\ufeff" + text,
        str.upper,
    ],
)
def test_spelling_that_should_not_matter(shared, change):
    for text in [*TEXTS[:10], *(f"{text[:-1]} danas." for text in TEXTS[:40])]:  # decided, and not
        clean, changed = (results([shared(t)]) for t in (text, change(text)))
        assert [found[1:] for found in changed] == [found[1:] for found in clean], text


def test_parts_of_speech_choose_among_senses():
    nlp = spacy.blank("hr")
    texts = [
        "duga kosa/NOUN=vlasi",
        "oštra kosa/NOUN=alat",
        "kosa/ADJ=nagib crta",
        "vrlo/ADV=jako dobar",
    ]
    spacy_wsd_em.train(labels=[make_doc(nlp.vocab, text) for text in texts], nlp=nlp)
    tagged = [
        "kosa/NOUN crta duga",
        "duga duga kosa/ADJ",
        "kosa/VERB crta crta",
        "kosa crta crta",
        "vrlo loš",
    ]
    docs = nlp.pipe(make_doc(nlp.vocab, text) for text in tagged)
    assert list(map(senses, docs)) == [["vlasi"], ["nagib"], [], ["nagib"], ["jako"]]


def test_targets_of_one_lemma_get_unique_names():
    nlp = spacy.blank("hr")
    texts = ["duga kosa/NOUN", "plava kosa/NOUN", "kosa/ADJ crta", "kosa/VERB travu"]
    docs = [make_doc(nlp.vocab, text) for text in texts]
    spacy_wsd_em.train(docs, nlp=nlp, words="kosa/NOUN:1,kosa/ADJ:1")
    assert list(map(senses, nlp.pipe(docs))) == [["kosa#1"], ["kosa#1"], ["kosa#2"], []]


@pytest.mark.parametrize(("method", "expected"), [("bayes", "tuča"), ("em", "tuča")])
def test_initialize_from_examples(method, expected):
    nlp = blank(method=method)
    nlp.initialize(lambda: read_examples(nlp, str(LABELS), "utf-8", None))
    assert sense(nlp, HAIL) == expected
    assert nlp.evaluate(read_examples(nlp, str(UNSEEN), "utf-8", None))["sense_accuracy"] > 0.9


def test_initialize_from_unlabelled_examples():
    nlp = blank(words=["grad:2"])
    nlp.initialize(lambda: (Example(doc, doc) for doc in map(nlp.make_doc, TEXTS)))
    assert sense(nlp, CITY) != sense(nlp, HAIL)


def test_errors_name_the_cure():
    with pytest.raises(WsdError, match="placeholder"):
        blank().initialize()
    with pytest.raises(WsdError, match="light_lemmatizer"):
        spacy_wsd_em.train(CORPUS, nlp=spacy.blank("hr"))
    nlp = blank(method="bayes")
    examples = [Example(doc, doc) for doc in map(nlp.make_doc, TEXTS)]
    with pytest.raises(WsdError, match="no labels"):
        nlp.initialize(lambda: examples)
    nlp.config["training"]["max_epochs"] = -1
    with pytest.raises(WsdError, match="first 100 examples"):
        nlp.initialize(lambda: examples[:100])


def test_sourcing_after_another_lemmatizer_warns(named):
    def sourced(lang):
        nlp = spacy.blank("hr")
        nlp.add_pipe("light_lemmatizer", config={"lang": lang})
        nlp.add_pipe("wsd_em", source=named)
        return nlp

    with pytest.warns(UserWarning, match=r"trained with light_lemmatizer \(hr\).*\(sl\)"):
        sourced("sl")(HAIL)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert sense(sourced("hr"), HAIL) == "tuča"


@pytest.mark.parametrize("mode", ["default", "floret"])
def test_pipeline_vectors_reach_words_that_training_never_saw(mode, named, tmp_path):
    nlp, rng = blank(method="bayes", near_weight=0, local_weight=0), np.random.default_rng(0)
    if mode == "floret":
        table = rng.normal(size=(5000, 64)).astype("f4")
        nlp.vocab.vectors = Vectors(
            strings=nlp.vocab.strings, data=table, mode=mode, minn=3, maxn=4
        )
    else:
        for stem, vector in zip(("oluj", "muzej"), rng.normal(size=(2, 64)), strict=True):
            for ending in ("ast", "ski", "nik"):
                nlp.vocab.set_vector(stem + ending, vector + rng.normal(0, 0.1, 64))
    texts = [
        f"grad={stem} {stem}{ending}" for stem in ("oluj", "muzej") for ending in ("ast", "ski")
    ]
    spacy_wsd_em.train(labels=[make_doc(nlp.vocab, text) for text in texts], nlp=nlp)
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    docs = nlp.pipe(make_doc(nlp.vocab, text) for text in ("grad olujnik", "grad muzejnik"))
    assert list(map(senses, docs)) == [["oluj"], ["muzej"]]
    with pytest.raises(WsdError, match=f"trained with {mode} vectors"):
        nlp.get_pipe("wsd_em")(named(HAIL))


def test_explains_a_token(named):
    doc = named("Grad je uništio vinograde oko muzeja.")
    best, other = spacy_wsd_em.explain(named, doc[0]).senses
    assert (best.sense, best.probability) == ("tuča", pytest.approx(doc[0]._.sense_prob))
    assert best.probability + other.probability == pytest.approx(1)
    assert {"uništio", "vinograde"} <= dict(best.speak_for).keys()
    assert best.speak_against[0][0] == other.speak_for[0][0] == "muzeja"
    with pytest.raises(WsdError, match="not a form"):
        spacy_wsd_em.explain(named, doc[1])


def test_displacy_keeps_markup_as_text(named):
    model_of(named).rename("grad", "tuča", "<i>led</i>")
    html = spacy_wsd_em.render(named(f"<b> {HAIL}"), jupyter=False)
    assert "&lt;i&gt;led" in html
    assert "<i>" not in html and "<b>" not in html


@pytest.mark.parametrize(
    "sentences",
    [
        ["Rođen je 31. svibnja 1999. godine u Splitu.", "Umro je 2020.", "Pamtimo ga."],
        [
            "Došli su dr. Horvat i prof. I. Kovač, npr. iz NATO-a.",
            "„Tko je to?“ pitala je.",
            "Ne znam!",
        ],
        ["NASLOV BEZ TOČKE\n", "Prva rečenica je ovdje.\n", "Druga je ovdje."],
        [
            "Ovo je duga rečenica koja se u gradu\nZagrebu prelama preko triju redaka\ni više.",
            "Kraj.",
        ],
    ],
)
def test_croatian_sentences(shared, sentences):
    text = " ".join(sentences).replace("\n ", "\n")
    assert [span.text for span in shared(text).sents] == sentences


def test_croatian_tokens(shared):
    doc = shared("U NATO-u (od 2009.) npr. 3,5% na https://a.hr/x?y=1 🙂grad/selo.<br")
    assert [
        token.text for token in doc
    ] == "U NATO-u ( od 2009. ) npr. 3,5 % na https://a.hr/x?y=1 🙂 grad / selo . < br".split()
    assert doc[1].lemma_ == "nato"


def test_the_factory_names_every_setting():
    assert list(inspect.signature(make_wsd_em).parameters)[3:] == list(asdict(Settings()))


def test_training_leaves_the_users_tokenizer_and_vocabulary_alone():
    nlp = blank(words="grad:2")
    tokenizer, cache_size = nlp.tokenizer, nlp.tokenizer.max_cache_size
    spacy_wsd_em.train(CORPUS, nlp=nlp)
    assert "vinograde" not in nlp.vocab.strings
    spacy_wsd_em.evaluate(nlp, LABELS)
    assert (nlp.tokenizer, tokenizer.max_cache_size) == (tokenizer, cache_size)


def test_a_new_view_is_one_class_and_one_list_entry(monkeypatch):
    class LengthView(DenseView):
        name, graph_share, is_costly = "length", 1.0, True

        def weight(self, settings):
            return 1.0

        def matrix(self, occurrences):
            is_long = np.array([len(line.text) > 30 for line in occurrences.lines()])
            return np.column_stack([is_long, ~is_long]).astype("f4")

    monkeypatch.setattr(views, "VIEWS", [*views.VIEWS, LengthView()])
    nlp = spacy.blank("hr")
    texts = [f"grad={'dug' if n > 30 else 'kratak'} {'-' * n}" for n in (1, 2, 3, 41, 42, 43)]
    spacy_wsd_em.train(labels=[make_doc(nlp.vocab, text) for text in texts], nlp=nlp)
    docs = nlp.pipe(make_doc(nlp.vocab, f"grad {'+' * n}") for n in (5, 50))
    assert list(map(senses, docs)) == [["kratak"], ["dug"]]
