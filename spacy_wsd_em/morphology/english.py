"""What finding a wordnet's words needs to know of English."""

# "In", "on" and "over" are left out: after a verb, they are mostly prepositions.
PARTICLES = frozenset("up down out off away back apart aside around together".split())
# These stand between a verb and its particle, as a clitic would: "gave it up".
OBJECTS = "it me you him her us them this that".split()
CUT_MODALS = ("wo", "ca", "sha", "ai")  # as in won't
# A verb takes these whether or not the two are a phrase.
GOVERNED = ("to", "into", "for", "with")


def is_phrasal_verb(words: list[str]) -> bool:
    return len(words) > 1 and words[1] in PARTICLES


def tags_of_inflected(form: str) -> tuple[str, ...]:
    """Return the parts of speech that a form may have, if it is no lemma."""
    if form.endswith("s"):
        return "NOUN", "VERB"
    return ("ADJ", "ADV") if form.endswith(("er", "est")) else ("VERB",)
