import itertools

import numpy as np
import pytest

from morelike.learning.strategies import Problem, informative, paths, select
from morelike.learning.strategies.boundary import LEAST_NORM, Boundary
from morelike.learning.strategies.refits import Refitter
from tests.learning.problems import assert_greedy, literal_refits, make_problem

FAULTS = {
    "clean": {},
    "noisy": {"wrong": 0.2},
    "duplicates": {"duplicates": 12},
    "both": {"wrong": 0.2, "duplicates": 12},
}
CASES = list(itertools.product(FAULTS, [0.02, 1.0, 3.0, 1000.0], [2, 16]))


def count_calls(monkeypatch, name):
    calls, method = [], getattr(Refitter, name)

    def counted(self, first, *rest):
        calls.append(len(first))
        return method(self, first, *rest)

    monkeypatch.setattr(Refitter, name, counted)
    return calls


@pytest.mark.parametrize(("seed", "case"), list(enumerate(CASES)), ids=str)
def test_the_batch_is_that_of_refitting_every_candidate(seed, case, monkeypatch):
    fault, C, dimensions = case
    labels = [3, 10, 24, 25, 40][seed % 5]
    problem = make_problem(seed, labels, 60, dimensions, C, **FAULTS[fault])
    values, norms, _ = literal_refits(problem)
    costs = (np.abs(values) / np.maximum(norms, LEAST_NORM)).max(axis=0)

    bounds = informative.lower_bounds(Boundary(problem), problem.candidates)
    assert np.all(bounds <= costs * (1 + 1e-4))
    monkeypatch.setattr("morelike.learning.strategies.diversity.FIRST_LEADERS", 2)
    for few, diversity in itertools.product([0, 60], [1.0, 0.9, 0.3]):
        monkeypatch.setattr(informative, "FEW_CANDIDATES", few)
        batch = select("informative", problem, 6, diversity, None)
        assert_greedy(problem, batch, costs, diversity, tolerance=1e-4)


@pytest.mark.parametrize("C", [0.02, 3.0, 1000.0])
@pytest.mark.parametrize("fault", FAULTS)
def test_paths_reach_the_refits_without_scikit_learn(fault, C, monkeypatch):
    problem = make_problem(7, 30, 20, C=C, **FAULTS[fault])
    from_scratch = count_calls(monkeypatch, "_from_scratch")
    refits = Refitter(Boundary(problem)).refit(problem.candidates)
    values, norms, objectives = literal_refits(problem)
    assert refits.values == pytest.approx(values, abs=5e-3)
    # libsvm keeps the kernel in single precision, and C magnifies that in the literal norms.
    assert refits.norms == pytest.approx(norms, rel=max(1e-4, 1e-6 * C))
    assert refits.objectives == pytest.approx(objectives, rel=1e-3)
    assert len(from_scratch) <= 2


def test_a_path_cut_short_is_noticed_and_fitted_from_scratch(monkeypatch):
    monkeypatch.setattr(paths, "MOST_EVENTS", 1)
    from_scratch = count_calls(monkeypatch, "_from_scratch")
    problem = make_problem(1, 30, 20, C=3.0, wrong=0.1)
    refits = Refitter(Boundary(problem)).refit(problem.candidates)
    assert from_scratch
    assert refits.norms == pytest.approx(literal_refits(problem)[1], rel=1e-4)


def test_the_bound_spares_most_candidates_their_refits(monkeypatch):
    refitted = count_calls(monkeypatch, "refit")
    select("informative", make_problem(0, 60, 4000, 64), 10, None, None)
    assert 10 <= sum(refitted) < 200


def test_the_second_pick_avoids_a_copy_of_the_first():
    problem = make_problem(3)
    first = select("informative", problem, 1, None, None)[0]
    doubled = np.vstack([problem.candidates, problem.candidates[first]])
    problem = Problem(problem.labelled, problem.labels, doubled, problem.gamma, problem.C)
    twins = {first, len(doubled) - 1}
    assert set(select("informative", problem, 2, 1.0, None)) == twins
    assert len(twins & set(select("informative", problem, 2, None, None))) == 1


@pytest.mark.parametrize(("dimensions", "offset"), [(2, 0), (16, 20), (1400, 0), (1400, 3)])
def test_the_rough_kernel_stays_within_its_stated_error(dimensions, offset):
    problem = make_problem(0, 30, 300, dimensions, duplicates=20)
    labelled, candidates = problem.labelled + offset, problem.candidates + offset
    boundary = Boundary(Problem(labelled, problem.labels, candidates, problem.gamma, problem.C))
    ((rough, error),) = boundary.rough_kernels(candidates)
    assert np.abs(rough - boundary.kernel(candidates)).max() < error
