"""What a heading meant to the release that wrote format 1."""

import re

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
_PATTERN_OF_KIND = {
    "rater": rf"({_PEOPLE}|user|rated by|completed by)s?( ?({_NUMBERING}|email))?",
    "summary": r"(row |grand )?(mean|average|avg|median|mode|sd|std|variance|range|diff|difference|"
    r"min|max|kappa|match|matches|unanimous|percent|%|p ?i)( (score|rating))?|"
    r"(all |n )?(agrees?|agreed|disagree|same)|.*\b(agreement|disagreement)\b.*",
    "total": r"(row |grand |sub ?)?(totals?|sum)( (ratings|raters|votes|score|count))?|"
    r"n (ratings|raters)",
    "consensus": r"(gold|consensus|adjudicated|resolved|majority|final|reference|ground truth|"
    r"truth|(y )?true)( (standard|label|rating|vote|answer|score|grade|code|decision|class|"
    r"diagnosis))?",
    "context": r"(.* )?(notes?|comments?|remarks?|date|time|timestamp|confidence|duration|seconds|"
    r"rationale|reason|explanation|url)|(created|updated) at|"
    r"session|round|site|group|batch|wave|phase|period|condition|age|sex|gender",
    "one rater": rf"({_PEOPLE}) ?\w|({_PEOPLE})( \w+){{1,3}}|(r|j|obs|ann|expert|teacher) ?\d+",
    "item": rf"(item|unit)s?|({_THINGS}) ?({_NUMBERING}|code)",
    "thing": rf"({_THINGS})s?",
    "id": r"(.* )?(id|uuid)",
    "counter": r"|#|no|nr|num|number|row|row (no|nr|number)|index|idx|unnamed 0|index level 0|"
    r"name|key",
    "label": r"(label|rating|answer|category|score|grade|code|class|response|value|annotation|"
    r"choice|judge?ment|decision|diagnosis|tag|vote|verdict|result)s?",
}
_LONGEST_HEADING = 80

NAMES_AN_ITEM = ("item", "thing", "id", "counter")
HOLDS_NO_RATINGS = ("summary", "total", "consensus", "context", "item", "id")


def kind_of(heading: str) -> str | None:
    """Return the first kind that the whole heading matches. A blank heading is a counter."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:_LONGEST_HEADING])
    words = " ".join(re.findall(r"[^\W_]+|[#%]", spaced.casefold()))
    if heading.strip() and not words:
        return None
    kinds = (kind for kind, pattern in _PATTERN_OF_KIND.items() if re.fullmatch(pattern, words))
    return next(kinds, None)
