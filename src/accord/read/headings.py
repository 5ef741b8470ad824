"""What a column's heading says about it."""

import re
from functools import lru_cache

_PEOPLE = (
    "rater|annotator|coder|worker|judge|observer|reader|reviewer|grader|marker|scorer|assessor|"
    "labeller|labeler|evaluator|examiner"
)
_THINGS = (
    "item|unit|subject|case|patient|participant|video|clip|slide|image|photo|sample|document|doc|"
    "text|sentence|task|student|essay|file|filename|interval|trial|record|specimen|target|object|"
    "tweet|utterance|segment|example|stimulus|client|learner|child|article|abstract|transcript"
)
_NUMBERING = "id|no|nr|num|number|name|key|uuid|#"
_KINDS = {
    "rater": rf"({_PEOPLE}|user|rated by|completed by)s?( ?({_NUMBERING}|email))?",
    "summary": r"(row |grand )?(mean|average|avg|median|mode|sd|std|variance|range|diff|difference|"
    r"min|max|kappa|match|matches|unanimous|percent|%|p ?i)( (score|rating))?|"
    r"(all |n )?(agrees?|agreed|disagree|same)|.*\b(agreement|disagreement)\b.*",
    "total": r"(row |grand |sub ?)?(totals?|sum)( (ratings|raters|votes|score|count))?|"
    r"n (ratings|raters)",
    "verdict": r"(gold|consensus|adjudicated|resolved|majority|final|reference|ground truth|"
    r"truth|(y )?true)( (standard|label|rating|vote|answer|score|grade|code|decision|class|"
    r"diagnosis))?",
    "remark": r"(.* )?(notes?|comments?|remarks?|date|time|timestamp|confidence|duration|seconds|"
    r"rationale|reason|explanation|url)|(created|updated) at",
    "context": r"session|round|site|group|batch|wave|phase|period|condition|age|sex|gender",
    "one rater": rf"({_PEOPLE}) ?\w|({_PEOPLE})( \w+){{1,3}}|(r|j|obs|ann|expert|teacher) ?\d+",
    "item": rf"(item|unit)s?|({_THINGS}) ?({_NUMBERING}|code)",
    "thing": rf"({_THINGS})s?",
    "id": r"(.* )?(id|uuid)",
    "counter": (
        r"|#|no|nr|num|number|row|row (no|nr|number)|index|idx|unnamed 0|index "
        r"level 0|name|key"
    ),
    "label": r"(label|rating|answer|category|score|grade|code|class|response|value|annotation|"
    r"choice|judge?ment|decision|diagnosis|tag|vote|verdict|result)s?",
    "model": r"(model|llm|gpt|ai|machine|system)([ \d].*)?",
    "category": r"category\w|(cat|class)\d|(category|cat|class) .+",
}
_PATTERN = re.compile("|".join(f"(?P<k{n}>{each})" for n, each in enumerate(_KINDS.values())))
_NAMES = list(_KINDS)

NAMES_AN_ITEM = ("item", "thing", "id", "counter")


@lru_cache(maxsize=4096)
def kind_of(heading: str) -> str | None:
    """The first of the kinds above that the whole heading matches."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:80])
    words = " ".join(re.findall(r"[^\W_]+|[#%]", spaced.casefold()))
    match = _PATTERN.fullmatch(words) if words or not heading.strip() else None
    return _NAMES[int(match.lastgroup[1:])] if match and match.lastgroup else None


def rater_number(heading: str) -> str | None:
    """The rater whom a heading such as `r1_fluency` numbers."""
    found = re.search(rf"(?i)(?<![a-z])({_PEOPLE}|r)[ _]?(\d+)", heading[:80])
    return found and f"{found[1].lower()} {found[2]}"


def without_category_prefix(heading: str) -> str:
    return re.sub(r"(?i)^(category|cat|class)[ _:.-]*", "", heading)
