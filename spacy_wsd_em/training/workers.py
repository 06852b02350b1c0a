"""Run a step's jobs here, in local processes, or on a Dask cluster."""

import gc
import os
import signal
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager
from functools import cached_property, lru_cache
from itertools import chain, islice
from multiprocessing.pool import ThreadPool
from os import PathLike
from pathlib import Path
from pickle import PicklingError
from typing import Any, Protocol
from uuid import uuid4

import srsly
from spacy.vocab import Vocab
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..atomic import scratch_folder
from ..corpus.files import as_path
from ..corpus.reading import Annotator
from ..errors import WsdError, cause_of, missing_extra
from ..progress import progress_bar

FEW_JOBS = 3  # starting processes takes seconds, which fewer jobs than this would not repay
FEW_CHUNKS = 50  # a light pass over fewer chunks than this is quicker than starting processes
# For each process: its unfinished jobs, and all the jobs whose turn has not come
JOBS_AHEAD, MOST_WAITING = 2, 4
_MAX_STRINGS = 2_500_000  # a vocabulary never forgets, so a worker drops one that grew past this


class HasVocab(Protocol):
    @property
    def vocab(self) -> Vocab: ...


class Workers(ExitStack):
    """Runs jobs. Leaving the `with` block ends the processes, or the link to the cluster."""

    checkpoints: Path | None = None  # where long work keeps its finished parts

    def __init__(
        self,
        processes: int | None,
        scheduler: str | None,
        work_dir: str | PathLike[str] | None = None,
        *,
        progress: bool,
    ) -> None:
        super().__init__()
        if processes is not None and processes < 1:
            raise WsdError(f"--processes {processes}: it must be at least 1.")
        if work_dir and as_path(work_dir).is_file():
            raise WsdError(f"--work-dir {work_dir} is a file. Name a folder.")
        self.progress, self._processes = progress, processes
        self._work_dir = work_dir
        self._scratch = self.enter_context(ExitStack())  # it is deleted after the workers end
        self._executor: Executor | None = None
        self._starting = threading.Lock()
        self.on_cluster = scheduler is not None
        if scheduler is not None:
            self._connect(scheduler)

    @cached_property
    def count(self) -> int:
        """The number of processes, this one included. loky knows of a container's limits."""
        from loky import cpu_count

        return self._processes or cpu_count()

    @cached_property
    def folder(self) -> Path:
        """A temporary folder that all workers see."""
        parent = as_path(self._work_dir or tempfile.gettempdir())
        return self._scratch.enter_context(scratch_folder(parent, "wsd-em-"))

    def map[T, R](
        self, function: Callable[[T], R], jobs: Iterable[T], *, here: bool = False
    ) -> Iterator[R]:
        """Yield the results in the jobs' order. Few jobs are in flight, so any number is fine."""
        jobs = iter(jobs)
        first = [] if here else list(islice(jobs, FEW_JOBS))
        alone = (len(first) < FEW_JOBS and self._executor is None) or self.count == 1
        if here or (alone and not self.on_cluster):
            yield from (_run(function, job) for job in chain(_emptied(first), jobs))
            return
        with self._starting:
            executor = self._executor or self._start_processes()
        pending: deque[Future[R]] = deque()
        try:
            for job in chain(_emptied(first), jobs):
                # While the others have enough to do, this process is a worker too.
                unfinished = sum(not future.done() for future in pending)
                if self.on_cluster or unfinished < JOBS_AHEAD * (self.count - 1):
                    pending.append(executor.submit(_run, function, job))
                else:
                    pending.append(_run_now(function, job))
                del job  # it may be large, and the next one is about to be made
                while pending and (pending[0].done() or len(pending) > MOST_WAITING * self.count):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise WsdError(
                f"A worker process died ({cause_of(error)}). If memory is short, try fewer "
                "--processes."
            ) from error

    @contextmanager
    def meanwhile[R](self, function: Callable[[], R]) -> Iterator[Callable[[], R]]:
        """Run array work in a thread during the block. Gives what waits for its result."""
        if self.count == 1:
            yield function
            return
        # The limit is the whole process's, so neither thread may lift it. Unlike an executor's
        # thread, this one does not keep Ctrl-C waiting.
        with threadpool_limits(1, "blas"), ThreadPool(1) as thread:
            yield thread.apply_async(function).get

    def hand_out[S, T](
        self, tool: S, groups: Iterable[T], folder: Path | None = None, *, here: bool = False
    ) -> tuple[S | Path, Iterator[T], bool]:
        """Decide where jobs on these groups will run, and share `tool` if that is elsewhere.

        Returns the tool or its file, the groups again, and whether they run here.
        """
        groups = iter(groups)
        head = [] if here else list(islice(groups, FEW_JOBS))
        if here or not (self.on_cluster or (len(head) == FEW_JOBS and self.count > 1)):
            return tool, chain(_emptied(head), groups), True
        return share(tool, folder or self.folder), chain(_emptied(head), groups), False

    def are_few(self, chunks: Sized) -> bool:
        """Return whether a light pass over these chunks should run here."""
        return len(chunks) < FEW_CHUNKS and not self.on_cluster

    def would_share_a_gpu(self, annotator: Annotator) -> bool:
        return annotator.uses_gpu and not self.on_cluster

    def retire(self) -> None:
        """End the local processes, and free what they hold. The next job starts new ones."""
        if self._executor is not None and not self.on_cluster:
            self._executor.shutdown()
            self._executor = None
            read_shared.cache_clear()
            gc.collect()

    def bar(self, action: str, unit: str, total: int | None = None) -> tqdm[Any]:
        return progress_bar(action, unit, total, shown=self.progress)

    def _start_processes(self) -> Executor:
        # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the user's script.
        from loky import ProcessPoolExecutor

        executor = ProcessPoolExecutor(
            self.count - 1,
            initializer=_set_up_worker,
            initargs=(os.getpid(),),
            # loky would take a growing vocabulary for a leak, and restart the worker cold.
            env={"OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"},
        )
        self.callback(executor.shutdown, kill_workers=True)
        self.callback(read_shared.cache_clear)
        self._executor = executor
        return executor

    def _connect(self, scheduler: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra("A cluster", "dask", error) from None
        try:
            client = self.enter_context(Client(scheduler, set_as_default=False, timeout=10))
        except (OSError, ValueError) as error:
            raise WsdError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None
        self.count = max(sum(client.nthreads().values()), self.count)
        self._executor = client.get_executor(pure=False)


def _set_up_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _run[T, R](function: Callable[[T], R], job: T) -> R:
    # Threads change the order of sums, and every worker must compute the same model.
    with threadpool_limits(1, "blas"):
        return function(job)


def _emptied[T](items: list[T]) -> Iterator[T]:
    while items:
        yield items.pop(0)


def _run_now[T, R](function: Callable[[T], R], job: T) -> Future[R]:
    """Run a job on one core. Its error, like its result, waits for those of earlier jobs."""
    future: Future[R] = Future()
    try:
        with threadpool_limits(1, "openmp"):
            future.set_result(_run(function, job))
    except Exception as error:
        future.set_exception(error)
    return future


def share(value: object, folder: Path) -> Path:
    """Put something large where every worker can read it once. The file is private to the run."""
    path = folder.resolve() / uuid4().hex
    try:
        path.write_bytes(srsly.pickle_dumps(value))
    except (TypeError, PicklingError) as error:
        raise WsdError(
            f"The pipeline cannot go to other processes ({error}). Use --processes 1."
        ) from None
    return path


def fetch[T](value: T | Path) -> T:
    """Return what `share` wrote, or the value itself in a job that runs here."""
    return read_shared(value) if isinstance(value, Path) else value


def fetch_pipeline[P: HasVocab](source: P | Path) -> P:
    """Like `fetch`, but starts afresh when the pipeline's vocabulary has grown too large."""
    if len(fetch(source).vocab.strings) > _MAX_STRINGS:
        read_shared.cache_clear()
    return fetch(source)


@lru_cache(maxsize=1)
def read_shared(path: Path) -> Any:
    if not path.exists():
        raise WsdError(f"A worker cannot see {path.parent}. Put --work-dir on shared storage.")
    return srsly.pickle_loads(path.read_bytes())
