"""Detection of candidate names that are probably misspellings of each other."""

import re
from collections.abc import Iterator, Sequence

from .names import Candidate, fold_name, normalize_unicode


def find_similar_names(candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Yield pairs that differ by one typo, or only in accents, punctuation or word order."""
    first_with_key: dict[tuple[str, str], Candidate] = {}
    for name in candidates:
        keys = _compute_similarity_keys(str(name)[:80])
        matches = dict.fromkeys(first_with_key.setdefault(key, name) for key in keys)
        yield from ((other, name) for other in matches if other != name)


def _compute_similarity_keys(name: str) -> list[tuple[str, str]]:
    """Names one typo apart share a key. "Plan A" and "Plan B", or numbered names, do not."""
    unaccented = re.sub("[\u0300-\u036f]", "", normalize_unicode("NFKD", fold_name(name)))
    words = re.findall(r"[^\W\d_]+|\d+", unaccented)
    labels = " ".join(word for word in words if len(word) == 1 or word.isdecimal())
    words = [word for word in words if len(word) > 1 and not word.isdecimal()]
    letters = "".join(words)
    keys = [letters, " ".join(sorted(words))] if letters else []
    if len(letters) == 3:
        keys.append("".join(sorted(letters)))
    elif len(letters) > 3:
        keys += [letters[:index] + letters[index + 1 :] for index in range(len(letters))]
    return [(labels, key) for key in keys]
