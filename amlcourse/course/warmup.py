"""Fill the caches on disk that the first widget would otherwise make a student wait for."""

import os


def warm_up() -> None:
    """Compile the solver and list the fonts. Both are only read back once they are cached."""
    import matplotlib.font_manager  # noqa: F401  (importing it builds the font cache)

    from amlcourse import hmm, svm
    from amlcourse.kernelized import Isomap, KernelKMeans
    from amlcourse.kernels import ChiSquared, Subsequence

    svm.warm_up()
    hmm.warm_up()
    for text in ("ab", "a" * 9):  # one for each of its two routes
        Subsequence()([text])
    for estimator in (KernelKMeans(2, ChiSquared(), n_init=1), Isomap(1)):
        estimator.fit([[0.0], [1.0], [2.0]])


if __name__ == "__main__":
    os.environ["AMLCOURSE_PROGRESS_AFTER"] = "inf"
    warm_up()
