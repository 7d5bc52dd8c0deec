"""What lectures 8 and 9 tell a student to expect from their explorers."""

import re

import numpy as np

from amlcourse.widgets.chain import ChainExplorer
from amlcourse.widgets.co2 import CO2Explorer
from amlcourse.widgets.costs import CostExplorer
from amlcourse.widgets.cutting_planes import WS, CuttingPlaneExplorer, _run
from amlcourse.widgets.novelty import NoveltyExplorer
from amlcourse.widgets.tube import TubeExplorer


def numbers(explorer):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", explorer.caption)]


def test_a_taller_tube_has_fewer_support_vectors():
    explorer, counts = TubeExplorer(), []
    for epsilon in (0, 0.25, 2):
        explorer.epsilon.value = epsilon
        counts.append(numbers(explorer)[0])
    assert counts[0] >= 28 and counts[0] > counts[1] > counts[2] == 0


def test_a_point_above_the_tube_pulls_no_harder_when_dragged_up():
    explorer = TubeExplorer()
    points, before = explorer.points, numbers(explorer)
    top = points.X[points.X[:, 1].argmax()].copy()
    explorer.handle(points.event_at("press", top), points.event_at("drag", top + [0, 1]))
    *counts, slack = numbers(explorer)
    assert counts == before[:-1] and abs(slack - before[-1] - 1) < 0.02


def test_a_narrow_rbf_cannot_forecast_and_a_tall_tube_is_sparse():
    explorer = CO2Explorer()
    seasonal = numbers(explorer)
    explorer.kernel.value = "narrow RBF"
    assert numbers(explorer)[0] < seasonal[0] and numbers(explorer)[1] > 5 * seasonal[1]
    explorer.kernel.value, explorer.epsilon.value = "parabola + season", 5
    assert numbers(explorer)[2] <= 10


def test_ball_and_plane_agree_and_a_narrow_kernel_rejects_nobody():
    explorer = NoveltyExplorer()
    rejected, budget, support, *plane = numbers(explorer)
    assert [rejected, budget, support] == plane and 0 < rejected <= budget <= support
    explorer.sigma.value = 0.2
    assert numbers(explorer)[0] == 0


def test_dear_mistakes_are_traded_for_more_cheap_ones():
    explorer = CostExplorer()
    before = numbers(explorer)[0]
    explorer.costs[2, 0].value = explorer.costs[2, 1].value = 8
    mistakes, cost = numbers(explorer)
    assert mistakes == cost > before


def test_the_planes_close_the_gap_after_an_overshoot():
    explorer = CuttingPlaneExplorer()
    explorer.C.value = 2
    explorer.round.value = explorer.round.last
    assert explorer.caption.endswith("Converged.")
    training = _run(2)[0]
    assert (np.diff(training.lower) > 0).all() and training.upper[2] > training.upper[1]


def test_every_step_of_the_planes_is_in_the_picture():
    for C in np.geomspace(0.02, 2, 9):
        visited = _run(C)[1]
        assert WS[0] < visited.min() and visited.max() < WS[-1]


def test_a_moderate_price_helps_the_chain_and_a_high_one_flattens_it():
    explorer, wrong = ChainExplorer(), []
    for penalty in (0, 1, 10):
        explorer.penalty.value = penalty
        alone, in_chain, changes, _ = numbers(explorer)
        wrong.append(in_chain)
    assert wrong[1] < wrong[0] == alone < wrong[2] and changes == 0
