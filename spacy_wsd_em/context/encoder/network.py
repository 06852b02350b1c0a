"""Run a transformer as cheaply as its hardware allows."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import batched, groupby
from typing import Any

import torch
from torch import Tensor

from ...arrays import Array
from ...gpu import GPU_ERRORS, warn_cpu_fallback
from ...settings import Layers
from .shortcuts import depth_of, first_layers, has_int8, in_int8

# The layers that are summed. Senses stand apart best below the top ones, which serve the model's
# own task. Glosses need the top one too, so "both" puts it beside them.
INNER_DEPTHS, LAST_LAYERS = (2 / 3, 5 / 6), 4
CPU_BATCH, GPU_BATCH = 1024, 32_768  # pieces; larger batches are no faster
BATCHES_A_CORE = 3  # with fewer, cores would wait for the last one
GPU_PADDING = 16  # lines share a batch if their lengths round up to the same multiple of this
# The mean cosine with the model's own vectors, at which a cheaper copy takes its place
SAME, CLOSE = 0.99999, 0.995


class Network:
    def __init__(self, model: Any, pad: int, probe: list[int], *, use_gpu: bool) -> None:
        """`probe` is some text's pieces, on which each cheaper copy is tried.

        With `use_gpu`, the model runs on the current CUDA device until its first error there.
        """
        if hasattr(os, "register_at_fork"):  # as in `nlp.pipe`, where a forked thread pool hangs
            os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
        self.pad = pad
        self._probe = probe
        # The fallback needs float32 weights in host memory: a failed GPU cannot return its copy.
        self._host_model = model.float().eval()
        first, last = (round(share * depth_of(model)) for share in INNER_DEPTHS)
        self.inner = slice(first, last + 1)
        if use_gpu:
            try:
                self._initialize_on_gpu()
                return
            except GPU_ERRORS as error:
                warn_cpu_fallback("The encoder", error)
        self._initialize_on_cpu()

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    def __call__(
        self, texts: Sequence[list[int]], spans: Sequence[list[slice]], layers: Layers
    ) -> Array:
        """Return the sum of the vectors in each span of pieces. Each text has a list of spans."""
        if self.on_gpu:
            try:
                return self._sum_spans(texts, spans, layers)
            except GPU_ERRORS as error:
                warn_cpu_fallback("The encoder", error)
            self._initialize_on_cpu()
        return self._sum_spans(texts, spans, layers)

    def _initialize_on_gpu(self) -> None:
        self.device = torch.device("cuda", torch.cuda.current_device())
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        dtype = torch.bfloat16 if has_bfloat16 else torch.float32
        self.model = deepcopy(self._host_model).to(self.device, dtype)
        self.inner_model = self._build_inner_model()

    def _initialize_on_cpu(self) -> None:
        self.device = torch.device("cpu")
        self.model = self._host_model
        self._host_model = None  # so that quantization frees the float32 weights
        if has_int8():
            self.model = self._if_faithful(in_int8, self._probe, "both", CLOSE)
        self.inner_model = self._build_inner_model()

    def _build_inner_model(self) -> Any:
        truncate = partial(first_layers, count=self.inner.stop - 1)
        return self._if_faithful(truncate, self._probe, "inner", SAME)

    def _sum_spans(
        self, texts: Sequence[list[int]], spans: Sequence[list[slice]], layers: Layers
    ) -> Array:
        model = self.inner_model if layers == "inner" else self.model
        sums: list[list[Tensor]] = [[] for _ in texts]

        def encode(numbers: tuple[int, ...]) -> None:
            states = self._states(model, [texts[number] for number in numbers], layers)
            for number, pieces in zip(numbers, states, strict=True):
                sums[number] = [pieces[span].sum(dim=0) for span in spans[number]]

        self._run(encode, list(self._batches(list(map(len, texts)))))
        return torch.stack([vector for own in sums for vector in own]).cpu().numpy()

    def _run[T](self, work: Callable[[T], None], batches: list[T]) -> None:
        """Give each core batches of its own, if there are enough. Sharing one wastes a fifth."""
        cores = 1 if self.on_gpu else torch.get_num_threads()
        if cores == 1 or len(batches) < BATCHES_A_CORE * cores:
            for batch in batches:
                work(batch)
            return
        try:
            with ThreadPoolExecutor(
                cores, initializer=torch.set_num_threads, initargs=(1,)
            ) as pool:
                list(pool.map(work, batches))
        finally:
            torch.set_num_threads(cores)

    def _batches(self, lengths: list[int]) -> Iterator[tuple[int, ...]]:
        """A CPU gets no padding, which would cost time, and could change how a number rounds."""
        size, step = (GPU_BATCH, GPU_PADDING) if self.on_gpu else (CPU_BATCH, 1)
        padded = [length + -length % step for length in lengths]
        order = sorted(range(len(lengths)), key=padded.__getitem__)
        for length, numbers in groupby(order, padded.__getitem__):
            yield from batched(numbers, max(1, size // max(length, 1)), strict=False)

    @torch.inference_mode()
    def _states(self, model: Any, texts: list[list[int]], layers: Layers) -> Tensor:
        """Return (texts, pieces, dimensions)."""
        lengths = torch.tensor(list(map(len, texts)))
        longest = int(lengths.max())
        ids = torch.tensor([text + [self.pad] * (longest - len(text)) for text in texts])
        mask = (torch.arange(longest) < lengths[:, None]).long()
        inputs = {"input_ids": ids.to(self.device), "attention_mask": mask.to(self.device)}
        states = model(**inputs, output_hidden_states=True).hidden_states
        summed = states[-LAST_LAYERS:] if layers == "last" else states[self.inner]
        pieces = torch.stack(summed).float().sum(dim=0)
        return torch.cat([pieces, states[-1].float()], dim=2) if layers == "both" else pieces

    def _if_faithful(
        self, cheaper: Callable[[Any], Any], probe: list[int], layers: Layers, least: float
    ) -> Any:
        """Return a cheaper copy of the model, or the model if the copy gives other vectors."""
        wanted = self._states(self.model, [probe], layers)
        try:
            given = self._states(copy := cheaper(self.model), [probe], layers)
        except AttributeError, IndexError, RuntimeError, TypeError:  # T5 looks inside its layers
            return self.model
        is_faithful = torch.cosine_similarity(given, wanted, dim=2).mean() >= least
        return copy if is_faithful else self.model
