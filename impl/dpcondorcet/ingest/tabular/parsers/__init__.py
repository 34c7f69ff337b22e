"""One parser for each layout. A parser turns a batch of rows into a batch of ballots."""

from ..schema import CANDIDATE_COLUMNS, INDICATOR_COLUMNS, LONG, RANK_COLUMNS, RANKING_COLUMN
from .base import LayoutParser
from .candidate_columns import CandidateColumnsParser
from .indicator_columns import IndicatorColumnsParser
from .long import LongParser
from .rank_columns import RankColumnsParser
from .ranking_column import RankingColumnParser

PARSERS: dict[str, type[LayoutParser]] = {
    RANK_COLUMNS: RankColumnsParser,
    CANDIDATE_COLUMNS: CandidateColumnsParser,
    INDICATOR_COLUMNS: IndicatorColumnsParser,
    RANKING_COLUMN: RankingColumnParser,
    LONG: LongParser,
}
