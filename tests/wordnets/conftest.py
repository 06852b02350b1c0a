"""The two tiny wordnets, as files and as options."""

import pytest

from tiny_wordnets import wordnet


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnets")
    for lang in ("hr", "en"):
        (folder / f"{lang}.xml").write_text(wordnet(lang), "utf-8")
    return [folder / "hr.xml", folder / "en.xml"]


@pytest.fixture(scope="module")
def options(files):
    return "--wordnet", files[0], "--wordnet", files[1]
