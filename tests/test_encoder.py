"""A real transformer, small and untrained, so that nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly

from helpers import (
    CORPUS,
    DICTIONARY,
    HAIL,
    LABELS,
    TEXTS,
    UNSEEN,
    WORDS,
    WSD_EM,
    model_of,
    results,
    run,
    senses,
)
from spacy_wsd_em import WsdError, evaluate, explain, train
from spacy_wsd_em.context.encoder import Encoder, load_encoder
from spacy_wsd_em.model.format_1 import _MISSING_SETTINGS
from spacy_wsd_em.settings import Settings
from spacy_wsd_em.text import Line

transformers = pytest.importorskip("transformers")


def at_last(word, text):
    return Line(text, text.rindex(word), text.rindex(word) + len(word))


def test_a_target_beyond_the_length_limit_gets_its_own_context(encoder):
    endings = "grad pada", "grad raste", "grad pada"
    texts = [f"{first} {'i ' * 300}{last}" for first, last in zip("aab", endings, strict=True)]
    falls, grows, same = load_encoder(encoder)([at_last("grad", text) for text in texts])
    assert np.linalg.norm(falls) == pytest.approx(1)
    assert np.abs(falls - same).max() < 0.01 < np.abs(falls - grows).max()


def test_an_older_model_still_reads_the_last_layers(encoder):
    import torch

    tool, line = load_encoder(encoder), at_last("grad", "Pada grad")
    pieces = torch.tensor([tool.tokenizer(line.text)["input_ids"]], device=tool.network.device)
    with torch.inference_mode():
        layers = tool.network.model(pieces, output_hidden_states=True).hidden_states
    format_1_settings = Settings(**_MISSING_SETTINGS)
    for settings, first in ((Settings(encoder_layers="inner"), 1), (format_1_settings, 0)):
        expected = sum(layer[0, -1].float().cpu().numpy() for layer in layers[first:])
        [vector] = tool([line], settings.encoder_layers)
        np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-3)
    nlp, inner = (
        train(labels=LABELS, encoder=encoder, encoder_layers=name, calibrate=False)
        for name in ("last", "inner")
    )
    assert not np.allclose(model_of(nlp).classifiers.dense, model_of(inner).classifiers.dense)
    with pytest.raises(WsdError, match="encoder_layers"):
        train(nlp=nlp, retrain=True, encoder_layers="inner")


def test_the_target_is_found_in_untidy_text(encoder):
    untidy = unicodedata.normalize("NFD", "Čaša \n  i\u00ad grad.")
    tidy, other = load_encoder(encoder)([at_last("grad", "Čaša i grad."), at_last("grad", untidy)])
    np.testing.assert_array_equal(tidy, other)


@pytest.mark.parametrize("sources", [{"labels": LABELS}, {"corpus": CORPUS, "words": WORDS}])
def test_it_is_one_more_view(encoder, sources, tmp_path):
    nlp = train(**sources, encoder=encoder)
    nlp.to_disk(tmp_path)
    assert results(spacy.load(tmp_path).pipe(TEXTS)) == results(nlp.pipe(TEXTS))
    assert evaluate(nlp, UNSEEN)["accuracy"] > 0.6
    clues = [
        c
        for text in TEXTS[:9]
        for token in nlp(text)
        if token._.sense
        for s in explain(nlp, token).senses
        for c in s.speak_for
    ]
    assert "(the encoder)" in dict(clues)
    assert [token for token in nlp(HAIL) if token._.sense]


def test_two_processes_after_one(encoder, tmp_path):
    train(labels=LABELS, encoder=encoder).to_disk(tmp_path)
    code = "import sys, spacy; nlp = spacy.load(sys.argv[1]); texts = sys.argv[2:] * 50\n"
    code += "print(len([*nlp.pipe(texts), *nlp.pipe(texts, n_process=2, batch_size=25)]))"
    assert run(sys.executable, "-c", code, tmp_path, HAIL, timeout=300).strip() == "100"


def test_explain_without_the_encoders_weight(encoder):
    nlp = train(labels=LABELS, encoder=encoder, encoder_weight=0)
    assert explain(nlp, nlp(HAIL)[2]).senses[0].sense == "tuča"


def saved(model, encoder, folder):
    """A folder with this model and the fixture's tokenizer."""
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    return str(folder)


def test_a_model_with_a_decoder_gives_its_encoder(encoder, tmp_path):
    config = transformers.T5Config(
        vocab_size=600, d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2
    )
    for kind in (transformers.T5ForConditionalGeneration, transformers.T5EncoderModel):
        nlp = train(labels=LABELS, encoder=saved(kind(config), encoder, tmp_path / kind.__name__))
        assert evaluate(nlp, UNSEEN)["accuracy"] > 0.6


def test_a_decoder_alone_is_refused(encoder, tmp_path):
    config = transformers.GPT2Config(vocab_size=600, n_embd=16, n_layer=2, n_head=2)
    folder = saved(transformers.GPT2Model(config), encoder, tmp_path / "gpt")
    with pytest.raises(WsdError, match=r"gpt' cannot serve .* a decoder"):
        train(labels=LABELS, encoder=folder)


def test_missing_weights_are_refused_but_a_missing_pooler_is_not(encoder, tmp_path):
    config = transformers.AutoConfig.from_pretrained(encoder)
    masked = saved(transformers.BertForMaskedLM(config), encoder, tmp_path / "masked")
    assert Encoder(masked).revision == Encoder(masked).revision
    config.num_hidden_layers += 1
    config.save_pretrained(masked)
    with pytest.raises(WsdError, match=r"masked' cannot serve .* lack 16 weights"):
        Encoder(masked)


def test_a_tokenizer_without_offsets_is_refused(encoder, tmp_path):
    transformers.AutoModel.from_pretrained(encoder).save_pretrained(tmp_path)
    transformers.ByT5Tokenizer().save_pretrained(tmp_path)
    with pytest.raises(WsdError, match="no character offsets"):
        train(labels=LABELS, encoder=str(tmp_path))


def test_a_model_refuses_other_weights_than_it_was_trained_with(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "encoder")
    train(labels=LABELS, encoder=folder).to_disk(tmp_path / "m")
    assert "[encoder]" in srsly.read_json(tmp_path / "m/meta.json")["requirements"][0]
    config = transformers.AutoConfig.from_pretrained(encoder)
    transformers.BertModel(config).save_pretrained(folder)
    done = subprocess.run([*WSD_EM, "explain", tmp_path / "m", HAIL], capture_output=True)
    assert done.returncode == 1 and b"has other weights" in done.stderr


def test_a_model_loads_its_own_revision_from_the_hubs_cache(encoder, tmp_path):
    repository = tmp_path / "hub/models--someone--tiny"
    (repository / "refs").mkdir(parents=True)
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    (repository / "refs/main").write_text(first := "a" * 40)
    shutil.copytree(encoder, repository / "snapshots" / first)
    run(
        *WSD_EM,
        "train",
        "--labels",
        LABELS,
        "--encoder",
        "someone/tiny",
        "-o",
        "m",
        env=env,
        cwd=tmp_path,
    )
    assert model_of(spacy.load(tmp_path / "m")).lexicon.revisions == {"encoder": first}
    (repository / "refs/main").write_text(later := "b" * 40)
    (repository / "snapshots" / later).mkdir()
    assert "(the encoder)" in run(*WSD_EM, "explain", "m", HAIL, env=env, cwd=tmp_path)


def test_a_folder_that_is_no_model(tmp_path):
    with pytest.raises(WsdError, match="Cannot load the encoder"):
        train(labels=LABELS, encoder=str(tmp_path))


def test_a_teacher_runs_once_and_the_model_does_not_need_it(cli, encoder):
    teacher = Path(shutil.copytree(encoder, "teacher")).resolve()
    cli("train", CORPUS, "--words", WORDS, "-o", "light")
    cli("train", "--from", "light", "--teacher", teacher, "-o", "later")
    cli("train", CORPUS, "--words", WORDS, "--teacher", teacher, "-o", "m")
    shutil.rmtree(teacher)
    program = f"""
import sys, spacy, spacy_wsd_em, srsly
for folder in ("m", "later"):
    nlp = spacy.load(folder)
    asked = spacy_wsd_em.ask(nlp, "grad", 4)
    assert asked != spacy_wsd_em.ask(spacy.load("light"), "grad", 4)
    for question in asked:
        question["spans"][0]["label"] = "x"
    srsly.write_jsonl("a.jsonl", asked)
    spacy_wsd_em.train(labels="a.jsonl", nlp=nlp, retrain=True)
    assert nlp({HAIL!r})[2]._.sense == "x"
assert "transformers" not in sys.modules
"""
    run(sys.executable, "-c", program)
    light, taught = (spacy.load(folder) for folder in ("light", "m"))
    assert model_of(taught).classifiers.dense.shape[1] == model_of(light).classifiers.dense.shape[1]
    assert "encoder" not in str(taught.meta["requirements"])
    assert "grad#" in cli("senses", "m", "grad") + cli("explain", "m", HAIL)
    cli("report", "m", CORPUS, "-o", "page.html")


def test_a_dictionary_brings_the_top_layer(encoder):
    plain, described = (
        model_of(train(**sources, encoder=encoder))
        for sources in ({"labels": LABELS}, {"dictionary": DICTIONARY})
    )
    assert (plain.settings.encoder_layers, described.settings.encoder_layers) == ("inner", "both")
    line = at_last("grad", "Pada grad")
    [inner], [both] = (load_encoder(encoder)([line], layers) for layers in ("inner", "both"))
    np.testing.assert_allclose(both[:32] * 2**0.5, inner, atol=1e-6)
    assert np.linalg.norm(both) == pytest.approx(1) and not np.allclose(both[32:], both[:32])


def test_with_no_corpus_the_encoder_finds_the_nearest_example(encoder, tmp_path):
    examples = {"naselje": "U središtu grada je muzej.", "tuča": "Grad je uništio vinograde."}
    rows = [f"grad,{sense},,{example}" for sense, example in examples.items()]
    (file := tmp_path / "d.csv").write_text(
        "\n".join(["word,sense,gloss,examples", *rows]), "utf-8"
    )
    nlp = train(dictionary=file, encoder=encoder)
    assert not model_of(nlp).classifiers.weights.any()
    for sense, example in examples.items():
        assert senses(nlp(example)) == [sense]


def test_a_teacher_reads_the_dictionary_and_the_model_does_not_need_it(cli, encoder):
    teacher = Path(shutil.copytree(encoder, "teacher")).resolve()
    cli("train", CORPUS, "--dictionary", DICTIONARY, "-o", "light")
    cli("train", CORPUS, "--dictionary", DICTIONARY, "--teacher", teacher, "-o", "m")
    shutil.rmtree(teacher)
    light, taught = (model_of(spacy.load(folder)).classifiers for folder in ("light", "m"))
    assert light.dense.shape == taught.dense.shape and not np.allclose(light.dense, taught.dense)
    program = f"import sys, spacy; print(spacy.load('m')({HAIL!r})[2]._.sense, *sys.modules)"
    sense, *modules = run(sys.executable, "-c", program).split()
    # This teacher is untrained. wordnets/test_naming.py checks the accuracy of a trained one.
    assert sense in ("naselje", "tuča") and "transformers" not in modules


def test_a_vector_on_the_cpu_does_not_depend_on_its_batch(encoder):
    tool, lines = load_encoder(encoder), [Line(text, 0, text.index(" ")) for text in TEXTS]
    alone = np.vstack([tool.encode([line], "inner") for line in lines])
    limit = 0.05 if tool.network.on_gpu else 1e-6
    np.testing.assert_allclose(tool.encode(lines, "inner"), alone, atol=limit)


def test_threads_do_not_change_the_vectors(encoder):
    import torch

    tool, lines = load_encoder(encoder), [Line(text, 0, text.index(" ")) for text in TEXTS]
    usual, found = torch.get_num_threads(), []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        found.append(tool.encode(lines, "both"))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(usual)
    np.testing.assert_allclose(*found, atol=1e-6)


def test_a_sentence_is_encoded_once(encoder):
    tool, rows = Encoder(encoder), []
    embeddings = tool.network.inner_model.embeddings
    embeddings.register_forward_hook(lambda _, __, states: rows.extend(states))
    lines = [at_last(word, HAIL) for word in ("Oluja", "gradom", "usjeve", "gradom")]
    first, again = tool(lines), tool(lines[::-1])
    assert len(rows) == 1 and len(np.unique(first, axis=0)) == 3
    np.testing.assert_array_equal(first, again[::-1])
