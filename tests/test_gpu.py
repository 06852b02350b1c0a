"""Device selection. Each test runs with or without a CUDA GPU."""

import os
import subprocess
import warnings

import numpy as np
import pytest
import spacy

from helpers import CORPUS, HAIL, LABELS, WSD_EM
from spacy_wsd_em import train
from spacy_wsd_em.context.encoder import Encoder, load_encoder
from spacy_wsd_em.context.encoder.loading import load_weights
from spacy_wsd_em.gpu import GPU_VARIABLE, is_gpu_requested, request_gpu
from spacy_wsd_em.text import Line

torch = pytest.importorskip("torch")
LINES = [Line(HAIL, 8, 14), Line("Pada grad", 5, 9)]


@pytest.fixture(autouse=True)
def clear_gpu_variable(monkeypatch):
    monkeypatch.delenv(GPU_VARIABLE, raising=False)


def test_gpu_is_not_used_unless_requested(encoder):
    spacy.require_cpu()
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert not load_encoder(encoder).network.on_gpu


def test_request_is_limited_to_its_block():
    with request_gpu():
        assert is_gpu_requested()
    assert not is_gpu_requested()


def test_requested_gpu_gives_similar_vectors_or_falls_back(encoder, recwarn):
    gpu_encoder = Encoder(encoder, use_gpu=True)
    has_fallen_back = any("falls back to the CPU" in str(w.message) for w in recwarn)
    assert gpu_encoder.network.on_gpu == torch.cuda.is_available() != has_fallen_back
    cosines = (gpu_encoder(LINES) * Encoder(encoder)(LINES)).sum(axis=1)
    assert cosines.min() > 0.99


def test_device_error_while_encoding_falls_back(encoder):
    expected = Encoder(encoder)(LINES)
    failing_encoder = Encoder(encoder)
    network = failing_encoder.network
    # This device does not exist, so torch raises as soon as a batch is sent to it.
    network.device = torch.device("cuda", torch.cuda.device_count())
    network._host_model = load_weights(encoder, None)[1]
    with pytest.warns(UserWarning, match="falls back to the CPU"):
        np.testing.assert_array_equal(failing_encoder(LINES), expected)
    assert not network.on_gpu


def test_tagging_falls_back_if_no_gpu_is_visible(encoder, tmp_path):
    train(labels=LABELS, encoder=encoder).to_disk(tmp_path)
    environment = os.environ | {GPU_VARIABLE: "1", "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(
        [*WSD_EM, "tag", tmp_path],
        input=HAIL,
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0 and "tuča" in result.stdout
    assert result.stderr.count("falls back to the CPU") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "--from", "m", "-o", "m2"],
        ["tag", "m", CORPUS],
        ["evaluate", "m", LABELS],
        ["export", "m", CORPUS, "-o", "lines.csv"],
        ["report", "m", CORPUS, "-o", "page.html"],
        ["freq", "m", CORPUS, "--by", "file"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_gpu_option_requires_a_gpu(cli, model, arguments):
    has_gpu = torch.cuda.is_available()
    output = cli(*arguments, "--gpu", fails=not has_gpu)
    assert has_gpu or "torch finds no GPU" in output
    assert not is_gpu_requested()
