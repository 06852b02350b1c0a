import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

import spacy_wsd_em
from helpers import CORPUS, LABELS, TEXTS, WORDS, copy_model, remove_progress_bars
from spacy_wsd_em.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Tests of an extra skip without it, but not where everything should be installed."""
    report = yield
    if report.skipped and os.environ.get("WSD_EM_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def induced_path(tmp_path_factory) -> Path:
    path = tmp_path_factory.mktemp("induced") / "model"
    spacy_wsd_em.train(CORPUS, words=WORDS, workbench=f"{path}.workbench").to_disk(path)
    return path


@pytest.fixture(scope="session")
def named_path(tmp_path_factory) -> Path:
    path = tmp_path_factory.mktemp("named") / "model"
    spacy_wsd_em.train(labels=LABELS, workbench=f"{path}.workbench").to_disk(path)
    return path


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a real transformer, small and untrained, so that nothing is downloaded."""
    transformers = pytest.importorskip("transformers")
    import torch
    from tokenizers import BertWordPieceTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    pieces = BertWordPieceTokenizer(strip_accents=False)
    pieces.train_from_iterator(TEXTS, vocab_size=600, show_progress=False)
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=600,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=40,
        initializer_range=0.3,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def induced(induced_path):
    return spacy.load(induced_path)


@pytest.fixture
def named(named_path):
    return spacy.load(named_path)


@pytest.fixture
def model(cli, induced_path):
    """A copy of the induced model and its workbench, as `m` in the folder where `cli` runs."""
    return copy_model(induced_path, "m")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `wsd-em` in a scratch folder. Gives its output, or its one line of error.

    `cli.messages` has what the last command wrote to stderr.
    """
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        err = remove_progress_bars(err)
        assert bool(status) == fails, err
        assert not fails or len(err.splitlines()) == 1
        run.messages = err
        return err if fails else out

    return run
