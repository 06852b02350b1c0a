"""Keep a wordnet's "in", the inch, and "se", the element, from taking the function words.

Only a token without a tag needs this.
"""

from collections.abc import Collection

import numpy as np

from ...arrays import Array, find
from ...context.stop_words import language_stop_words
from ...context.tokens import word_keys
from ...corpus.reading import Light
from ...model.schema import HOMOGRAPH, Finding
from ...morphology.english import CUT_MODALS
from ...morphology.lists import SHTOKAVIAN, frequencies, listed_lemmas
from ...morphology.paradigms import CLITICS
from .chance_phrases import chance_phrases
from .inputs import Inputs
from .wordnet import AUXILIARIES, Headwords

ATTESTED = 0.3  # a stop word's share of a wordnet's counts, over its share of all text
RARE_COUNT, COUNT_POWER = 2, 0.4  # so that novu is new, and no nova
COMMONEST = 1e-3  # of all text; such a stop word is seldom a verb or an adverb


def without_function_words(
    finding: Finding, headwords: Headwords, named: Collection[str], inputs: Inputs
) -> Finding:
    """Return tables that find no function word as a use of a word that nobody has `named`."""
    stop_words = set(language_stop_words(inputs.lang, inputs.nlp.Defaults.stop_words))
    chance = (x for x in chance_phrases(headwords, stop_words, inputs.lang) if x not in named)
    parts = finding.parts[~np.isin(finding.parts["target"], word_keys(chance))]
    if (light := inputs.annotator.light) is None:
        return finding._replace(parts=parts)
    mere, cut = headwords.mere, CUT_MODALS if light.lang == "en" else ()
    pairs = ((x, light.lemmatize(x)) for x in sorted({*stop_words, *mere, *headwords.shared, *cut}))
    targets = {}
    for form, lemma in (pair for pair in pairs if not set(pair) & set(named)):
        if form in cut:
            targets[form, lemma] = ""
        elif form in stop_words:
            targets[form, lemma] = _target(form, mere.get(form, lemma), headwords, light)
        else:
            targets[form, lemma] = mere.get(form, form)
    rows = np.zeros(len(targets), HOMOGRAPH)
    rows["form"], rows["lemma"] = (word_keys(pair[n] for pair in targets) for n in (0, 1))
    is_content = np.array(list(map(bool, targets.values())), bool)
    rows["target"][:, 0] = word_keys(targets.values()) * is_content
    rows["own"][:, 0], rows["other"][:, 0] = is_content, ~is_content
    rows = np.append(rows, _by_counts(finding.homographs, headwords))
    return finding._replace(homographs=rows[np.unique(rows["form"], True)[1]], parts=parts)


def _by_counts(homographs: Array, headwords: Headwords) -> Array:
    """Return the rows with the odds of rival targets tilted to the one with commoner concepts."""
    concepts, keys = headwords.concepts.named, word_keys(headwords)
    counts = np.array([sum(concepts[x.id].count for x in own) for own in headwords.values()] + [0])
    order, rows = np.append(keys.argsort(), -1), homographs.copy()
    found = order[find(np.sort(keys), rows["target"].ravel())].reshape(rows["own"].shape)
    weights = (counts[found] + RARE_COUNT) ** COUNT_POWER * (rows["own"] > 0)
    rows["own"] *= weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-9)
    return rows


def _target(form: str, lemma: str, headwords: Headwords, light: Light) -> str:
    """Return the wordnet's word that a stop word mostly is, or ""."""
    senses, share = headwords.get(lemma, []), frequencies(light.lang).get(lemma, 0)
    tags = {sense.tag for sense in senses}
    if headwords.total_count:
        return lemma * (sum(x.uses for x in senses) > ATTESTED * share * headwords.total_count)
    if light.lang not in SHTOKAVIAN:
        return lemma * (bool(tags & {"VERB", "ADV"}) and share < COMMONEST)
    if any(sense.tag == "ADV" for sense in headwords.get(form, ())):
        return form
    if form in CLITICS or listed_lemmas(light.lang).get(form) in AUXILIARIES:
        return ""
    readings = light.readings.of.get(form, {})
    is_noun = sum(odds for x, odds in readings.items() if x[:2] == (lemma, "NOUN")) > 0.5
    return lemma * ("VERB" in tags or is_noun)
