"""Validate the names in a subject's `hello` and in `--require` against the registries."""

from collections.abc import Collection, Iterable

from dpcondorcet import InputError
from dpcondorcet.toolkit import quote_text

from ..checks import CHECKS
from ..records.hello import NUMBER_FORMATS, OPS, Hello
from ..records.outcomes import UndecidedError
from ..targets import TARGETS


def validate_hello(hello: Hello) -> None:
    """Raise UndecidedError on an unknown name: a typo would otherwise switch checks off."""
    errors = _describe_unknown("target", [hello.target], TARGETS)
    errors += _describe_unknown("op", hello.ops, OPS)
    if target := TARGETS.get(hello.target):
        errors += _describe_unknown("feature", hello.features, target.features)
        errors += _describe_unknown("mechanism", hello.mechanisms or (), target.mechanisms)
    if hello.limits.numbers is not None:
        errors += _describe_unknown("number format", [hello.limits.numbers], NUMBER_FORMATS)
    if hello.mechanisms == ():
        errors.append("an empty list of mechanisms")
    if errors:
        raise UndecidedError(f"The subject declares {' and '.join(errors)}.")


def parse_required_checks(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return the check ids in one or several comma-separated lists."""
    text = names if isinstance(names, str) else ",".join(names)
    check_ids = tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
    if errors := _describe_unknown("check", check_ids, CHECKS):
        raise InputError(f"--require names {errors[0]}")
    return check_ids


def _describe_unknown(noun: str, names: Iterable[str], known: Collection[str]) -> list[str]:
    unknown = [quote_text(name) for name in names if name not in known]
    if not unknown:
        return []
    plural = "s" * (len(unknown) > 1)
    return [f"the unknown {noun}{plural} {', '.join(unknown[:10])} (known: {', '.join(known)})"]
