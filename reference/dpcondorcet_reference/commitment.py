"""The commit-and-reveal protocol, as docs/certificates.md specifies it."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .parsing.numbers import MalformedInputError

SALT_BYTES = 32
MIN_ENTROPY_BITS = 64
MAX_ENTROPY_LENGTH = 1024

OUTCOME_FIELDS = ("winner", "winners")
# Every other field is bound. The verifier derives each of these from the bound ones and the
# entropy, except the salt, which is hashed separately.
_UNBOUND_FIELDS = frozenset(
    {"salt", "commitment", "probabilities", "entropy", "word", "private", "seeded", *OUTCOME_FIELDS}
)
_PUBLIC_FIELDS = (
    *("format", "candidates", "mechanism", "precision", "epsilon", "max_weight", "seats"),
    *("ordered", "entropy_source", "entropy_format", "commitment"),
)
_ALPHABETS = {"digits": "0123456789", "hex": "0123456789abcdef"}
# str.lower() would also map characters outside ASCII.
_ENTROPY_NORMALIZATION = str.maketrans("ABCDEF", "abcdef", " ,-")


class EntropyFormat(NamedTuple):
    alphabet: str
    length: int

    def accepts_entropy(self, entropy: object) -> bool:
        """Whether `entropy` is in canonical form. Each result has exactly one such form."""
        return (
            isinstance(entropy, str)
            and len(entropy) == self.length
            and set(entropy) <= set(self.alphabet)
        )


def parse_entropy_format(text: object) -> EntropyFormat:
    match = re.fullmatch("(digits|hex):([1-9][0-9]{0,8})", text) if isinstance(text, str) else None
    if match is None:
        raise MalformedInputError(f"entropy_format must be digits:N or hex:N; got {text!a:.40}")
    alphabet, length = _ALPHABETS[match[1]], int(match[2])
    if length > MAX_ENTROPY_LENGTH or len(alphabet) ** length < 1 << MIN_ENTROPY_BITS:
        raise MalformedInputError(
            f"entropy_format must hold at least {MIN_ENTROPY_BITS} bits (digits:20 or hex:16) "
            f"and at most {MAX_ENTROPY_LENGTH:,} characters; got {text}"
        )
    return EntropyFormat(alphabet, length)


def normalize_entropy(text: str, entropy_format: object) -> str:
    """Remove spaces, commas, hyphens and letter case. Any other deviation is an error."""
    expected = parse_entropy_format(entropy_format)
    entropy = text.translate(_ENTROPY_NORMALIZATION)
    if not expected.accepts_entropy(entropy):
        invalid = next(
            (character for character in entropy if character not in expected.alphabet), ""
        )
        found = f"the character {invalid!a}" if invalid else f"{len(entropy)} characters"
        raise MalformedInputError(
            f"entropy must be {expected.length} characters from {expected.alphabet}, as the "
            f"committed format {entropy_format} states; got {found}"
        )
    return entropy


def encode_canonically(value: object) -> bytes:
    """JSON in ASCII, with sorted keys and no whitespace."""
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode("ascii")


def compute_commitment(certificate: Mapping[str, Any], salt: bytes) -> str:
    bound = {name: value for name, value in certificate.items() if name not in _UNBOUND_FIELDS}
    return hashlib.sha256(salt + encode_canonically(bound)).hexdigest()


def derive_word(secret: int, entropy: str, bits: int) -> int:
    """(secret + the first `bits` bits of SHAKE-256(entropy)) mod 2^bits."""
    digest = hashlib.shake_256(entropy.encode("ascii")).digest((bits + 7) // 8)
    offset = int.from_bytes(digest, "big") >> (-bits % 8)
    return (secret + offset) % (1 << bits)


def build_public_record(
    certificate: Mapping[str, Any], *, is_revealed: bool = True
) -> dict[str, Any]:
    """With `is_revealed` false, the record as it was before the entropy was known."""
    names = (*_PUBLIC_FIELDS, "entropy", *OUTCOME_FIELDS) if is_revealed else _PUBLIC_FIELDS
    return {name: certificate[name] for name in names if name in certificate}
