import numpy as np
import pandas as pd
import pytest

from tests.campaigns import campaign, project_of
from uplift_engine.cut_points import Ordered
from uplift_engine.data.bins import edges_of
from uplift_engine.explore.profile import histogram
from uplift_engine.messages import UpliftError
from uplift_engine.scoring.kernels import steps

FRAME = campaign(20_000).assign(z=lambda frame: frame.z.where(frame.index % 9 > 0))


def test_a_profile_agrees_with_pandas():
    columns = {column.name: column for column in project_of(FRAME).profile().columns}
    z = columns["z"]
    assert (z.missing, z.distinct) == (FRAME.z.isna().sum(), FRAME.z.nunique())
    assert (z.mean, z.deviation) == pytest.approx((FRAME.z.mean(), FRAME.z.std()))
    assert z.quartiles == pytest.approx(FRAME.z.quantile([0, 0.25, 0.5, 0.75, 1]).tolist())
    assert columns["region"].counts == FRAME.region.value_counts().to_dict()


def test_uplift_by_the_users_cut_points_agrees_with_pandas():
    segments = project_of(FRAME, settings={"breakdown.cuts.z": "1,0"}).breakdown("z").segments
    ranges = pd.cut(FRAME.z, [-np.inf, 0, 1, np.inf], right=False, labels=False).fillna(3)
    rates = FRAME.pivot_table("bought", ranges, "group")
    assert [segment.name for segment in segments] == ["under 0", "0 to under 1", "1 and over", "(blank)"]
    assert [segment.difference.uplift for segment in segments] == pytest.approx(list(rates.offer - rates.control))


def test_a_moving_average_follows_the_planted_step():
    found = project_of(FRAME).campaign().moving_average("offer", "response", "x")
    at, gap = np.array(found.positions), np.subtract(found.treated, found.control)
    assert (gap[at < -0.2].mean(), gap[at > 0.2].mean()) == pytest.approx((0, 0.2), abs=0.025)


@pytest.mark.parametrize("seed", range(20))
def test_bins_and_histograms_hold_every_value(seed):
    random = np.random.default_rng(seed)
    values = np.sort((random.lognormal(0, 2, 500) * (random.random(500) < random.random())).round(seed % 3))
    edges = edges_of(Ordered(values), 8)
    assert len(edges) < 8
    assert (steps(values, edges) == np.searchsorted(edges, values)).all()
    assert np.bincount(steps(values, edges), minlength=len(edges) + 1).all()
    assert sum(histogram(values).values()) == 500


def test_a_histogram_holds_dates_that_stand_for_never_and_values_too_close_to_name_apart():
    days = np.array([-719_162] * 30 + list(range(18_000, 18_100)) + [2_932_896] * 30, float)
    assert sum(histogram(days, is_date=True).values()) == 160
    assert sum(histogram(47.37 + np.arange(50) / 1e7).values()) == 50


def test_cut_points_with_decimal_commas_are_refused_rather_than_split():
    with pytest.raises(UpliftError, match="'0,5'"):
        project_of(FRAME, settings={"breakdown.cuts.z": "0,5; 1,5"}).breakdown("z")
