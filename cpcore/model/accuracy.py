"""The one figure for how good the labels are."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

Z = 1.959964  # for 95%
FEWEST_AUDITED = 15  # random rows. With fewer, an interval is wider than a guess's range.
_GUESS_REACH, _LEAST_REACH = 0.17, 0.08


@dataclass(frozen=True)
class Accuracy:
    """The share of texts whose `best` is right. One that fits none is right with no label."""

    value: float
    low: float
    high: float
    rows: int  # the answers that it rests on
    basis: Literal["measured", "estimated"]

    @classmethod
    def measured(cls, right: int, rows: int) -> Self:
        low, high = wilson(right / rows, rows)
        return cls(round(right / rows, 4), round(low, 4), round(high, 4), rows, "measured")

    @classmethod
    def estimated(cls, value: float, answers: int) -> Self:
        """Answers narrow the range, but not far, since nobody knows how they were picked."""
        reach = _LEAST_REACH + (_GUESS_REACH - _LEAST_REACH) / math.sqrt(1 + answers / 100)
        value, low, high = np.clip([value, value - reach, value + reach], 0, 1).round(4).tolist()
        return cls(value, low, high, answers, "estimated")

    @property
    def is_measured(self) -> bool:
        return self.basis == "measured"

    def __str__(self) -> str:
        if not self.is_measured:
            return (
                f"Estimated accuracy {self.value:.0%}: a guess, anywhere from {self.low:.0%} to "
                f"{self.high:.0%}. `cpcore review --random` measures it."
            )
        return (
            f"Measured accuracy {self.value:.0%}, with a 95% interval from {self.low:.0%} to "
            f"{self.high:.0%}, on {self.rows:,} random rows. About {3 * self.rows:,} more would "
            "halve the interval."
        )


def wilson(share: float, rows: float) -> tuple[float, float]:
    """The 95% score interval of a share."""
    if not rows:
        return 0, 1
    centre, scale = share + Z**2 / (2 * rows), 1 + Z**2 / rows
    reach = Z * math.sqrt(share * (1 - share) / rows + Z**2 / (4 * rows**2))
    return max((centre - reach) / scale, 0), min((centre + reach) / scale, 1)


def sign_test(wins: int, rows: int) -> float:
    """The one-sided p-value of so few wins, among the rows on which two models differ."""
    return sum(math.comb(rows, count) for count in range(wins + 1)) / (1 << rows)
