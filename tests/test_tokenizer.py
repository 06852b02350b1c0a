"""The tokenizer does a bounded amount of affix splitting on each run of characters."""

import pickle
import re
import sys

import pytest
import spacy

from helpers import ROOT, TEXTS

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_wsd_em.Tokenizer.v1"}}}
WHITESPACE = [character for character in map(chr, range(sys.maxunicode)) if character.isspace()]
RUN_UNITS = [*WHITESPACE, "\r\n", " \t", "(", ")", "!", "_", '"', "😀"]


def count_scanned_characters(tokenizer, text):
    """Return the total length of the strings that `suffix_search` receives for `text`."""
    suffix_search = tokenizer.suffix_search
    lengths = []

    def record_length(string):
        lengths.append(len(string))
        return suffix_search(string)

    tokenizer.suffix_search = record_length
    lengths.clear()  # the setter tokenizes the special cases
    assert tokenizer(text).text == text
    tokenizer.suffix_search = suffix_search
    return sum(lengths)


def assert_linear_scan(tokenizer):
    text = "".join(f"grad {unit * 1000} " for unit in RUN_UNITS)
    assert count_scanned_characters(tokenizer, text) <= len(text)


# Hungarian and Turkish have a token_match of their own, and English has none.
@pytest.mark.parametrize("lang", ["hr", "sr", "bs", "sl", "en", "hu", "tr"])
def test_long_runs_are_scanned_in_linear_time(lang):
    assert_linear_scan(spacy.blank(lang, config=CONFIG).tokenizer)


@pytest.mark.parametrize("lang", ["hr", "hu"])
def test_length_limit_survives_serialization(lang, tmp_path):
    nlp = spacy.blank(lang, config=CONFIG)
    nlp.to_disk(tmp_path)
    assert_linear_scan(spacy.load(tmp_path).tokenizer)
    assert_linear_scan(pickle.loads(pickle.dumps(nlp.tokenizer)))


def test_model_saved_without_whitespace_limit_is_scanned_in_linear_time():
    assert_linear_scan(spacy.load(ROOT / "tests/format_5/model").tokenizer)


def test_deserialization_keeps_a_custom_token_match(tmp_path):
    nlp = spacy.blank("hr", config=CONFIG)
    nlp.tokenizer.token_match = re.compile(r"(?i)c\+\+$").match
    nlp.to_disk(tmp_path)
    assert [token.text for token in spacy.load(tmp_path)("C++ C#")] == ["C++", "C", "#"]


@pytest.mark.parametrize("lang", ["en", "hu"])
def test_ordinary_text_has_the_default_tokens(lang):
    text = "\n\n".join([*TEXTS, "Don't pay $1,000.50 (e.g. at example.org/a-b)."])
    actual = [token.text for token in spacy.blank(lang, config=CONFIG)(text)]
    assert actual == [token.text for token in spacy.blank(lang)(text)]


@pytest.mark.parametrize("separator", [" ", "\n", "\t", "\xa0"])
def test_senses_are_found_around_a_long_whitespace_run(named, separator):
    text = f"Oluja s gradom uništila je usjeve.{separator * 5000}Muzej je u središtu grada."
    doc = named(text)
    assert [token._.sense for token in doc if token._.sense] == ["tuča", "naselje"]
    assert len(list(doc.sents)) == 2
