"""A term is a lemma and a part of speech, written `orbit/n` or `outer_space/n`."""

CONTENT_TAGS = "nvar"
FUNCTION_TAG = "x"

# English's closed word classes. WordNet would read many of them as nouns: `in` as an inch.
FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any each every either neither no none all both few many
    much more most less other another such own same
    i me my mine myself you your yours yourself yourselves he him his himself she her hers herself
    it its itself we us our ours ourselves they them their theirs themselves
    anybody anyone anything everybody everyone everything nobody nothing somebody someone something
    who whom whose which what whatever when where why how there here
    about above across after against along among around as at before behind below between beyond
    by despite down during except for from in into near of off on onto out over per since than
    through to toward towards under until up upon via with within without
    and but or nor so yet if then else because although though unless whether while whereas
    am is are was were be been being have has had having do does did doing
    can cannot could may might must shall should will would
    not also just only very too again ever even still however
    aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't
    weren't won't wouldn't i'd i'll i'm i've they'd they'll they're they've we'd we'll we're we've
    you'd you'll you're you've he'd he'll she'd she'll
    """.split()  # noqa: SIM905
)


def make_term(lemma: str, tag: str) -> str:
    return f"{lemma}/{tag}"


def lemma_of(term: str) -> str:
    return term[:-2]


def tag_of(term: str) -> str:
    return term[-1]


def is_content(term: str) -> bool:
    return tag_of(term) != FUNCTION_TAG


def spell(term: str) -> str:
    """The term as a reader would write it."""
    return lemma_of(term).replace("_", " ")


def guess_term(word: str) -> str:
    """The term of a word that WordNet lacks: a noun, less a regular plural ending."""
    plural = len(word) > 4 and word[-1] == "s" and word[-2] not in "siuo"
    return make_term(word[:-1] if plural else word, "n")
