"""`freq` and `compare`: shares agree with tags, and consecutive records are not independent."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from spacy.tokens import DocBin

from helpers import with_sense, write_jsonl
from spacy_wsd_em import compare
from spacy_wsd_em.model import blocks
from spacy_wsd_em.model.change import Documents
from spacy_wsd_em.model.permutation import Test as PermutationTest
from spacy_wsd_em.model.shares import count_tags, estimate_shares, shares_by_group

CITY_TEXTS = [record["text"] for record in with_sense("naselje")]
HAIL_TEXTS = [record["text"] for record in with_sense("tuča")]
PRIOR = np.array([0.9, 0.1])


def estimate_group(probabilities, prior=PRIOR, min_prob=0):
    [shares] = shares_by_group([(probabilities, np.arange(len(probabilities)))], prior, min_prob)
    return shares


def make_probabilities(second_sense):
    return np.column_stack([1 - second_sense, second_sense])


def test_sense_without_tags_has_zero_share_and_lower_bound():
    probabilities = make_probabilities(np.linspace(0.02, 0.45, 35))
    assert estimate_shares(probabilities, PRIOR).low[1] > 0.05  # unbounded EM
    shares = estimate_group(probabilities)
    assert shares.estimate.tolist() == [1, 0]
    assert shares.low[1] == 0 and shares.high[0] == 1


@pytest.mark.parametrize("sense_count", [2, 3, 6])
@pytest.mark.parametrize("min_prob", [0, 0.6])
def test_share_and_interval_agree_with_tag_frequency(sense_count, min_prob):
    rng = np.random.default_rng(0)
    for row_count in [1, 4, 35, 500] * 5:
        probabilities = rng.dirichlet(rng.uniform(0.2, 3, sense_count), row_count)
        shares = estimate_group(probabilities, rng.dirichlet(np.ones(sense_count)), min_prob)
        counts = count_tags(probabilities, min_prob)
        assert shares.estimate.sum() == pytest.approx(1)
        assert np.all((shares.low <= shares.estimate) & (shares.estimate <= shares.high))
        assert shares.low[counts == 0] == pytest.approx(0)
        if counts.any():
            frequencies = counts / counts.sum()
            assert np.array_equal(shares.estimate == 0, counts == 0)
            assert np.abs(shares.estimate - frequencies).max() < 0.112
            assert np.all((shares.low - 1e-9 <= frequencies) & (frequencies <= shares.high + 1e-9))


def test_prior_correction_reduces_error_and_interval_covers_true_share():
    rng = np.random.default_rng(0)
    signal = rng.normal(np.where(rng.random(4000) < 0.6, 1.2, -1.2))
    probabilities = make_probabilities(1 / (1 + 9 * np.exp(-2.4 * signal)))
    shares = estimate_group(probabilities)
    assert probabilities.argmax(axis=1).mean() + 0.05 < shares.estimate[1] < 0.6
    assert shares.low[1] < 0.6 < shares.high[1]


def test_commands_report_no_sense_that_is_never_tagged(cli, named, tmp_path):
    city, hail = (
        named.get_pipe("wsd_em").senses.word("grad").sense(x) for x in ("naselje", "tuča")
    )
    city.prior, hail.prior = 0.995, 0.005  # EM now overestimates tuča
    named.to_disk(tmp_path / "m")
    records = [{"g": "a", "text": text} for text in CITY_TEXTS]
    records += [{"g": "b", "text": "U gradu."}] * 35
    arguments = "m", write_jsonl("c.jsonl", records), "--by", "g", "--json", "--document", "id"
    rows = [row for row in json.loads(cli("freq", *arguments)) if row["sense"] == "tuča"]
    assert [(x["tagged"], x["share"], x["low"], x["per_million"]) for x in rows] == [(0,) * 4] * 2
    [row] = json.loads(cli("compare", *arguments))
    assert row["rose"] == row["fell"] == []
    assert row["groups"]["b"]["shares"]["tuča"][:2] == [0, 0]


@pytest.mark.parametrize(("hail_count", "expected_examples"), [(6, 1), (30, 2), (70, 4)])
def test_minority_sense_has_examples_in_proportion(cli, named_path, hail_count, expected_examples):
    texts = {
        "a": (CITY_TEXTS * 9)[:100],
        "b": (HAIL_TEXTS * 9)[:hail_count] + (CITY_TEXTS * 9)[: 100 - hail_count],
    }
    records = [
        {"g": group, "text": f"{index} {text}"}
        for group in texts
        for index, text in enumerate(texts[group])
    ]
    path = write_jsonl("c.jsonl", records)
    [row] = json.loads(cli("compare", named_path, path, "--by", "g", "--json", "-o", "p.html"))
    senses = [example["sense"] for example in row["examples"] if example["group"] == "b"]
    assert len(senses) == 4 and senses[0] == "tuča" and senses.count("tuča") == expected_examples
    assert row["groups"]["b"]["tagged"] == {"naselje": 100 - hail_count, "tuča": hail_count}
    assert f"tuča {hail_count}" in Path("p.html").read_text("utf-8")


def generate_articles():
    """Return each group's sentences: 10 articles of one sense each, 3 or 6 of them about hail."""
    rng = random.Random(0)
    return {
        group: [
            text
            for is_hail in pattern
            for text in rng.choices(HAIL_TEXTS if is_hail == "1" else CITY_TEXTS, k=20)
        ]
        for group, pattern in (("a", "0100010010"), ("b", "1011010110"))
    }


def write_sentence_records(path, nlp, texts):
    """Write each of `texts` as a document, in the format of the suffix of `path`."""
    docs = [nlp.make_doc(text) for text in texts]
    if path.suffix == ".spacy":
        DocBin(docs=docs).to_disk(path)
        return
    lines = []
    for doc in docs:
        tokens = [token.text for token in doc]
        conllu_rows = [f"{i}\t{token}" + "\t_" * 8 for i, token in enumerate(tokens, 1)]
        lines += {
            ".txt": [doc.text, ""],
            ".jsonl": [json.dumps({"text": doc.text})],
            ".conllu": ["# newdoc", *conllu_rows, ""],
            ".vert": ["<doc>", *tokens, "</doc>"],
        }[path.suffix]
    path.write_text("\n".join(lines) + "\n", "utf-8")


@pytest.mark.parametrize("suffix", [".txt", ".jsonl", ".conllu", ".vert", ".spacy"])
def test_consecutive_sentences_are_not_independent(cli, named, named_path, suffix):
    for group, texts in generate_articles().items():
        write_sentence_records(Path(group + suffix), named, texts)
    arguments = [named_path, f"a{suffix}", f"b{suffix}", "--by", "file", "--json"]
    arguments += ["--columns", "word"] if suffix == ".vert" else []
    [row] = json.loads(cli("compare", *arguments))
    assert row["q"] > 0.05
    first, second = (x for x in json.loads(cli("freq", *arguments)) if x["sense"] == "tuča")
    assert first["high"] > second["low"] and first["documents"] == 200
    for group, expected in zip(row["groups"].values(), (first, second), strict=True):
        assert group["shares"]["tuča"][1:] == pytest.approx(
            [expected["low"], expected["high"]], abs=0.05
        )


def test_docs_are_independent_only_if_shuffled_or_declared(named):
    docs = []
    for group, texts in generate_articles().items():
        for doc in named.pipe(texts):
            doc.user_data["meta"] = {"g": group}
            docs.append(doc)
    assert compare(named, docs, "g")[0]["q"] > 0.05
    assert compare(named, docs, "g", document="id")[0]["q"] < 0.001
    random.Random(0).shuffle(docs)
    docs.sort(key=lambda doc: doc.user_data["meta"]["g"])
    assert compare(named, docs, "g")[0]["q"] < 0.001


def simulate_words(rng, article_length, word_count, shift=0):
    """Return samples from 2 groups of 1,000 records. An article's records share a topic vector."""
    positions = blocks.locate_documents(np.arange(2000) // 1000, rng.integers(5, 40, 2000))
    samples = []
    for _ in range(word_count):
        documents = rng.choice(2000, 150, replace=False)
        topics = rng.normal(size=(2000, 8))[documents // article_length]
        vectors = topics + rng.normal(size=topics.shape) + shift * (documents >= 1000)[:, None]
        samples.append(
            blocks.WordSample(
                feature_sets=[vectors], positions=positions[documents], occurrence_count=150
            )
        )
    return samples


def select_levels(samples):
    return blocks.select_levels(dict.fromkeys(range(len(samples)), 150), samples.__getitem__)


def compute_p_value(sample, level):
    block_ids = blocks.assign_blocks(sample.positions, level)
    units = Documents.of(sample.feature_sets[0], block_ids, sample.positions["group"])
    return (PermutationTest([units], None).hits(99) + 1) / 100


@pytest.mark.parametrize("article_length", [20, 50])
@pytest.mark.parametrize("word_count", [1, 40])
def test_false_positive_rate_is_nominal_for_correlated_records(article_length, word_count):
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(120 // word_count):
        samples = simulate_words(rng, article_length, word_count)
        for sample, level in zip(samples, select_levels(samples).values(), strict=True):
            p_values.append((compute_p_value(sample, 0), compute_p_value(sample, level)))
    unmerged_rate, merged_rate = np.mean(np.array(p_values) <= 0.05, axis=0)
    assert unmerged_rate > 0.25 and merged_rate < 0.12


def test_independent_records_are_not_merged_despite_group_difference():
    samples = simulate_words(np.random.default_rng(0), article_length=1, word_count=40, shift=1)
    assert np.mean(np.array(list(select_levels(samples).values())) == 0) > 0.9


@pytest.mark.parametrize(
    ("groups", "token_counts", "expected_counts"),
    [
        ([0] * 5 + [1] * 5, [3, 3, 900, 3, 3] * 2, [5, 5]),  # too few documents to merge
        ([0, 1] * 100, [16] * 200, [100, 100]),  # no block crosses a run
        ([0] * 128 + [1] * 1024, [16] * 1152, [8, 8]),
    ],
)
def test_block_counts_at_highest_level(groups, token_counts, expected_counts):
    positions = blocks.locate_documents(np.array(groups), np.array(token_counts))
    block_ids = blocks.assign_blocks(positions, blocks.LEVEL_COUNT)
    assert [len(set(block_ids[positions["group"] == x])) for x in (0, 1)] == expected_counts


def test_sample_sorted_by_word_keeps_its_power():
    """Each word has 100 consecutive records per group, and 20 more among another word's."""
    rng = np.random.default_rng(0)
    positions = blocks.locate_documents(np.arange(4800) // 100 % 2, np.full(4800, 25))
    samples = []
    for start in range(0, 4800, 200):
        documents = np.r_[start : start + 200, (start + 200 + np.arange(0, 200, 5)) % 4800]
        vectors = rng.normal(size=(240, 8)) + 0.4 * positions["group"][documents, None]
        vectors[200:] += rng.normal(scale=0.3, size=8)
        samples.append(
            blocks.WordSample(
                feature_sets=[vectors], positions=positions[documents], occurrence_count=240
            )
        )
    p_values = list(map(compute_p_value, samples, select_levels(samples).values(), strict=True))
    assert np.mean(np.array(p_values) <= 0.05) > 0.9
