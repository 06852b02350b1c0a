"""SemCor's and Raganato's files, as labels for synsets and as gold text."""

import json
import tarfile
import zipfile
from pathlib import Path

import pytest

from helpers import labelled, write_jsonl
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.corpus.all_words import read_all_words
from tiny_wordnets import english_uses, key, write_raganato, write_semcor


def test_both_formats_of_labels_in_any_packing(tmp_path):
    uses = english_uses("this", "that")
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    paths = [
        write_semcor(tmp_path / "a/br-a.xml", uses),
        write_raganato(tmp_path / "b/x.data.xml", uses),
    ]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(paths[0], "semcor/br-a.xml")
    with tarfile.open(tmp_path / "b.tar.xz", "w:xz") as archive:
        archive.add(tmp_path / "b", "b")
    for path in [
        *paths,
        *(tmp_path / name for name in ("a", "b", "b/x.gold.key.txt", "a.zip", "b.tar.xz")),
    ]:
        found = list(read_all_words(path))
        assert [(line.text, label) for line, label in found] == uses
        assert {text[start:end] for (text, start, end), _ in found} == {"object"}
    (tmp_path / "b/x.gold.key.txt").unlink()
    with pytest.raises(WsdError, match=r"needs its labels beside it, in .*x\.gold\.key\.txt"):
        list(read_all_words(paths[1]))
    with pytest.raises(WsdError, match="--wordnet"):
        train(labels=paths[0])


def test_they_are_gold_text_and_any_of_a_words_keys_is_right(cli):
    uses = english_uses("this", "that")
    write_jsonl("l.jsonl", [labelled(text, "object", label) for text, label in uses])
    cli("train", "--labels", "l.jsonl", "--lang", "en", "-o", "m")

    def accuracy(gold):
        scores = json.loads(cli("evaluate", "m", gold, "--json"))
        assert scores["labels"] == 6
        return scores["accuracy"]

    assert accuracy(write_semcor(Path("br-a.xml"), uses)) == 1
    swapped = english_uses("that", "this")
    assert accuracy(write_raganato(Path("x.data.xml"), swapped)) == 0
    both = [(text, f"{label} {key('object', 'this')}") for text, label in swapped]
    assert accuracy(write_raganato(Path("x.data.xml"), both)) == 0.5
