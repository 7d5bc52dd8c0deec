"""What lectures 11 and 12 tell a student to look for is there."""

import re

import numpy as np

from amlcourse import datasets
from amlcourse.widgets.image_clusters import ImageClusterExplorer
from amlcourse.widgets.isomap import IsomapExplorer
from amlcourse.widgets.kernel_kmeans import KMeansExplorer
from amlcourse.widgets.one_gram import OneGramExplorer


def numbers(explorer):
    return [float(number) for number in re.findall(r"\d+\.\d+", explorer.caption)]


def clusters(ax):
    return {frozenset(map(tuple, line.get_xydata())) for line in ax.lines}


def test_some_seeds_find_the_rings_and_some_do_not():
    explorer, ends = KMeansExplorer(), set()
    for _ in range(3):
        ends.add(round(numbers(explorer)[1]))
        with explorer.batch():
            explorer.reseed()
    assert ends == {69, 77}


def test_a_finished_run_stays_finished_and_a_paused_one_paused():
    explorer = KMeansExplorer()
    for sigma in (30, 1.5):  # a short run, then a long one
        explorer.sigma.value = sigma
        assert explorer.caption.count("finished") == 2
    explorer.step.value = 2
    explorer.k.value = 6
    assert explorer.step.value == 2


def test_the_kernels_agree_after_one_step_and_when_sigma_is_wide():
    explorer = KMeansExplorer()
    linear, rbf = explorer.axes
    assert clusters(linear) != clusters(rbf)
    explorer.sigma.value = 30
    assert clusters(linear) == clusters(rbf)
    explorer.sigma.value, explorer.step.value = 1.5, 1
    assert clusters(linear) == clusters(rbf)


def test_chi_squared_sorts_images_better():
    explorer = ImageClusterExplorer()
    (chi_squared,) = numbers(explorer)
    explorer.kernel.value = "linear"
    assert numbers(explorer)[0] > chi_squared + 0.3


def test_given_histograms_belong_to_the_first_pictures():
    explorer = ImageClusterExplorer(np.eye(10)[datasets.fashion()[1][:200]])
    assert "0.00 bits" in explorer.caption and "200 images" in explorer.caption


def test_only_the_supervised_methods_find_the_moons():
    explorer = OneGramExplorer()
    for name in explorer.algorithm.options:
        explorer.algorithm.value = name
        assert ("60 of 60" in explorer.caption) == (name in ("ridge", "LDA"))


def test_isomap_needs_neither_too_few_nor_too_many_neighbours():
    explorer = IsomapExplorer()
    assert numbers(explorer) == [1.0]
    explorer.neighbours.value = 9
    assert ": 1 of 1,291 edges" in explorer.caption and numbers(explorer)[0] < 0.8
    explorer.neighbours.value = 2
    assert "disconnected" in explorer.caption
    assert explorer.flat.texts and not explorer.roll.texts
