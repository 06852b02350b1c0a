"""Time work, here or in other processes."""

import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import spacy

from common import scratch, show

NINE = "virus,rak,grana,paket,park,ekipa,pauk,plod,stanica"
WSD_EM = [sys.executable, "-m", "spacy_wsd_em"]


def show_times(title: str, header, rows) -> None:
    """Like `show`, with the machine in the title."""
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    name = found[1] if found else platform.processor()
    show(f"{title} ({os.process_cpu_count()} cores of {name})", header, rows)


def cpu_time(work, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def drain(items) -> None:
    for _ in items:
        pass


def tokenizing_time(texts: list[str]) -> float:
    tokenizer = spacy.blank("hr").tokenizer
    drain(tokenizer.pipe(texts))
    return cpu_time(lambda: drain(tokenizer.pipe(texts)), 2)


def hide_torch() -> None:
    """Let new processes run as in the base install. spaCy imports torch wherever it finds it."""
    (folder := scratch("without-torch")).mkdir(exist_ok=True)
    (folder / "torch.py").write_text("raise ModuleNotFoundError('torch', name='torch')")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])


def run(*command, output=subprocess.DEVNULL) -> tuple[float, float]:
    """A command's wall time, and the peak memory of all its processes together, in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, command)), stdout=output, stderr=(errors := scratch("errors").open("w"))
    )
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
            process.wait(0.1)
        except psutil.NoSuchProcess, psutil.TimeoutExpired:
            continue
    errors.close()
    if process.returncode:
        raise RuntimeError(f"{command} failed: {scratch('errors').read_text()[-500:]}")
    return time.perf_counter() - start, peak / 1e9
