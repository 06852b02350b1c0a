"""Read a corpus on the workers, and do something with each lemmatized batch."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..context.batch import batches
from ..context.views import costly_views
from ..corpus.reading import Annotator, Item, split_into_jobs
from ..pipeline.component import BATCH_DOCS, BATCH_TOKENS, SenseTagger
from ..training.workers import Workers, fetch_pipeline

type BatchWork[R] = Callable[[SenseTagger, list[Doc]], R]


class Pipeline(NamedTuple):
    annotator: Annotator
    tagger: SenseTagger

    @staticmethod
    def of(nlp: Language, tagger: SenseTagger) -> Pipeline:
        return Pipeline(Annotator.before(nlp, tagger), tagger)

    @property
    def vocab(self) -> Vocab:
        return self.annotator.vocab

    def map[R](
        self,
        work: BatchWork[R],
        items: Iterable[Item],
        workers: Workers,
        action: str = "Tagging",
        *,
        tags: bool = True,
    ) -> Iterator[R]:
        """Yield the result for each batch, in order. `tags` says whether `work` runs the model."""
        items = iter(items)
        head = list(islice(items, 1))
        encodes = tags and bool(costly_views(self.tagger.senses.settings))
        # A Doc costs more to send than to tag. An encoder uses all cores, or the GPU, by itself.
        here = any(isinstance(item, Doc) for item in head)
        here |= workers.would_share_a_gpu(self.annotator) or (encodes and not workers.on_cluster)
        groups = split_into_jobs(chain(head, items), self.annotator)
        pipeline, groups, here = workers.hand_out(self, groups, here=here)
        with workers.bar(action, "tokens") as bar:
            for results in workers.map(partial(_run, work, pipeline), groups, here=here):
                for tokens, result in results:
                    bar.update(tokens)
                    yield result


def _run[R](work: BatchWork[R], source: Pipeline | Path, items: list[Item]) -> list[tuple[int, R]]:
    annotator, tagger = fetch_pipeline(source)
    return [
        (sum(map(len, docs)), work(tagger, docs))
        for docs in batches(annotator(items), BATCH_DOCS, BATCH_TOKENS)
    ]
