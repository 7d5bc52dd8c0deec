"""Support vector machines: the slides' formulations in cvxpy, a fast solver, and estimators."""

from amlcourse._engine.svm.errors import NotConvergedError, NotSeparableError
from amlcourse.svm.chain import ChainSVM, best_chain
from amlcourse.svm.compile import warm_up
from amlcourse.svm.descent import sgd, subgradient_descent
from amlcourse.svm.dual import solve_dual
from amlcourse.svm.linear import minimise_loss, primal_objective
from amlcourse.svm.losses import (
    epsilon_insensitive_loss,
    hinge_loss,
    logistic_loss,
    squared_loss,
    zero_one_loss,
)
from amlcourse.svm.multiclass import MulticlassSVM
from amlcourse.svm.novelty import SVDD, OneClassSVM
from amlcourse.svm.optimality import duality_gap, kkt_residuals
from amlcourse.svm.primal import solve_primal, solve_svr_primal
from amlcourse.svm.structured import StructuredSVM
from amlcourse.svm.svc import SVC
from amlcourse.svm.svr import SVR

__all__ = [
    "SVC",
    "SVDD",
    "SVR",
    "ChainSVM",
    "MulticlassSVM",
    "NotConvergedError",
    "NotSeparableError",
    "OneClassSVM",
    "StructuredSVM",
    "best_chain",
    "duality_gap",
    "epsilon_insensitive_loss",
    "hinge_loss",
    "kkt_residuals",
    "logistic_loss",
    "minimise_loss",
    "primal_objective",
    "sgd",
    "solve_dual",
    "solve_primal",
    "solve_svr_primal",
    "squared_loss",
    "subgradient_descent",
    "warm_up",
    "zero_one_loss",
]
