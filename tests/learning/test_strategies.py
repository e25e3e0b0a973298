import tracemalloc
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.optimize import minimize

from morelike.learning.strategies import STRATEGIES, StrategyName, select, semi_supervised_qp
from morelike.learning.svm import fit_svm
from tests.learning.problems import assert_greedy, fit, kernel, literal_refits, make_problem

SMALL = [{"seed": 0}, {"seed": 1, "C": 0.5, "wrong": 0.2}, {"seed": 2, "C": 10, "duplicates": 6}]


def choose(name, problem, size=5, diversity=None, seed=0):
    return select(name, problem, size, diversity, np.random.default_rng(seed))


def test_every_name_has_a_strategy():
    assert tuple(STRATEGIES) == get_args(StrategyName)


@pytest.mark.parametrize("name", STRATEGIES)
class TestContract:
    @pytest.mark.parametrize(("candidates", "size"), [(0, 5), (1, 5), (30, 1), (130, 110)])
    @pytest.mark.parametrize("diversity", [0.0, 1.0])
    def test_gives_as_many_distinct_candidates_as_it_can(self, name, candidates, size, diversity):
        batch = choose(name, make_problem(0, candidates=candidates), size, diversity)
        assert batch.dtype == np.int64
        assert len(batch) == len(set(batch) & set(range(candidates))) == min(size, candidates)

    def test_is_repeatable_and_leaves_the_problem_alone(self, name):
        problem = make_problem(1)
        for array in (problem.labelled, problem.labels, problem.candidates):
            array.flags.writeable = False
        assert list(choose(name, problem)) == list(choose(name, problem))

    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize(
        "change",
        [
            lambda p: replace(p, labelled=p.labelled[:2], labels=p.labels[:2]),
            lambda p: replace(p, labelled=p.labelled[[0, 0]], labels=p.labels[:2]),
            lambda p: replace(p, labelled=p.labelled * 0, candidates=p.candidates * 0),
            lambda p: replace(p, gamma=1e6),
            lambda p: replace(p, gamma=1e-9),
            lambda p: replace(p, C=1e-6),
            lambda p: replace(p, C=1e6),
        ],
        ids=["two", "contradiction", "identical", "narrow", "wide", "tiny C", "huge C"],
    )
    def test_copes_with_degenerate_problems(self, name, change):
        assert len(set(choose(name, change(make_problem(2, candidates=110))))) == 5

    def test_never_holds_a_matrix_of_all_candidates_by_all(self, name):
        problem = make_problem(3, labels=6, candidates=6000)
        tracemalloc.start()
        try:
            choose(name, problem, diversity=0.5)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert peak < 6000**2


@pytest.mark.parametrize("name", sorted(set(STRATEGIES) - {"random"}))
def test_the_order_of_the_candidates_does_not_matter(name):
    problem = make_problem(4)
    backwards = replace(problem, candidates=problem.candidates[::-1])
    assert set(choose(name, problem)) == set(29 - choose(name, backwards))


@pytest.mark.parametrize("case", SMALL, ids=str)
@pytest.mark.parametrize("diversity", [1.0, 0.7])
def test_the_supervised_strategies_follow_their_definitions(case, diversity):
    problem = make_problem(**case)
    gram = kernel(problem, problem.labelled, problem.labelled)
    svc, _, norm, _ = fit(gram, problem.labels, problem.C)
    distances = svc.decision_function(kernel(problem, problem.candidates, problem.labelled)) / norm
    _, norms, objectives = literal_refits(problem)
    plus, minus = 1 / norms
    definitions = {
        "simple-margin": np.abs(distances),
        "most-relevant": -distances,
        "maxmin-margin": -np.minimum(plus, minus),
        "ratio-margin": -np.minimum(plus / minus, minus / plus),
        "min-max": objectives.max(axis=0),
    }
    for name, costs in definitions.items():
        assert_greedy(problem, choose(name, problem, 5, diversity), costs, diversity, 1e-3)


def literal_deformation(problem):
    """Return |f| and K̃ of the candidates, with a graph of 10 neighbours and r = 1."""
    points = np.vstack([problem.labelled, problem.candidates])
    plain = kernel(problem, points, points)
    graph = np.zeros_like(plain)
    for i in range(len(points)):
        for j in [j for j in np.argsort(-plain[i]) if j != i][:10]:
            graph[i, j] = graph[j, i] = plain[i, j]
    root = np.diag(graph.sum(axis=1) ** -0.5)
    identity = np.eye(len(points))
    deformed = np.linalg.inv(identity + plain @ (identity - root @ graph @ root)) @ plain
    count = len(problem.labels)
    svc = fit(deformed[:count, :count], problem.labels, problem.C)[0]
    return np.abs(svc.decision_function(deformed[count:, :count])), deformed[count:, count:]


@pytest.mark.parametrize("case", SMALL[:2], ids=str)
def test_the_semi_supervised_strategies_follow_their_definitions(case):
    problem = make_problem(**case)
    margins, deformed = literal_deformation(problem)

    batch = []
    for _ in range(5):
        costs = {
            x: margins[x] + deformed[x, x] / 2 + sum(deformed[x, s] for s in batch)
            for x in range(30)
            if x not in batch
        }
        batch.append(min(costs, key=costs.get))
    assert list(choose("semi-supervised-greedy", problem)) == batch

    shares = minimize(
        lambda q: q @ margins + q @ deformed @ q / 2,
        np.full(30, 5 / 30),
        method="SLSQP",
        bounds=[(0, 1)] * 30,
        constraints={"type": "eq", "fun": lambda q: q.sum() - 5},
        tol=1e-12,
    ).x
    assert semi_supervised_qp.solve(margins, deformed, 5) == pytest.approx(shares, abs=1e-3)
    assert set(choose("semi-supervised-qp", problem)) == set(np.argsort(-shares)[:5])


def test_most_relevant_follows_the_ranking_when_given_it():
    problem = replace(make_problem(0), scores=np.arange(30, dtype=np.float32))
    assert list(choose("most-relevant", problem, 3)) == [29, 28, 27]


def test_random_gives_every_candidate_the_same_chance():
    problem = make_problem(0, candidates=10)
    picks = np.concatenate([choose("random", problem, 2, seed=seed) for seed in range(1000)])
    assert np.bincount(picks) == pytest.approx(200, abs=50)


def test_a_weight_of_two_counts_a_label_twice():
    problem = make_problem(0, C=0.3, wrong=0.2)
    twice = np.r_[0:20, 0:5]
    gram = kernel(problem, problem.labelled, problem.labelled)
    weighted = fit_svm(gram, problem.labels, 0.3, np.bincount(twice).astype(float), 1e-8)
    _, values, norm, objective = fit(gram[twice][:, twice], problem.labels[twice], 0.3)
    assert weighted.decide(gram) == pytest.approx(values[:20], abs=1e-4)
    assert (weighted.norm, weighted.objective) == pytest.approx((norm, objective), rel=1e-4)
