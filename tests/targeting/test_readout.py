import numpy as np
import pytest

from tests.targeting.markets import built, chances, market, priced
from uplift_engine.api import build
from uplift_engine.messages import Question, UpliftError
from uplift_engine.project.file import load, save
from uplift_engine.scoring.score import score_table
from uplift_engine.targeting.readout import read_out


@pytest.fixture(scope="module")
def project():
    settings = {"scoring.control_share": 0.3}
    return priced(built(market(12_000), settings=settings), value=20, contact_cost=1.5, incentive_cost=2)


def sent(project, **effect):
    """The scored list of new customers, joined with what they then did."""
    fresh, random = market(20_000, seed=5), np.random.default_rng(1)
    listed, chance = score_table(project, fresh), chances(fresh, **effect)
    given = np.where(listed.contact == 1, listed.offer, "control")
    bought = random.random(len(fresh)) < sum(own * (given == name) for name, own in chance.items())
    return listed.assign(bought=bought.astype(int), spend=bought * 50.0)


def read(project, frame, folder, **options):
    frame.to_csv(folder / "results.csv", index=False)
    project.plan = project.plan.changed({"readout": {"file": str(folder / "results.csv"), **options}})
    return read_out(project)


def test_realised_uplift_and_profit_by_rank_are_as_worked_by_hand(project, tmp_path):
    results = sent(project)
    (found,) = read(project, results, tmp_path).offers
    assert 3 < len(found.ranks) < 9
    for line, before in zip(found.ranks, project.model().validation["response"].ranks, strict=False):
        own = results[results["rank"] == line.rank]
        test, control = own.bought[own.contact == 1], own.bought[own.control == 1]
        uplift = test.mean() - control.mean()
        assert (line.contacted, line.control) == (len(test), len(control))
        assert line.measures["response"].realised.value == pytest.approx(uplift)
        assert line.measures["profit"].realised.value == pytest.approx(20 * uplift - 1.5 - 2 * test.mean())
        promised = 20 * before.observed.uplift - 1.5 - 2 * before.observed.treated_mean
        assert line.measures["profit"].promised.value == pytest.approx(promised)
    gap = found.total.measures["profit"].gap
    assert gap.low < 0 < gap.high


def test_a_campaign_that_stopped_working_falls_clearly_below_its_promise(project, tmp_path):
    total = read(project, sent(project, lift=0), tmp_path).offers[0].total.measures
    assert total["response"].realised.low < 0 < total["response"].realised.high
    assert total["profit"].gap.high < 0


def test_a_file_like_the_projects_own_is_ranked_by_the_model(project, tmp_path):
    results = market(20_000, seed=5).rename(columns={"bought": "Ordered", "x": "X"}).drop(columns="spend")
    ranks = read(project, results, tmp_path, response="ordered").offers[0].ranks
    assert [line.rank for line in ranks] == list(range(1, 11))
    assert ranks[0].measures["response"].realised.low > ranks[-1].measures["response"].realised.high


def test_customers_who_were_not_chosen_never_stand_in_for_control(project, tmp_path):
    with pytest.raises(UpliftError, match="no control group"):
        read(project, sent(project).drop(columns="control"), tmp_path)
    with pytest.raises(UpliftError, match="no column 'bought' or 'spend'"):
        read(project, sent(project).drop(columns=["bought", "spend"]), tmp_path)
    with pytest.raises(UpliftError, match="'rank' must hold"):
        read(project, sent(project).assign(rank=lambda frame: frame.index), tmp_path)


def test_blanks_from_a_join_with_the_buyers_count_as_no_response(project, tmp_path):
    results = sent(project)
    clean = read(project, results, tmp_path).offers
    joined = results.assign(**{name: results[name].where(results.bought == 1) for name in ("bought", "spend")})
    assert read(project, joined, tmp_path).offers == clean


def test_each_offer_is_set_against_the_control_customers_who_would_have_had_it(tmp_path):
    frame = market(15_000, offers=("letter", "voucher"), control=0.33)
    project = priced(built(frame, settings={"scoring.control_share": 0.3}), value=20, contact_cost=1)
    results = sent(project)
    found = read(project, results, tmp_path).offers
    assert [own.offer for own in found] == ["letter", "voucher"]
    for own in found:
        assert own.total.control == pytest.approx(results.control[results.scored_for == own.offer].sum(), abs=5)
        assert own.total.measures["response"].realised.value == pytest.approx(0.17, abs=0.03)


def test_the_read_out_outlives_its_file(project, tmp_path):
    found = read(project, sent(project), tmp_path)
    save(project, tmp_path / "saved.uplift")
    (tmp_path / "results.csv").unlink()
    assert read_out(load(tmp_path / "saved.uplift")) == found


def test_a_lists_rank_is_used_although_the_campaign_had_a_column_of_that_name(tmp_path):
    settings = {"scoring.control_share": 0.3}
    project = built(market(4000).assign(rank=1), settings=settings)
    assert len(read(project, sent(project), tmp_path).offers[0].ranks) == 10


def test_a_list_is_compared_with_the_promise_of_the_model_that_ranked_it(tmp_path):
    roles = {"group": "group", "control": "control", "response": "bought", "sales": "spend", "id": "id"}
    settings = {"scoring.control_share": 0.3, "scoring.top_ranks": 3, "targeting.value": 20}
    project = build(market(4000), models=["interaction", "two-model@sales"], settings=settings, **roles)
    assert read(project, sent(project), tmp_path).offers[0].model == project.model("two-model@sales").name


def test_a_read_out_checks_its_own_assignment(project, tmp_path):
    results, random = market(30_000, seed=5), np.random.default_rng(3)
    keen = random.random(30_000) < 0.5
    offer = next(name for name in results.group.unique() if name != "control")
    results["group"] = np.where(random.random(30_000) < np.where(keen, 0.9, 0.5), offer, "control")
    results = results.drop(columns="spend").assign(bought=(random.random(30_000) < 0.05 + 0.2 * keen) * 1)
    with pytest.raises(Question, match="--known-before tier") as question:
        read(project, results.assign(tier=keen * 1), tmp_path)
    assert question.value.asks[0].section == "readout"
    confirmed = read(project, results.assign(tier=keen * 1), tmp_path, known_before=["tier"])
    for found in (confirmed, read(project, results.assign(wave=keen * 1), tmp_path)):
        realised = found.offers[0].total.measures["response"].realised
        assert realised.value == pytest.approx(0, abs=0.015)
