"""A run of the gate, as stored in `run.json`. The fields that format 2 adds have defaults."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field, to_builtins

from dpcondorcet import InputError

from .counterexamples import CheckId
from .documents import convert_document, read_json, write_json
from .findings import Count, Findings, NonNegative
from .hello import Hello
from .outcomes import Verdict

RUN_FILE_NAME = "run.json"
FALSE_ALARM_BUDGET = 1e-6
DEFAULT_TIMEOUT = 30.0
# Findings start empty, but a stored run that lacks its failures must not read as a pass.
REQUIRED_FINDINGS = tuple(name for name in Findings.__struct_fields__ if name != "assumptions")

_ShardNumber = Annotated[int, Meta(ge=1)]


class FileDigest(Struct, frozen=True):
    path: str
    sha256: str


class SubjectRecord(Hello, frozen=True, kw_only=True):
    """The subject's `hello`, and what identifies its code."""

    command: str | None
    kind: Literal["builtin", "command", "python"] | None = None
    files: tuple[FileDigest, ...] = ()
    unknown_fields: tuple[str, ...] = ()

    @property
    def is_python_object(self) -> bool:
        if self.kind is None:  # format 1
            return self.command is None and self.name != "dpcondorcet"
        return self.kind == "python"


class RunSettings(Struct, frozen=True, kw_only=True):
    seed: int
    cases: int | None
    deep: bool
    shard: tuple[_ShardNumber, _ShardNumber]
    timeout: float | None = None
    jobs: int | None = None
    require: tuple[CheckId, ...] = ()
    replay_directory: str | None = None
    """The output directory, if it held counterexamples that were replayed."""


class Environment(Struct, frozen=True, kw_only=True):
    commit: str | None
    """The git commit of the working directory, which need not contain the subject."""
    commit_contains_subject: bool | None = None
    versions: dict[str, str]
    date: str | None = None
    platform: str | None = None


class Run(Findings, kw_only=True):
    """One run of the gate."""

    format: Literal[1, 2]
    verdict: Verdict
    summary: str
    subject: SubjectRecord
    settings: RunSettings
    environment: Environment
    complete: bool
    """Whether every planned case was sent to the subject."""
    seconds: NonNegative
    alpha: NonNegative
    """The significance level of one statistical case."""
    false_alarm_budget: NonNegative = FALSE_ALARM_BUDGET
    detectable_distance: float | None = None
    """The smallest error in one probability that some statistical case detects with power 0.99."""
    required_regions: list[str]
    empty_regions: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    skipped_counterexamples: Count = 0
    """Saved counterexamples that need more than the subject declares."""
    shards: list[RunSettings] = field(default_factory=list)
    """In a merged run, the settings of each part."""

    @property
    def is_full(self) -> bool:
        """Whether the run must reach every region: it is neither shortened nor one shard."""
        return self.settings.cases is None and self.settings.shard[1] == 1


def write_run(path: Path, run: Run) -> None:
    """Put the verdict and the subject before the findings, and sort keys for stable diffs."""
    document = to_builtins(run)
    for name in Findings.__struct_fields__:
        value = document.pop(name)
        document[name] = dict(sorted(value.items())) if isinstance(value, dict) else value
    write_json(path, document)


def read_run(path: Path) -> Run:
    document = read_json(path)
    run = convert_document(document, Run, path)
    if missing := [name for name in REQUIRED_FINDINGS if name not in document]:
        raise InputError(f"{path} lacks the field `{missing[0]}`; restore the file or remove it")
    return run
