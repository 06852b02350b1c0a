"""Load a Hugging Face model from the hub or a folder, and say why if it cannot serve."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from ...errors import WsdError, cause_of, missing_extra

RECOMMENDED = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_LOCAL = "local-"  # begins the revision of a folder, which has no commit
_SAMPLED_WEIGHTS = 1000  # of each tensor, in that revision


def load_weights(name: str, revision: str | None) -> tuple[Any, Any, str]:
    """Return the tokenizer, the model's encoding part, and their revision."""
    try:
        import torch  # noqa: F401
        from transformers import AutoModel  # noqa: F401
    except ImportError as error:
        raise missing_extra("An encoder", "encoder", error) from None
    is_local = os.path.isdir(name)
    if revision and revision.startswith(_LOCAL) and not is_local:
        raise WsdError(f"The encoder's folder {name} is missing. Put it back, or retrain.")
    try:
        with _silence_transformers():
            if is_local:
                commit = None
                tokenizer, model, report = _load_files(name, commit, local_files_only=True)
            else:
                commit = revision or _resolve_latest_commit(name)
                tokenizer, model, report = _load_from_cache_or_hub(name, commit)
    except WsdError:
        raise
    except Exception as error:  # each kind of file, and the network, fails in its own way
        at = f" at revision {revision}" if revision else ""
        raise WsdError(f"Cannot load the encoder {name!r}{at}: {cause_of(error)}") from None
    if not getattr(tokenizer, "is_fast", False):
        raise unusable(name, "its tokenizer gives no character offsets")
    if not _has_vocabulary(tokenizer):
        raise unusable(name, "its tokenizer's vocabulary is missing")
    has_decoder = hasattr(model, "decoder") and hasattr(model, "encoder")
    unused = ("pooler.", "decoder.") if has_decoder else ("pooler.",)
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise unusable(name, f"its files lack {len(missing)} weights, such as {missing[0]}")
    model = model.get_encoder() if has_decoder else model
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token or tokenizer.unk_token
    return tokenizer, model, commit or _LOCAL + _digest(model)


def _resolve_latest_commit(name: str) -> str:
    """Return the hub's commit of `main`, or the cached one on an error or a timeout."""
    from transformers.utils import cached_file

    # The cache has one directory for each commit.
    return Path(str(cached_file(name, "config.json"))).parent.name


def _load_from_cache_or_hub(name: str, commit: str) -> tuple[Any, Any, dict[str, Any]]:
    """Like `_load_files`. Sends requests only if the cached files of `commit` are incomplete."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    try:
        tokenizer, model, report = _load_files(name, commit, local_files_only=True)
        if _has_vocabulary(tokenizer):
            return tokenizer, model, report
    except WsdError:
        raise
    except Exception:  # the exception type for a missing file depends on the tokenizer class
        pass
    # Raises if the hub is unresponsive. The file listings that transformers requests next have
    # no timeout.
    config_url = hf_hub_url(name, "config.json", revision=commit)
    get_hf_file_metadata(config_url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    return _load_files(name, commit, local_files_only=False)


def _load_files(
    name: str, commit: str | None, *, local_files_only: bool
) -> tuple[Any, Any, dict[str, Any]]:
    """Return the tokenizer, the model and its loading info. Never runs code from the files."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    options: dict[str, Any] = {
        "revision": commit,
        "local_files_only": local_files_only,
        "trust_remote_code": False,
    }
    try:
        config = AutoConfig.from_pretrained(name, **options)
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
        model, report = AutoModel.from_pretrained(
            name,
            config=config,
            weights_only=True,
            # In config.json, these two can name a hub repository of executable kernels.
            attn_implementation=None,
            experts_implementation=None,
            output_loading_info=True,
            **options,
        )
    except UnpicklingError:
        raise unusable(name, "its pickled weights are corrupt or contain code") from None
    except ValueError as error:
        if "trust_remote_code" in str(error):
            raise unusable(name, "it requires custom code, which is never run") from None
        raise
    return tokenizer, model, report


def _has_vocabulary(tokenizer: Any) -> bool:
    return len(tokenizer) > len(tokenizer.all_special_ids)


@contextmanager
def _silence_transformers() -> Iterator[None]:
    """Hide transformers' warnings and progress bars in the block. Download bars stay visible."""
    from transformers import logging

    def create_disabled_bar(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return factory(*args, **kwargs | {"disable": True})

    logger = logging.get_logger()
    previous_level = logger.level
    previous_hook = logging.set_tqdm_hook(create_disabled_bar)
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(previous_level)
        logging.set_tqdm_hook(previous_hook)


def _digest(model: Any) -> str:
    """Return a hash of an even sample of the weights that are used."""
    digest = hashlib.sha256()
    for name, weights in model.named_parameters():
        if not name.startswith("pooler."):  # it is random where the files lack it
            flat = weights.detach().flatten()
            digest.update(flat[:: 1 + len(flat) // _SAMPLED_WEIGHTS].float().numpy().tobytes())
    return digest.hexdigest()[:16]


def unusable(name: str, why: str) -> WsdError:
    return WsdError(f"{name!r} cannot serve as an encoder: {why}. Use one such as {RECOMMENDED}.")
