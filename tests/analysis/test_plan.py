import numpy as np
import pytest
from statsmodels.stats.power import TTestPower

from eval_metrics import InputError, plan


@pytest.fixture
def pilot(file):
    def write(scores):
        """`scores` is by system, task and trial."""
        rows = (f"s{at[0]},t{at[1]},{score},0.5\n" for at, score in np.ndenumerate(scores))
        return file("pilot.csv", "system,task_id,score,cost_usd\n" + "".join(rows))

    return write


def test_two_systems_are_planned_from_their_paired_differences(pilot):
    random = np.random.RandomState(0)
    scores = random.normal(5, 2, (1, 60, 1)) + random.normal(0, 1, (2, 60, 1))
    scores = scores + random.normal(0, 1, (2, 60, 2))
    found = plan(pilot(scores), detect=0.3).to_dict()
    spread = (scores[0] - scores[1]).mean(1).std(ddof=1)
    needed = TTestPower().solve_power(0.3 / spread, alpha=0.05, power=0.8)
    assert [design["trials"] for design in found["designs"]] == [1, 2, 5, 10]
    two = found["designs"][1]
    assert two["tasks"] == pytest.approx(needed, abs=2)
    assert (two["runs"], two["cost"]) == (2 * two["tasks"], 2 * two["tasks"])
    reach = TTestPower().solve_power(nobs=60, alpha=0.05, power=0.8) * spread
    assert found["detectable"] == pytest.approx(reach, rel=0.01)


def test_a_pilot_of_single_trials_cannot_tell_what_more_would_bring(pilot, cli):
    outcome = cli("plan", pilot(np.arange(30).reshape(1, 30, 1) % 2), "--detect", 0.1)
    rows = [line.split() for line in outcome.out.splitlines()]
    assert outcome.out.startswith("To show a difference of 0.1 in TaskSuccessRate with 80% power")
    assert next(row for row in rows if row[:1] == ["5"])[1:3] == ["n/a", "n/a"]
    assert "plan.single_trial" in outcome.err


def test_a_pilot_without_variation_gives_no_design(pilot):
    found = plan(pilot(np.ones((1, 30, 2))), detect=0.1)
    assert (found.detectable, {design.tasks for design in found.designs}) == (None, {None})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"detect": 3}, "as a fraction"),
        ({"detect": 0}, "above 0"),
        ({"detect": 0.1, "power": 80}, "such as 0.8"),
    ],
)
def test_a_mistake_in_the_options_is_named(pilot, options, cause):
    with pytest.raises(InputError, match=cause):
        plan(pilot(np.ones((1, 3, 1))), **options)


def test_a_pilot_too_small_to_show_anything_says_so(pilot):
    found = plan(pilot(np.array([[[1], [0], [1], [0], [1]]])), detect=0.1)
    assert found.detectable is None
    assert "too small to show any difference" in found.to_text()


def test_the_two_systems_of_a_plan_share_tasks(file):
    rows = (f"best,x{n},true\ny,t{n},{n % 2}\nz,t{n},{n % 3 == 0}\n" for n in range(30))
    assert plan(file("r.csv", "system,task_id,passed\n" + "".join(rows)), detect=0.1).systems == [
        "y",
        "z",
    ]
