"""Wordnets as they are published or installed, and what is refused."""

import gzip
import lzma
import os
import shutil
import sys
import tarfile

import pytest
import spacy

from helpers import (
    CORPUS,
    WSD_EM,
    run,
    sense,
    snapshot,
)
from spacy_wsd_em import train
from wordnet_tagging import ENCODER, MALWARE


@pytest.mark.parametrize("name", ["hr.xml.gz", "hr.xml.xz", "hr.tar.xz", "hr.lmf"])
def test_a_wordnet_as_it_is_published(files, tmp_path, name):
    if name.endswith(".tar.xz"):
        with tarfile.open(tmp_path / name, "w:xz") as archive:
            archive.add(files[0], "tiny-hr/hr.xml")
    elif name.endswith(".lmf"):
        shutil.copy(files[0], tmp_path / name)
    else:
        pack = gzip.compress if name.endswith(".gz") else lzma.compress
        (tmp_path / name).write_bytes(pack(b"\xef\xbb\xbf" + files[0].read_bytes()))
    nlp = train(wordnet=[files[1], tmp_path / name], encoder=ENCODER, words="virus")
    assert sense(nlp, MALWARE) == "hr-malware"


def test_an_id_is_read_from_the_users_database_which_stays_as_it_is(files, tmp_path):
    env = os.environ | {"WN_DATA_DIR": str(tmp_path / "wn")}
    run(sys.executable, "-c", "import sys, wn; wn.add(sys.argv[1])", files[1], env=env)
    before = snapshot(tmp_path / "wn")
    command = "train", "--wordnet", files[0], "--wordnet", "tiny-en", "--encoder", ENCODER
    run(*WSD_EM, *command, "-o", tmp_path / "m", env=env)
    assert snapshot(tmp_path / "wn") == before
    assert "between computers" in spacy.load(tmp_path / "m")(MALWARE)[0]._.sense_gloss


def test_what_is_refused_or_noted(cli, files, options):
    def refused(*arguments):
        return cli("train", *arguments, "-o", "m", fails=True)

    encoder = "--encoder", ENCODER
    assert "needs an encoder" in refused(*options)
    assert "needs an encoder" in refused(*options, "--teacher", ENCODER)
    assert "none.xml does not exist" in refused("--wordnet", "none.xml", *encoder)
    assert "not a wordnet" in refused("--wordnet", CORPUS, *encoder)
    assert "named twice" in refused(*options, *options[:2], *encoder)
    assert "model's language, de" in refused(*options, "--lang", "de", *encoder)
    assert "none of these words" in refused(*options, "--words", "kuća", *encoder)
    assert "add an English one" in cli("train", *options[:2], *encoder, "-o", "m")
