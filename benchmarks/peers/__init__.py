"""Other systems, on scikit-learn and SciPy. Each is handed the target's position."""

from collections.abc import Callable
from functools import cache


def tune(score: Callable[..., float], grid: dict[str, tuple]) -> dict:
    """Return the best options, by trying each one's values in turn until nothing improves."""
    best, score = {name: values[0] for name, values in grid.items()}, cache(score)
    while True:
        start = best
        for name, values in grid.items():
            trials = [best, *(best | {name: value} for value in values)]
            best = max(trials, key=lambda options: score(**options))
        if best == start:
            return best


def described(options: dict) -> str:
    return ", ".join(f"{name} {value}" for name, value in options.items())
