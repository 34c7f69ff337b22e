"""The tasks of one mechanism, roughly in descending order of faults detected per second."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from dpcondorcet_reference import MECHANISMS, InequalityLog, compute_theorem_table

from ...checks import counts, distance, independence, paths
from ...checks.privacy import compute_loss
from ...records.findings import Findings, ProofRecord, keep_worst
from ...records.problems import CondorcetProblem
from ...strategies.condorcet import counting, neighbours, related
from ...strategies.condorcet import families as f
from ...strategies.condorcet.builders import MAX_WEIGHTS
from ...strategies.condorcet.names import COLLIDING_NAMES
from ...strategies.examples import Example, Family
from ...strategies.parameters import ParameterRange
from ..common_tasks import build_generator_tasks, build_size_tasks
from ..tasks import (
    AXIOM_IDS,
    PRIVACY,
    Size,
    TargetedSource,
    Task,
    TaskFactory,
    fix_values,
    list_variants,
)
from .anchors import list_anchors
from .oracle import get_oracle
from .regions import ACCUMULATOR_WIDTHS, BOUNDARY_BALLOT_COUNTS, FEATURE_SETS

# For each m, enough examples for the targeted search to come close to the largest privacy loss.
TARGETED_SEARCH_SIZES = {2: 16, 3: 32, 4: 90, 5: 120}

PAIR = Size(m=(2, 2), r=(1, 300))
SMALL = Size(m=(2, 5), r=(1, 64))
SMALL_CYCLE = Size(m=(3, 5), r=(1, 128))
SENSITIVE = Size(m=(3, 6), r=(60, 128))
MEDIUM = Size(m=(3, 12), r=(24, 1000))
PRECISE = Size(m=(3, 5), r=(1100, 2048))
VERY_PRECISE = Size(m=(3, 4), r=(2049, 5000))
WIDE = Size(m=(13, 64), r=(2, 200))
WIDE_AND_PRECISE = Size(m=(9, 32), r=(1100, 2500))
VERY_WIDE = Size(m=(65, 80), r=(8, 128))
VERY_WIDE_AND_PRECISE = Size(m=(65, 70), r=(2049, 2300))

# For each size, the families and their numbers of cases.
_Sweeps = tuple[tuple[Size, dict[Family, int]], ...]
_SWEEPS: _Sweeps = (
    (SMALL, {f.near_tie_problems: 36, f.sum_tie_problems: 24, f.huge_beta_problems: 12}),
    (SMALL_CYCLE, {f.underflow_problems: 24, f.threshold_problems: 24}),
    (SMALL_CYCLE, {f.winner_exponent_problems: 16, f.loser_exponent_problems: 16}),
    (PAIR, {f.threshold_problems: 16, f.loser_exponent_problems: 12, f.tiny_beta_problems: 12}),
    (Size(m=(3, 4), r=(40, 64)), {f.threshold_problems: 12, f.round_number_problems: 24}),
    (PRECISE, {f.winner_exponent_problems: 20, f.loser_exponent_problems: 20}),
    (PRECISE, {f.tiny_beta_problems: 16, f.threshold_problems: 6}),
    (VERY_PRECISE, {f.loser_exponent_problems: 10, f.winner_exponent_problems: 10}),
    (VERY_PRECISE, {f.long_weight_problems: 3, f.near_tie_problems: 9, f.underflow_problems: 10}),
    (VERY_PRECISE, {f.tiny_beta_problems: 6, f.winner_cutoff_problems: 4}),
    (VERY_WIDE, {f.threshold_problems: 2, f.dominant_factor_problems: 2}),
    (VERY_WIDE, {f.repeated_margin_problems: 3}),
    (WIDE, {f.near_uniform_problems: 4, f.threshold_problems: 4, f.dominant_factor_problems: 3}),
    (WIDE, {f.repeated_margin_problems: 4, f.random_problems: 3, f.winner_cutoff_problems: 5}),
    (WIDE, {f.underflow_problems: 4, f.near_tie_problems: 2, f.tiny_beta_problems: 2}),
    (MEDIUM, {f.near_tie_problems: 9, f.sum_tie_problems: 11, f.underflow_problems: 10}),
    (MEDIUM, {f.winner_exponent_problems: 12, f.loser_exponent_problems: 12}),
    (MEDIUM, {f.threshold_problems: 12, f.long_weight_problems: 6, f.tiny_beta_problems: 12}),
    (MEDIUM, {f.winner_cutoff_problems: 12}),
    (WIDE_AND_PRECISE, {f.winner_exponent_problems: 4, f.loser_exponent_problems: 3}),
    (WIDE_AND_PRECISE, {f.repeated_margin_problems: 1}),
    (VERY_WIDE, {f.underflow_problems: 2, f.sum_tie_problems: 1, f.near_tie_problems: 1}),
    (VERY_WIDE, {f.winner_cutoff_problems: 2}),
    (Size(m=(130, 140), r=(24, 64)), {f.repeated_margin_problems: 1}),
    (VERY_WIDE_AND_PRECISE, {f.repeated_margin_problems: 1, f.winner_exponent_problems: 1}),
)
# Too slow for many subjects to run on every commit.
_DEEP_SWEEPS: _Sweeps = (
    (Size(m=(3, 4), r=(15_000, 30_000)), {f.loser_exponent_problems: 2}),
    (Size(m=(3, 4), r=(15_000, 30_000)), {f.winner_exponent_problems: 2}),
    (Size(m=(130, 300), r=(8, 128)), {f.repeated_margin_problems: 1}),
)
_FACTOR_FAMILIES = (f.winner_exponent_problems, f.winner_cutoff_problems)
# Numbers of this many bits are written in hex.
_HEX_BITS = 15_000
_SMALL_BALLOT_COUNTS = (*range(1, 10), 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 101)
_LARGE_BALLOT_COUNTS = (511, 512, 513, 1000, 1001, 2047, 2048, 2049, 4096, 4097, 8193, 10_001)


def build_tasks(mechanism: str, offered: Sequence[str], deep: bool) -> Iterator[Task]:
    factory, is_first = TaskFactory(mechanism), mechanism == offered[0]
    feature_sets = [
        features
        for features in (*FEATURE_SETS, ("ties", "epsilon"), ("ties", "epsilon", "seats"))
        if MECHANISMS[mechanism].supports_seats or "seats" not in features
    ]
    yield factory.build_batch(f.arbitrary_problems, Size((2, 6), (1, 200)), 48, is_essential=True)
    yield factory.build_batch(f.random_problems, SENSITIVE, 24, is_essential=True)
    yield factory.build_anchors(list_anchors)
    yield from _build_state_tasks(factory, offered, feature_sets)
    yield from build_generator_tasks(
        factory, f.near_uniform_problems, f.rare_end_problems, is_first
    )
    if is_first:
        sampled = factory.with_checks(counts.CHECK.id)
        yield sampled.build_sweep(f.rare_outcome_problems, SENSITIVE, 4, draws=500_000)
    for features in feature_sets:
        yield from _build_feature_tasks(factory.with_features(*features))
    yield from _build_calibration_tasks(factory)
    yield from _build_privacy_tasks(factory.with_checks(*PRIVACY), feature_sets)
    yield from _build_counting_tasks(factory, is_first)
    for size, counts_by_family in _SWEEPS + (_DEEP_SWEEPS if deep else ()):
        for family, count in counts_by_family.items():
            if MECHANISMS[mechanism].has_factors or family not in _FACTOR_FAMILIES:
                yield factory.build_sweep(family, size, count)
    if deep:
        yield factory.build_sweep(f.near_tie_problems, SMALL, 2, variant=_HEX_BITS)
    yield factory.build_grid(f.graded_problems, WIDE, list_variants((-4, 0, 4)), sample_stride=3)
    yield factory.build_batch(f.random_problems, SMALL, 32)
    yield factory.build_batch(f.random_problems, MEDIUM, 24)
    yield factory.build_batch(counting.tournament_problems, Size((3, 7), (24, 128)), 16)
    yield from build_size_tasks(factory, f.near_uniform_problems, is_first)
    if MECHANISMS[mechanism].supports_seats:  # its weights take O(m) exponentials, not O(m²)
        once = factory.with_checks(distance.CHECK.id)
        yield once.build_batch(f.near_uniform_problems, Size((513, 513), (48, 64)), 1)
    if not MECHANISMS[mechanism].has_factors:
        # With many candidates, a series may replace permute-and-flip's polynomial.
        spans = list_variants((-14, 0, 5))
        yield factory.build_grid(
            f.graded_problems, Size((150, 160), (16, 40)), spans, sample_stride=3
        )
        yield factory.build_sweep(f.graded_problems, Size((70, 80), (300, 400)), 1, variant=1)
        yield factory.build_sweep(f.graded_problems, Size((200, 220), (2, 8)), 1, variant=1)
        if deep:
            yield factory.build_sweep(f.graded_problems, Size((80, 90), (10_000, 10_000)), 1, 1)
    yield from _build_wide_precise_tasks(factory.with_checks(distance.CHECK.id), is_first)
    if is_first:
        every_r = fix_values("r", range(1, 131))
        yield factory.build_grid(f.empty_cell_problems, Size((5, 5), (1, 1)), every_r)
    axioms = factory.with_checks(*AXIOM_IDS)
    yield axioms.build_batch(f.random_problems, SMALL_CYCLE, 32, is_essential=True)
    yield axioms.build_batch(counting.tournament_problems, Size((3, 4), (24, 64)), 8)
    if MECHANISMS[mechanism].in_paper:
        proof = factory.with_checks().build_batch(f.random_problems, Size((2, 4), (1, 10)), 6)
        yield replace(proof, add_findings=record_proof_slack)


def _build_wide_precise_tasks(factory: TaskFactory, is_first: bool) -> Iterator[Task]:
    """Above r = 4,096, many candidates make other algorithms worthwhile."""
    size = Size(m=(82, 84), r=(4100, 4200))
    if not MECHANISMS[factory.mechanism].has_factors:
        yield factory.build_grid(f.graded_problems, size, list_variants((2, 8)))
        yield factory.build_batch(f.near_uniform_problems, Size((12, 20), size.r), 1)
    elif is_first:
        small_rates = [{"position": (0, 0.2), "ballot_count": 24}]
        yield factory.build_grid(f.repeated_margin_problems, Size((66, 70), size.r), small_rates)


def _build_state_tasks(
    factory: TaskFactory, offered: Sequence[str], feature_sets: Sequence[tuple[str, ...]]
) -> Iterator[Task]:
    others = [name for name in offered if name != factory.mechanism]
    changes = [*related.CHANGES, *map(related.build_mechanism_change, others)]
    for features in ((), *feature_sets):
        if variants := list_variants(each for each in changes if each.features == features):
            yield factory.with_features(*features).build_grid(
                related.related_problems, Size(m=(4, 5), r=(100, 200)), variants
            )
    if factory.mechanism == offered[0]:
        revisits = list_variants(map(related.build_revisit, (0, 1, 2, 8, 16, 64, 128, 256)))
        yield factory.build_grid(related.related_problems, Size((3, 3), (40, 64)), revisits)
    for change in related.PRECISION_CHANGES:
        yield factory.with_features(*change.features).build_sweep(
            related.related_problems, Size((3, 3), (1500, 2500)), 1, variant=change
        )
    primed = factory.with_checks(*PRIVACY).with_features("epsilon")
    forms = list_variants(neighbours.EQUIVALENT_FORMS)
    yield primed.build_grid(neighbours.primed_pairs, Size((2, 4), (8, 24)), forms)
    wide_variants = list_variants(change for change in changes if change.depends_on_position)
    yield factory.build_grid(related.related_problems, Size((18, 24), (100, 200)), wide_variants)


def _build_feature_tasks(factory: TaskFactory) -> Iterator[Task]:
    """Every op with one set of features."""
    has_seats = "seats" in factory.features
    yield factory.build_sweep(f.contested_problems, SENSITIVE, 7, sample_stride=1)
    yield factory.build_batch(f.random_problems, SMALL, 8)
    yield factory.build_batch(f.random_problems, MEDIUM, 8)
    yield factory.build_batch(f.near_uniform_problems, Size((13, 40), (24, 200)), 2)
    yield factory.build_batch(f.near_uniform_problems, VERY_WIDE, 1)
    yield factory.with_checks(*AXIOM_IDS).build_batch(f.random_problems, SMALL_CYCLE, 8)
    sampled = factory.with_checks(counts.CHECK.id)
    yield sampled.build_batch(f.contested_problems, SENSITIVE, 1, draws=100_000)
    joint = factory.with_checks(independence.CHECK.id)
    size = Size((6, 6) if has_seats else (16, 16), (64, 64))
    yield joint.build_batch(f.near_uniform_problems, size, 1, draws=1000)
    if has_seats:
        for family in (*f.HARD_FAMILIES, counting.tournament_problems):
            yield factory.build_sweep(family, Size(m=(4, 6), r=(24, 200)), 4)
        yield factory.build_batch(f.near_uniform_problems, Size((6, 7), (24, 64)), 12)
        yield factory.build_sweep(f.loser_exponent_problems, PRECISE, 6)
        yield factory.with_checks(*AXIOM_IDS).build_batch(f.contested_problems, SENSITIVE, 16)
    elif "ties" in factory.features:
        shapes = [
            {"variant": shape, "position": position}
            for shape, position in product(counting.TIE_SHAPES, ((0, 0.5), (0.5, 1)))
        ]
        yield factory.build_grid(counting.tie_shape_problems, SENSITIVE, shapes)


def _build_calibration_tasks(factory: TaskFactory) -> Iterator[Task]:
    private, bounded = factory.with_features("epsilon"), factory.with_features(*FEATURE_SETS[3])
    two_candidates = Size(m=(2, 2), r=(40, 128))
    yield private.build_batch(f.contested_problems, two_candidates, 4, sample_stride=1)
    for size in (two_candidates, SENSITIVE):
        yield bounded.build_sweep(f.contested_problems, size, 2 * len(MAX_WEIGHTS))
    yield private.build_sweep(f.loser_exponent_problems, PRECISE, 6)
    yield private.build_sweep(f.repeated_margin_problems, VERY_WIDE, 1)
    yield private.build_sweep(f.round_number_problems, SENSITIVE, 12)
    for family in (f.huge_beta_problems, f.tiny_beta_problems, f.underflow_problems):
        yield private.build_sweep(family, SENSITIVE, 6)
    # At a low r the floor is large enough to show in a sample.
    low_r = Size(m=(2, 4), r=(1, 4))
    yield private.build_sweep(neighbours.landslide_problems, low_r, 2, 8, sample_stride=1)
    for size in (SMALL, Size(m=(2, 3), r=(1100, 1200))):
        yield private.build_sweep(neighbours.landslide_problems, size, 2, variant=8)
        yield private.build_sweep(f.huge_beta_problems, size, 2)


def _build_privacy_tasks(
    factory: TaskFactory, feature_sets: Sequence[tuple[str, ...]]
) -> Iterator[Task]:
    private, size = factory.with_features("epsilon"), Size(m=(2, 6), r=(1, 40))
    landslides = neighbours.landslide_problems
    last_step, support = paths.find_last_step, paths.find_support_change
    yield private.build_sweep(landslides, Size((2, 4), (1, 24)), 6, 0, find_pair=last_step)
    moderate_epsilon = [{"position": (0, 0.3), "variant": 0}]
    cheap_paths = private.build_grid(landslides, SMALL, moderate_epsilon, find_pair=last_step)
    yield replace(cheap_paths, count=8)
    yield private.build_sweep(neighbours.sign_flip_pairs, size, 12)
    yield private.build_batch(neighbours.random_pairs, size, 144, is_essential=True)
    for path_size, count in ((Size((2, 4), (1, 128)), 6), (Size((2, 3), (1100, 1200)), 2)):
        yield private.build_sweep(landslides, path_size, count, 64, find_pair=support)
    for family in (f.huge_beta_problems, f.threshold_problems, f.underflow_problems):
        yield private.build_sweep(family, SMALL_CYCLE, 6, find_pair=support)
    for path_size in (Size((9, 20), (8, 40)), Size((2, 2), (1100, 1200))):
        yield private.build_grid(landslides, path_size, moderate_epsilon, find_pair=last_step)
    yield private.build_sweep(landslides, VERY_WIDE, 1, 0, find_pair=support)
    yield private.build_batch(neighbours.random_pairs, Size((7, 16), (1, 200)), 8)
    for features in feature_sets:
        if features != ("epsilon",):
            extended = factory.with_features(*dict.fromkeys(("epsilon", *features)))
            yield extended.build_batch(neighbours.random_pairs, size, 24)
            yield extended.build_sweep(landslides, SMALL_CYCLE, 2, 64, find_pair=support)
            yield extended.build_grid(
                landslides, SMALL_CYCLE, moderate_epsilon, find_pair=last_step
            )
            if "seats" in features:
                yield extended.build_sweep(neighbours.sign_flip_pairs, SMALL_CYCLE, 6)
    for m in TARGETED_SEARCH_SIZES:
        yield build_targeted_task(factory.mechanism, m)


def build_targeted_task(mechanism: str, m: int) -> Task:
    """The pairs on which the reference's privacy loss is largest."""
    bounds = ParameterRange(mechanism, (m, m), (256 * m, 256 * m), features=("epsilon",))
    search_size = TARGETED_SEARCH_SIZES[m if MECHANISMS[mechanism].has_factors else 2]
    source = TargetedSource(neighbours.opposed_pairs, bounds, _compute_reference_loss, search_size)
    return Task(source, PRIVACY, 10, ("epsilon",))


def _compute_reference_loss(pair: Example) -> float:
    before, after = (get_oracle(problem).compute_distribution() for problem in pair.problems)
    return max(compute_loss(*sorted((p.high, q.high))) for p, q in zip(before, after, strict=True))


def _build_counting_tasks(factory: TaskFactory, is_first: bool) -> Iterator[Task]:
    """Most subjects count ballots once for all mechanisms, so the first gets the largest inputs."""

    def list_ballot_counts(ballot_counts: Sequence[int]) -> list[dict[str, int]]:
        return [{"ballot_count": ballot_count} for ballot_count in ballot_counts]

    names = list_variants(COLLIDING_NAMES)
    yield factory.build_grid(counting.colliding_name_problems, Size((16, 16), (40, 64)), names)
    variants = list_variants(
        (width, shape)
        for width, shape in product(ACCUMULATOR_WIDTHS, counting.ACCUMULATOR_SHAPES)
        if shape != "many ballots" or (is_first and 16 <= width <= 64)
    )
    size = Size(m=(4, 6), r=(64, 150))
    yield factory.build_grid(counting.accumulator_problems, size, variants, sample_stride=3)
    private = factory.with_features("epsilon")
    # Every third variant still meets each shape and each width.
    variants = variants if is_first else variants[::3]
    yield private.build_grid(counting.accumulator_problems, size, variants, sample_stride=3)

    boundaries = list_variants(product((10, 12, *ACCUMULATOR_WIDTHS[:-2]), (0, 1)))
    for each in (factory, private) if is_first else (private,):
        yield each.build_grid(counting.margin_boundary_problems, size, boundaries, sample_stride=5)

    balanced, unanimous = counting.balanced_ballot_problems, counting.unanimous_pair_problems
    size = Size(m=(3, 4), r=(40, 128))
    counted = factory.build_grid(balanced, size, list_ballot_counts(BOUNDARY_BALLOT_COUNTS))
    yield replace(counted, sample_stride=4)
    yield factory.build_grid(unanimous, size, list_ballot_counts((128, 256, 257)), sample_stride=2)
    yield factory.build_grid(balanced, size, list_ballot_counts(_SMALL_BALLOT_COUNTS))
    if not is_first:
        return
    # More distinct rankings than a small table holds, and remainders in both dimensions.
    yield factory.build_grid(balanced, Size((8, 8), size.r), list_ballot_counts((1025,)))
    yield factory.build_grid(balanced, Size((33, 35), size.r), list_ballot_counts((65, 257)))
    for features in (("epsilon",), ("ties",), ("epsilon", "max_weight")):
        extended = factory.with_features(*features)
        ballot_counts = list_ballot_counts((256, 257, 1025))
        yield extended.build_grid(balanced, size, ballot_counts, sample_stride=3)
        yield extended.build_grid(unanimous, size, ballot_counts[:2], sample_stride=2)
        yield extended.build_grid(counting.colliding_name_problems, Size((16, 16), (40, 64)), names)
    # Sending these takes longer than answering them, so they are sent once.
    once = factory.with_checks(distance.CHECK.id)
    yield once.build_grid(balanced, Size((3, 3), size.r), list_ballot_counts(_LARGE_BALLOT_COUNTS))
    for ballot_count in (2**15 + 1, 2**16 + 1):
        yield once.build_grid(unanimous, Size((2, 2), size.r), list_ballot_counts([ballot_count]))
    once = once.with_features("ties", "epsilon")
    yield once.build_grid(balanced, Size((8, 8), size.r), list_ballot_counts([4099]))
    # Short ballots may be counted sparsely. An omitted candidate's rank is often 127 or 255.
    for features in (("ties",), ("ties", "unranked")):
        for m, shapes in (
            (48, ("first choice only", "empty", "two tiers")),
            (130, ("last omitted", "tied first")),
            (258, ("never ranked",)),
        ):
            yield factory.with_features(*features).build_grid(
                counting.tie_shape_problems, Size((m, m), (40, 64)), list_variants(shapes)
            )


def record_proof_slack(problem: CondorcetProblem, findings: Findings) -> None:
    """Runs the theorem's own algorithm, not the subject, to measure each inequality's slack."""
    proof = InequalityLog()
    try:
        compute_theorem_table(get_oracle(problem).model, proof)
    except AssertionError as error:
        findings.undecided.append(f"The reference contradicts the theorem: {error} on {problem}.")
    for inequality, ratio in proof.ratios.items():
        keep_worst(findings.proof, inequality, ProofRecord(ratio=float(ratio)))
