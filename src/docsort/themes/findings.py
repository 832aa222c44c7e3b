"""What stands out in the breakdowns, beyond what chance would give.

Every finding rests on one question: has a group more of its documents in some window of a column
than chance allows? A window is one value, the numbers above or below a cut, or a run of periods.
Fisher's exact test answers it, and Bonferroni's rule shares the risk of a false alarm among all
columns, groups and windows. Neither leans on large counts or on groups being independent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import floor, log, log10

import numpy as np
import scipy  # It loads `special` on first use, which a run without findings is spared.

from docsort.themes.breakdowns import Breakdown
from docsort.themes.groups import NO_GROUP
from docsort.themes.segments import OTHER, Segments

FALSE_ALARM_RISK = 0.05
_SMALLEST = 5  # Smaller groups and windows are not tested, which leaves more of the risk to others.
_LEAST_ODDS_RATIO = 1.4  # In a large corpus, differences that nobody would act on are significant.
_NEW_RATIO = 10  # A group is new if its share has grown this many times.
_MOST_CUTS = 36

Window = tuple[int, int]  # The first segment, and the one after the last.


@dataclass(frozen=True)
class Finding:
    """
    kind: "over-represented", "higher", "lower", "rising", "falling", "new" or "peak".
    first, last: the segments in which the group stands out; for one value they are the same.
    inside, outside: the group's share of the documents there and elsewhere. For "higher" and
        "lower" they are the mean of the group and of all other documents.
    count: the group's documents in those segments.
    p_value: adjusted for every comparison that was made.
    """

    text: str
    kind: str
    cluster: int
    cluster_label: str
    column: str
    first: str
    last: str
    count: int
    inside: float
    outside: float
    p_value: float

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, order=True)
class _Excess:
    """A window that holds more of the group in `row` than chance allows."""

    log_p: float
    row: int
    window: Window
    count: int
    inside: float
    outside: float


def findings_of(breakdowns: Sequence[Breakdown]) -> list[list[Finding]]:
    """Each breakdown's findings, the surest first."""
    found = [_findings(breakdown, len(breakdowns)) for breakdown in breakdowns]
    # Among numbers, a mean says more than one value does.
    return [sorted(own, key=lambda finding: finding.kind == "over-represented") for own in found]


def _findings(breakdown: Breakdown, n_columns: int) -> Iterator[Finding]:
    segments, families = breakdown.segments, _families(breakdown.segments)
    excesses = [
        excess
        for windows in families
        for excess in _excesses(breakdown, windows, n_columns * len(families))
    ]
    told: set[int] = set()  # Overlapping windows tell one story, so only the best is told.
    for excess in sorted(excesses):
        is_ordered = excess.window[0] < segments.n_ordered
        if not (is_ordered and excess.row in told) and (finding := _worded(breakdown, excess)):
            told.update([excess.row] if is_ordered else [])
            yield finding


def _families(segments: Segments) -> list[list[Window]]:
    """The windows to test. Each family gets an equal part of the column's risk."""
    n = segments.n_ordered
    cuts = np.unique(np.linspace(0, n, min(n, _MOST_CUTS) + 1).round().astype(int))[1:-1].tolist()
    ends = [(0, cut) for cut in cuts] + [(cut, n) for cut in cuts]
    others = {(at, at + 1) for at in range(segments.n_known) if segments.labels[at] != OTHER}
    if segments.period:
        others.update(combinations(cuts, 2))
    return [windows for windows in (ends, sorted(others - set(ends))) if windows]


def _excesses(breakdown: Breakdown, windows: list[Window], n_families: int) -> Iterator[_Excess]:
    """Documents with no value take no part."""
    known = breakdown.segments.n_known
    running = np.vstack([breakdown.counts, breakdown.totals])[:, :known].cumsum(axis=1)
    running = np.pad(running, ((0, 0), (1, 0)))
    starts, stops = np.array(windows).T
    within = running[:, stops] - running[:, starts]
    sizes, total, drawn = running[:-1, -1], int(running[-1, -1]), within[-1]
    is_group = np.array([group.id != NO_GROUP for group in breakdown.groups], bool)
    is_tested = np.outer(
        is_group & (sizes >= _SMALLEST), (drawn >= _SMALLEST) & (total - drawn >= _SMALLEST)
    )
    rows, places = np.nonzero(is_tested)
    count, size, drawn = within[rows, places], sizes[rows], drawn[places]
    inside, outside = count / drawn, (size - count) / (total - drawn)
    log_tests = log(max(len(rows), 1) * n_families)
    log_risk = log(FALSE_ALARM_RISK) - log_tests
    is_large = inside * (1 - outside) > _LEAST_ODDS_RATIO * outside * (1 - inside)
    # A tail is at least its first term, which rules out most windows without the sum.
    likely = np.flatnonzero(is_large & (_log_term(count, size, drawn, total) <= log_risk))
    tails = log_tail(count[likely], size[likely], drawn[likely], total)
    for at, log_p in zip(likely.tolist(), tails.tolist(), strict=True):
        if log_p <= log_risk:
            shares = float(inside[at]), float(outside[at])
            window = windows[places[at]]
            yield _Excess(log_p + log_tests, int(rows[at]), window, int(count[at]), *shares)


def log_tail(count: np.ndarray, size: np.ndarray, drawn: np.ndarray, total: int) -> np.ndarray:
    """The log of the hypergeometric P(X >= count), for counts above their expectation.

    Importing SciPy's own takes longer than all the breakdowns together.
    """
    k, term, summed = count.astype(float), np.ones(len(count)), np.ones(len(count))
    while (term > 1e-12).any():
        term *= (size - k) * (drawn - k) / ((k + 1) * (total - size - drawn + k + 1))
        summed += term
        k += 1
    return _log_term(count, size, drawn, total) + np.log(summed)


def _log_term(count: np.ndarray, size: np.ndarray, drawn: np.ndarray, total: int) -> np.ndarray:
    def ways(n: np.ndarray | int, k: np.ndarray) -> np.ndarray:
        return (
            scipy.special.gammaln(n + 1)
            - scipy.special.gammaln(k + 1)
            - scipy.special.gammaln(n - k + 1)
        )

    return ways(size, count) + ways(total - size, drawn - count) - ways(total, drawn)


def _worded(breakdown: Breakdown, excess: _Excess) -> Finding | None:
    """No figure directly follows the user's words, which in Arabic or Hebrew would draw it in."""
    segments, group = breakdown.segments, breakdown.groups[excess.row]
    (start, stop), inside, outside = excess.window, excess.inside, excess.outside
    first, last = segments.labels[start], segments.labels[stop - 1]
    if segments.period:
        kind, claim = _trend(segments, excess)
    elif start < segments.n_ordered and (start == 0 or stop == segments.n_ordered):
        inside, outside = _means(breakdown, excess.row)
        kind = "lower" if start == 0 else "higher"
        if not (inside < outside if kind == "lower" else inside > outside):
            return None
        own, others = _told_apart(inside, outside)
        claim = f"has a {kind} mean {segments.name}, at {own} against {others} for the rest"
    else:
        kind = "over-represented"
        claim = (
            f"is over-represented where {segments.name} is {first}, at {percent(inside)} of "
            f"documents against {percent(outside)} elsewhere"
        )
    about = group.id, group.label, segments.name, first, last, excess.count
    text = f"“{group.label}” {claim}."
    return Finding(text, kind, *about, inside, outside, float(np.exp(excess.log_p)))


def _trend(segments: Segments, excess: _Excess) -> tuple[str, str]:
    (start, stop), inside, outside = excess.window, percent(excess.inside), percent(excess.outside)

    def period(at: int) -> str:
        return "the week of " * (segments.period == "week") + segments.labels[at]

    if stop == segments.n_ordered:
        kind = "new" if excess.inside >= _NEW_RATIO * excess.outside else "rising"
        return kind, f"is {kind}: {outside} of documents before {period(start)}, {inside} since"
    if start == 0:
        return "falling", (
            f"is falling: {inside} of documents before {period(stop)}, {outside} since"
        )
    when = f"{'on' if segments.period in ('hour', 'day') else 'in'} {period(start)}"
    if stop - start > 1:
        when = f"from {period(start)} to {period(stop - 1)}"
    return "peak", f"peaked {when}: {inside} of documents, against {outside} at other times"


def _means(breakdown: Breakdown, row: int) -> tuple[float, float]:
    """Of a group, and of every other document."""
    n = breakdown.segments.n_ordered
    own, everyone = int(breakdown.counts[row, :n].sum()), int(breakdown.totals[:n].sum())
    mean = float(breakdown.means[row])
    return mean, (breakdown.mean * everyone - mean * own) / (everyone - own or np.nan)


def _told_apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers with enough decimals to show how they differ."""
    decimals = max(1 if max(abs(a), abs(b)) < 100 else 0, -floor(log10(abs(a - b))))
    return f"{a:,.{decimals}f}", f"{b:,.{decimals}f}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 or share == 0 else f"{share:.1%}"
