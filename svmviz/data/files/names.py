"""What a column's name says about its role."""

import re
import unicodedata

# Best first. These name the label even when it turns out to be unusable.
SURE_LABELS = ("target", "label", "labels", "survived", "class", "classes", "outcome", "diagnosis")
# These name it only when the column looks like classes: y is often a coordinate.
LIKELY_LABELS = (
    *("species", "variety", "y", "churn", "exited", "purchased", "quality", "category"),
    *("response", "result", "klasse", "classe", "clase", "класс", "类别", "标签", "クラス"),
)
_RANKS = {name: rank for rank, name in enumerate(SURE_LABELS + LIKELY_LABELS)}
_ID = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*|unnamed: \d+|编号|序号)|.*[a-z](Id|ID)")
_COUNTER = re.compile(
    r"(.*[\W_])?(no|nr|num|number)\.?|#|index|level_0|idx|row(names|\.names|number)?|obs|sample|"
    r"case|subject|patient|(user|customer|patient|sample)id|column 1",
    re.IGNORECASE,
)


def folded(text: str) -> str:
    """The text without the differences that people do not mean: case, spacing, a full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.removesuffix(".") or plain


def label_rank(name: str) -> int | None:
    return _RANKS.get(folded(name).replace("_", " ").removesuffix(" label"))


def names_same(name: str, label: str) -> bool:
    """Whether a column may be the label again: `target` beside `class`, `kind_code` and `kind`."""
    words, label_words = (set(re.split(r"[\W_]+", folded(each))) for each in (name, label))
    return label_rank(name) is not None or label_words <= words or words <= label_words


def names_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def names_counter(name: str) -> bool:
    """A name that means an id only if no value repeats."""
    return bool(_COUNTER.fullmatch(name))
