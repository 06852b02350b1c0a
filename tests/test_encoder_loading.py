"""Loading an encoder runs none of its code, and needs the hub only for files not yet cached."""

import hashlib
import io
import json
import logging
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from helpers import run
from spacy_wsd_em import WsdError
from spacy_wsd_em.context.encoder import Encoder

transformers = pytest.importorskip("transformers")
constants = pytest.importorskip("huggingface_hub.constants")
torch = pytest.importorskip("torch")

REPOSITORY = "someone/tiny"
COMMIT = "a" * 40


def update_json(path, values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@pytest.fixture
def model_directory(encoder, tmp_path):
    return Path(shutil.copytree(encoder, tmp_path / "encoder"))


@pytest.fixture
def marker_path(model_directory, tmp_path, monkeypatch):
    """The file that the model's `custom.py` creates on import. stdin would confirm any prompt."""
    path = tmp_path / "marker"
    (model_directory / "custom.py").write_text(f"open({str(path)!r}, 'w').close()\n")
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "m"))
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n" * 5))
    return path


@pytest.mark.parametrize(
    ("config", "tokenizer_config"),
    [
        ({"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}, {}),
        # transformers has a config class for this model_type, but no AutoModel or tokenizer.
        ({"model_type": "blip_text_model", "auto_map": {"AutoModel": "custom.Model"}}, {}),
        (
            {"model_type": "blip_text_model"},
            {"tokenizer_class": "Custom", "auto_map": {"AutoTokenizer": [None, "custom.Custom"]}},
        ),
    ],
    ids=["config", "model", "tokenizer"],
)
def test_custom_code_is_rejected(model_directory, marker_path, config, tokenizer_config):
    update_json(model_directory / "config.json", config)
    update_json(model_directory / "tokenizer_config.json", tokenizer_config)
    with pytest.raises(WsdError) as raised:
        Encoder(str(model_directory))
    assert not marker_path.exists()
    assert "requires custom code" in str(raised.value)
    assert sys.stdin.tell() == 0


def test_builtin_architecture_ignores_custom_code(encoder, model_directory, marker_path):
    values = {"auto_map": {"AutoModel": "custom.Model"}, "attn_implementation": "someone/kernel"}
    update_json(model_directory / "config.json", values)
    assert Encoder(str(model_directory)).revision == Encoder(encoder).revision
    assert not marker_path.exists()


def test_pickled_weights_load_only_without_code(encoder, model_directory, marker_path, monkeypatch):
    class MarkerWriter:
        def __reduce__(self):
            return open, (str(marker_path), "w")

    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    weights = transformers.AutoModel.from_pretrained(encoder).state_dict()
    (model_directory / "model.safetensors").unlink()
    torch.save(weights | {"extra": MarkerWriter()}, model_directory / "pytorch_model.bin")
    with pytest.raises(WsdError, match="pickled weights"):
        Encoder(str(model_directory))
    assert not marker_path.exists()
    torch.save(weights, model_directory / "pytorch_model.bin")
    assert Encoder(str(model_directory)).revision == Encoder(encoder).revision


def test_loading_restores_transformers_logging(encoder, capfd):
    previous_level = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_info()
    try:
        Encoder(encoder)
        assert transformers.logging.get_verbosity() == logging.INFO
    finally:
        transformers.logging.set_verbosity(previous_level)
    assert capfd.readouterr().err == ""
    assert transformers.logging.is_progress_bar_enabled()
    assert transformers.logging.set_tqdm_hook(None) is None


class HubHandler(BaseHTTPRequestHandler):
    """Serves `server.directory` as a repository, or fails as `server.failure` specifies."""

    def do_GET(self):
        self.server.request_paths.append(self.path)
        file_path = self.server.directory / self.path.rpartition("/")[2]
        if self.server.failure == "hang":
            self.server.shutdown_event.wait()
        elif self.server.failure == "disconnect":
            self.close_connection = True
        elif self.server.failure:
            self.send_body(self.server.failure, b"")
        elif "/resolve/" in self.path and file_path.is_file():
            self.send_body(200, file_path.read_bytes())
        else:
            self.send_body(404, b"", error_code="EntryNotFound")

    do_HEAD = do_GET

    def send_body(self, status, body, error_code=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        if error_code:
            self.send_header("X-Error-Code", error_code)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        """Keep stderr free of the access log."""


@pytest.fixture(scope="module")
def hub_server(encoder):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.directory = Path(encoder)
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.shutdown_event = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown_event.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def hub(hub_server, tmp_path, monkeypatch):
    """Point the hub client at the loopback server in every test, with an empty cache."""
    hub_server.failure = None
    hub_server.request_paths = []
    hub_server.snapshot_path = tmp_path / "cache/models--someone--tiny/snapshots" / COMMIT
    url_template = hub_server.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(transformers.utils.hub.hf_api(), "endpoint", hub_server.url)
    monkeypatch.setattr(constants, "ENDPOINT", hub_server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url_template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return hub_server


def test_cached_pinned_revision_sends_no_request(hub):
    assert Encoder(REPOSITORY).revision == COMMIT
    hub.request_paths.clear()
    assert Encoder(REPOSITORY, COMMIT).revision == COMMIT
    assert hub.request_paths == []


@pytest.mark.parametrize("failure", [401, 403, 429, 503, "disconnect", "hang"])
def test_cached_unpinned_revision_loads_if_the_hub_fails(hub, failure, monkeypatch):
    Encoder(REPOSITORY)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1)
    hub.failure = failure
    assert Encoder(REPOSITORY).revision == COMMIT


@pytest.mark.parametrize("pattern", ["model.safetensors", "tokenizer*"])
def test_incomplete_cache_is_completed(hub, pattern):
    Encoder(REPOSITORY)
    removed_paths = list(hub.snapshot_path.glob(pattern))
    for path in removed_paths:
        path.unlink()
    Encoder(REPOSITORY, COMMIT)
    assert removed_paths and all(path.exists() for path in removed_paths)


def test_incomplete_cache_times_out_if_the_hub_hangs(hub, monkeypatch):
    Encoder(REPOSITORY)
    (hub.snapshot_path / "model.safetensors").unlink()
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1)
    hub.failure = "hang"
    with pytest.raises(WsdError, match=r"Cannot load the encoder .* timed out"):
        Encoder(REPOSITORY, COMMIT)


def test_first_download_shows_progress(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(tmp_path / "home"),
        "TQDM_POSITION": "-1",  # shows the hub's bars although stderr is not a terminal
    }
    program = f"""
import sys
from spacy_wsd_em.context.encoder import Encoder
sys.stderr = sys.stdout
Encoder({REPOSITORY!r})
"""
    assert "model.safetensors: 100%" in run(sys.executable, "-c", program, env=environment)
