"""The state of reading one source."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Protocol, Self, TypeAlias, TypeVar

from ...election.defaults import NO_DEFAULTS
from ...election.provenance import Provenance
from ...election.summary import SourceSummary
from ...support.errors import InputError
from ...support.escaping import escape_text
from ...support.rationals import format_brief
from .amounts import normalize_amounts
from .batch import BallotBatch
from .candidate_registry import CandidateRegistry, UnlistedNameError
from .options import ReadOptions

# A line number, or text such as "row 3".
Location: TypeAlias = int | str | None


class Sliceable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: slice, /) -> Self: ...


Records = TypeVar("Records", bound=Sliceable)
Result = TypeVar("Result")


class ReadContext:
    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name = name
        """The file name; empty for a Python object."""
        self.options = options
        self.candidates = CandidateRegistry(options)
        self.summary = SourceSummary(name, unranked=options.unranked or "last")
        self.max_weight = options.max_weight
        self.largest_weight: Fraction | None = None
        self.defaults = NO_DEFAULTS
        self._inferences: dict[str, None] = {}

    def get_provenance(self) -> Provenance:
        return Provenance(
            self.candidates.is_declared,
            tuple(self._inferences),
            self.largest_weight,
            self.max_weight,
        )

    def set_unranked_default(self, rule: str) -> None:
        """Apply the file's own rule for unranked candidates, unless the caller gave one."""
        self.summary.unranked = self.options.unranked or rule

    def make_error(self, location: Location, cause: object) -> InputError:
        if isinstance(cause, UnlistedNameError):
            cause = self.candidates.describe_unlisted(cause.name)
        line = f"line {location}" if isinstance(location, int) else location
        prefix = ", ".join(filter(None, (escape_text(self.name), line)))
        return InputError(f"{prefix}: {cause}" if prefix else str(cause))

    @contextmanager
    def locate_errors(self, location: Location) -> Iterator[None]:
        """Add the source and `location` to errors that are raised inside the block."""
        try:
            yield
        except InputError as error:
            raise self.make_error(location, error) from None

    def record_inference(self, cause: str, remedy: str) -> None:
        """Record that a ballot could have changed the schema, which rules out a private draw."""
        message = (
            f"{cause}, and with epsilon no ballot may change how the others are read; {remedy}"
        )
        if not self.options.format_1:
            self._inferences[str(self.make_error(None, message))] = None

    def reject_ambiguity(self, message: str) -> None:
        """Raise, except in the recount of a format-1 certificate. The caller continues as then."""
        if not self.options.format_1:
            raise InputError(message)

    def parse_records(
        self,
        parse: Callable[[Records], Result],
        records: Records,
        get_location: Callable[[int], Location],
    ) -> Result:
        """Return `parse(records)`, with the rules for weights applied to a batch.

        Parsers process a whole batch and have no line numbers. Records are independent, so after
        an error, bisection finds the first invalid one, and `get_location` gives its location.
        """
        try:
            return self._check_weights(parse(records))
        except InputError as batch_error:
            error, low, high = batch_error, 0, len(records)
        while high - low > 1:
            middle = (low + high) // 2
            try:
                self._check_weights(parse(records[low:middle]))
                low = middle
            except InputError:
                high = middle
        try:
            self._check_weights(parse(records[low:high]))
        except InputError as record_error:
            error = record_error
        raise self.make_error(get_location(low), error) from None

    def _check_weights(self, batch: Result) -> Result:
        if isinstance(batch, BallotBatch) and (weight := normalize_amounts(batch)) is not None:
            if self.max_weight is not None and weight > self.max_weight:
                raise InputError(
                    f"the weight {format_brief(weight)} exceeds --max-weight "
                    f"{format_brief(self.max_weight)}; correct it or raise the bound"
                )
            self.largest_weight = max(weight, self.largest_weight or weight)
        return batch
