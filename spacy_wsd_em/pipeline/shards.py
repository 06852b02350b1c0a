"""Annotate a corpus once, into `.spacy` shards that training can read many times."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import DocBin

from ..atomic import replacing, scratch_folder
from ..corpus.files import MANIFEST, UNFINISHED
from ..corpus.reading import Annotator, Item, split_into_jobs
from ..errors import WsdError
from ..training.workers import Workers, fetch_pipeline


def write_shards(
    items: Iterable[Item],
    annotator: Annotator,
    folder: Path,
    manifest: dict[str, Any],
    workers: Workers,
) -> tuple[int, int]:
    """Write the shards that are missing. Returns how many were written, and how many were there.

    `manifest` describes the input and the pipeline. Only the same one may resume the work.
    """
    if (folder / MANIFEST).exists():
        if srsly.read_json(folder / MANIFEST) != manifest:
            raise WsdError(f"{folder} holds shards of other files or settings. Name a new folder.")
    elif folder.is_file() or any(folder.glob("[!.]*")):
        raise WsdError(f"{folder} is not empty, and holds no annotation. Name a new folder.")
    else:
        with replacing(folder) as draft:
            draft.mkdir()
            (draft / UNFINISHED).touch()
            srsly.write_json(draft / MANIFEST, manifest)
    annotator = annotator.apart
    done = set(folder.resolve().glob("*.spacy"))
    with (
        scratch_folder(folder) as scratch,
        workers.bar("Annotating", "tokens") as bar,
    ):
        groups, here = split_into_jobs(items, annotator), workers.would_share_a_gpu(annotator)
        source, groups, here = workers.hand_out(annotator, groups, scratch, here=here)
        jobs = (
            (source, group, path, scratch)
            for number, group in enumerate(groups)
            if (path := folder.resolve() / f"{number:07}.spacy") not in done
        )
        written = 0
        for size in workers.map(_write_shard, jobs, here=here):
            bar.update(size)
            written += 1
    (folder / UNFINISHED).unlink(missing_ok=True)
    return written, len(done)


def _write_shard(job: tuple[Annotator | Path, list[Item], Path, Path]) -> int:
    annotator, items, path, scratch = job
    docs = list(fetch_pipeline(annotator)(items))
    with replacing(path, scratch) as draft:
        DocBin(docs=docs, store_user_data=True).to_disk(draft)
    return sum(map(len, docs))
