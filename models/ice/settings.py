"""How ICE reads a space: its two parameters, and how p(w) is estimated."""

from dataclasses import dataclass


@dataclass(frozen=True)
class IceSettings:
    prior_weight: float
    sample_size: float
    dimensions: int
    """How many of the space's context words to count over."""
    associates: bool = False
    """Whether p(w) comes from the space's associates, in place of those counts."""
    count_power: float = 1.0
    """Below 1, flattens p(w), which a few repeated phrases would dominate. Needs associates."""
    own_weight: float = 0.0
    """The share of a content word's p(w) that lies on the word itself. Needs associates."""
    background: float = 0.0
    """The share of the expectation that stays on the null context. Needs associates."""

    @property
    def update_weight(self) -> float:
        return self.sample_size / (self.prior_weight + self.sample_size)


PRESETS = {
    "paper": IceSettings(prior_weight=3800, sample_size=500, dimensions=500),
    "default": IceSettings(
        2800, 500, 5000, associates=True, count_power=0.75, own_weight=0.1, background=0.25
    ),
}
