"""Candidate names: ordinary ones, and distinct ones that a careless comparison merges."""

from collections.abc import Callable

from hypothesis import strategies as st

from ..choices import draw_element, draw_integer, draw_permutation

_UNUSUAL_NAMES = (
    *("a", "A", "NA", "null", "007", "7", "10", "-1", "1e3", "__proto__", "constructor"),
    *("Zoë", "候補", "Ash, Oak", 'the "Elm"', "x>y", "a=b", "back\\slash", "Write-in", "🌳"),
)
_LONG_PREFIX = "a long name " * 25

# Adjacent names collide under the operation that the key names.
COLLIDING_NAMES = {
    "case folding": ("ash", "Ash", "ASH", "straße", "strasse", "σ", "ς", "İ", "i̇", "ı", "I"),
    "Unicode normalisation": (
        *("Zo\u00eb", "Zoe\u0308", "Zoe", "\ufb01r", "fir", "\u212b", "\u00c5", "\uff21", "A"),
        *("x\u00b2", "x2"),
    ),
    "number parsing": (
        *("1", "01", "1.0", "1e0", "+1", "0x1", "\u0661", "0", "-0"),
        *(str(2**53), str(2**53 + 1), "NaN", "nan", "true", "True"),
    ),
    "whitespace removal": (
        *("a b", "a b ", " a b", "a  b", "a\u00a0b", "a\tb", "a\nb", "ab", "a\u200bb"),
    ),
    "truncation": (f"{_LONG_PREFIX}1", f"{_LONG_PREFIX}2", "a\0", "a", "a\0b", "ab", "abc"),
    "ASCII encoding": ("候補", "選挙", "??", "🌳", "🌲", "é1", "è1", "1", "\\u00e91"),
    "joining": ("A", "B", "A,B", "A>B", "A B", "A=B", "A|B", "AB", "['A', 'B']", '["A","B"]'),
    # Java's hashCode, CRC-32, and the sum of the characters; then keys of JavaScript objects.
    "hashing": ("Aa", "BB", "plumless", "buckeroo", "ab", "ba", "__proto__", "toString", "length"),
}


def get_plain_name(index: int) -> str:
    return chr(ord("A") + index) if index < 26 else f"C{index}"


_NAMING_SCHEMES: tuple[Callable[[int], str], ...] = (
    get_plain_name,
    get_plain_name,
    lambda index: f"c{index * 3}",
    str,
    lambda index: str(index + 1),
    lambda index: _UNUSUAL_NAMES[index] if index < len(_UNUSUAL_NAMES) else f"no. {index}",
    lambda index: f"{'a long name ' * 6}{index}{' of the same party' * 4}",
)


def draw_names(draw: st.DrawFn, m: int) -> list[str]:
    get_name = draw_element(draw, _NAMING_SCHEMES)
    offset = draw_element(draw, (0, 0, 5, 9, 14))
    return [get_name(index + offset) for index in draw_permutation(draw, m)]


def draw_colliding_names(draw: st.DrawFn, m: int, operation: str) -> list[str]:
    """With a small `m`, the first names of the group or any run of adjacent ones."""
    group = COLLIDING_NAMES[operation]
    start = max(draw_integer(draw, -len(group), len(group) - 2), 0)
    names = [*group[start:], *group[:start], *(f"other {index}" for index in range(m))]
    return [names[index] for index in draw_permutation(draw, m)]
