"""How a view's M is made. The code is elsewhere, so that jobs without an M do not rest on it."""

from dataclasses import dataclass

from termkernel.plugins import OwnFunction


@dataclass(frozen=True)
class Weighting:
    """The default makes M = I. `registry.weighting_by` knows each score's usual form and pool."""

    score: str | OwnFunction = "none"
    form: str = "one_plus"
    pool: str | None = "max"  # None gives each category its own M
    keep: float | str = 0.5  # for the form select: a number of terms, a share of them, or "all"
    boost: float = 1.0
    select: "Weighting | None" = None  # of the form select; its diagonal multiplies this one

    @property
    def is_identity(self) -> bool:
        return self.score == "none" and self.form == "one_plus" and not self.select

    @property
    def is_common(self) -> bool:
        """Whether every category gets the same M."""
        is_pooled = self.score == "none" or self.pool is not None
        return is_pooled and (not self.select or self.select.is_common)

    @property
    def scores(self) -> list[str | OwnFunction]:
        return [self.score, *(self.select.scores if self.select else ())]
