"""For explorers with a button that draws their random example afresh.

Serves lectures 11 and 13 to 15.
"""


class Seeded:
    """Give `reseed` to the button, and `seed` to the random generator in `draw`."""

    seed = 0

    def reseed(self) -> None:
        self.seed += 1
