"""Large synthetic corpora: real sentences, with a vocabulary that keeps growing."""

import gzip
import random
from collections import Counter
from pathlib import Path

import numpy as np

# Heaps' law through the thesis's corpus, which had 1.1M distinct words in 119M
THESIS_WORDS, THESIS_TYPES = 119_000_000, 1_100_000
_ENDINGS = ["", "a", "u", "om", "e", "i", "ima"]


def real_lines(data: Path) -> list[str]:
    lines = []
    for path in sorted((data / "hr-text").glob("*.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            lines += [line.strip() for line in file if line.strip()]
    return lines


def write_corpus(data: Path, path: Path, size: int, seed: int = 0) -> Path:
    """`size` words, a sentence or paragraph a line, with no blank line.

    The first pass is the real text. In later passes a tenth of the words are swapped, so that
    few sentences repeat, some of them for words that were never seen before.
    """
    lines = [line.split() for line in real_lines(data)]
    counts = Counter(word for line in lines for word in line)
    known = [word for word in counts if word.isalpha()]
    real_size, real_types = counts.total(), len(known)
    growth = np.log(THESIS_TYPES / real_types) / np.log(THESIS_WORDS / real_size)
    rng, written = random.Random(seed), 0
    rare = [word for word in known if 1 < counts[word] < 100]
    with path.open("w", encoding="utf-8") as file:
        while written < size:
            rng.shuffle(lines)
            for line in lines:
                if written >= size:
                    break
                words = list(line)
                for _ in range((len(words) // 10 + 1) * (written >= real_size)):
                    word = rng.choice(rare)
                    if len(known) < real_types * (written / real_size) ** growth:
                        word = word[:4] + rng.choice(rare)[2:7] + rng.choice(_ENDINGS)
                        known.append(word)
                        rare.append(word)
                    words[rng.randrange(max(len(words) - 1, 1))] = word
                file.write(" ".join(words) + "\n")
                written += len(words)
    return path
