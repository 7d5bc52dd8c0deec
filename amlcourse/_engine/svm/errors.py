"""The two ways in which training can fail on well-formed input."""


class NotSeparableError(ValueError):
    """A hard margin was asked for, and none exists."""

    @classmethod
    def tried(cls, how: str = "with this kernel") -> "NotSeparableError":
        return cls(
            f"The classes are not separable {how}, at least not by a margin wider than "
            "rounding error, so there is no hard-margin solution. Use a finite C, such as C=1."
        )


class NotConvergedError(ValueError):
    """The solver could not reach its tolerance."""

    @classmethod
    def with_gap(cls, gap: float, tol: float) -> "NotConvergedError":
        return cls(
            f"The solver stopped with a remaining KKT gap of {gap:.2g}, above the tolerance "
            f"{tol:g}: the problem is too ill-conditioned. Scale the features, for instance with "
            "StandardScaler, or use a smaller C or a lower degree."
        )
