"""Beam search in many styles at once, on any engine."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rewriter.engines import ROOT, Decoding

# A line this far behind the best of its style almost never ends up chosen.
_MARGIN = 2.5
_MARGIN_A_BEAM = 0.4


class Marks(NamedTuple):
    start: int
    end: int
    verdict: int
    spellable: int
    """Ids from here on are in the model and not in its vocabulary."""


class Written(NamedTuple):
    """Tokens from the prefix to the verdict, and the log-probability of each."""

    prefix: int
    tokens: tuple[int, ...] = ()
    odds: tuple[float, ...] = ()
    score: float = 0.0
    """The sum over the tokens that the search chose."""
    parent: int = ROOT
    rivals: int = 0
    """Lines with the same number compete for the same beams."""


class Narrowing(NamedTuple):
    """Up to a length of `tokens`, `keep` thins the lines at each step. Then each has one beam."""

    tokens: int
    keep: Callable[[list[Written]], list[Written]]


def search(
    decoding: Decoding,
    marks: Marks,
    prefixes: Sequence[Sequence[int]],
    beams: int,
    most_tokens: int,
    least_last_of_prefix: float = 0.0,
    narrowing: Narrowing | None = None,
) -> list[Written]:
    """Up to `beams` lines for each prefix. A prefix that holds a whole line is only scored."""
    live = [Written(number, rivals=number) for number in range(len(prefixes))]
    room = [beams] * len(prefixes)
    floor = log(least_last_of_prefix) if least_last_of_prefix else -np.inf
    done: list[Written] = []

    def forced(line: Written) -> int | None:
        if line.tokens[-1:] == (marks.end,):
            return marks.verdict
        prefix = prefixes[line.prefix]
        return prefix[len(line.tokens)] if len(line.tokens) < len(prefix) else None

    while live:
        rows: dict[tuple[int, int], int] = {}
        row_of = [
            rows.setdefault((line.parent, (marks.start, *line.tokens)[-1]), len(rows))
            for line in live
        ]
        asked = sorted({token for line in live if (token := forced(line)) is not None}) or [0]
        parents, tokens = np.array(list(rows)).T.copy()
        odds = decoding.step(parents, tokens, np.tile(asked, (len(rows), 1)))
        likeliest, of_likeliest, of_asked = (each.tolist() for each in odds)
        going = []
        choices: dict[int, list[Written]] = defaultdict(list)
        for line, row in zip(live, row_of, strict=True):
            if (token := forced(line)) is not None:
                chance = of_asked[row][asked.index(token)]
                longer = _longer(line, row, token, chance, line.score)
                if line.tokens[-1:] == (marks.end,):
                    done.append(longer)
                elif len(longer.tokens) < len(prefixes[line.prefix]) or chance >= floor:
                    going.append(longer)
            elif len(line.tokens) < most_tokens:
                choices[line.rivals] += [
                    _longer(line, row, token, chance, line.score + chance)
                    for token, chance in zip(
                        likeliest[row][:beams], of_likeliest[row], strict=False
                    )
                    if token < marks.spellable
                ]
        for number, options in filter(itemgetter(1), choices.items()):
            kept = list(_best(options, len(prefixes[options[0].prefix]), room[number], beams))
            room[number] -= sum(line.tokens[-1] == marks.end for line in kept)
            going += kept
        live = going
        if narrowing and live and (length := len(live[0].tokens)) <= narrowing.tokens:
            live = narrowing.keep(live)
            if length == narrowing.tokens:
                live = [line._replace(rivals=number) for number, line in enumerate(live)]
                room, beams = [1] * len(live), 1
    return sorted(done, key=lambda line: (line.prefix, -line.score))


def _longer(line: Written, row: int, token: int, chance: float, score: float) -> Written:
    return Written(
        line.prefix, (*line.tokens, token), (*line.odds, chance), score, row, line.rivals
    )


def _best(options: list[Written], opening: int, room: int, beams: int) -> Iterator[Written]:
    """Wide beams would otherwise fill up with one opening and its small variations."""
    options.sort(key=lambda line: -line.score)
    openings: Counter[tuple[int, ...]] = Counter()
    for line in options:
        if (
            openings.total() == room
            or options[0].score - line.score > _MARGIN + _MARGIN_A_BEAM * beams
        ):
            return
        first = line.tokens[opening : opening + 2]
        if openings[first] < max(2, beams // 3):
            openings[first] += 1
            yield line
