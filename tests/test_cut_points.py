import numpy as np
import pyarrow as pa
import pytest

from uplift_engine.cut_points import Ordered, round_between
from uplift_engine.data.bins import binned, edges_of, shown
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.encoding import encode
from uplift_engine.explore.profile import histogram
from uplift_engine.explore.ranges import ranges
from uplift_engine.validation.ranking import Ranking, rank_by


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (52_341.67, 52_388.2, 52_360),
        (99.99, 987_654.32, 500_000),
        (-0.37, 0.02, 0),
        (0.2, 0.4, 0.3),
        (1234.56, 1234.57, 1234.565),
        (40, 41, 40.5),
        (1.0, np.nextafter(1.0, 2), 1.0),
        (1e308, 1.7e308, 1.35e308),
    ],
)
def test_a_cut_point_is_the_roundest_number_between_its_neighbours(low, high, cut):
    assert round_between(np.array([low], float), np.array([high], float)).tolist() == [cut]


def test_a_cut_point_is_shown_in_full():
    assert (shown(1234.565), shown(1 / 3)) == ("1,234.565", "0.333333")


@pytest.mark.parametrize("seed", range(10))
def test_edges_are_nobodys_value_and_divide_the_customers_as_quantiles_do(seed):
    values = np.sort(np.random.default_rng(seed).lognormal(8, 2, 1000))
    edges = edges_of(Ordered(values), 10)
    assert not np.isin(edges, values).any()
    assert np.searchsorted(values, edges).tolist() == list(range(100, 1000, 100))


def test_a_value_that_many_customers_share_stands_as_it_is():
    ages = Ordered.of(np.repeat([30.0, 40.0, 50.0], 5))
    assert edges_of(ages, 10).tolist() == [30, 40]
    assert ages.median() == 40
    assert ages.inner_range() == (30, 50)


def test_the_rows_of_one_customer_do_not_make_a_value_shared():
    table = pa.table({"income": np.repeat([101.25, 333.33], 6), "town": pa.array(["A"] * 6 + ["B"] * 6)})
    data = Dataset(table, customer=np.array([0] * 6 + [1, 2, 3, 4, 5, 6]))
    assert binned(data, "income", np.arange(12), 5).edges.tolist() == [200]
    assert binned(data, "town", np.arange(12), 5).labels == ("B",)


def test_ranges_are_named_by_shared_ends_or_else_by_cut_points():
    incomes = [*(np.arange(19) * 100 + 1.25), 987_654.32]
    data = Dataset(pa.table({"income": incomes, "age": np.repeat([20, 30, 40, 50], 5)}))
    assert ranges(data, "income", np.arange(20), 2)[1] == ["up to 900", "above 900", "(blank)"]
    assert ranges(data, "age", np.arange(20), 2)[1] == ["20", "30 to 50", "(blank)"]


def test_ranges_for_reading_have_round_cut_points_near_the_quantiles():
    data = Dataset(pa.table({"history": 3.01 + np.arange(10_000) * 0.05}))
    bins, names = ranges(data, "history", np.arange(10_000), 4)
    assert names == ["up to 130", "130 to 253", "253 to 380", "above 380", "(blank)"]
    assert np.bincount(bins.codes) == pytest.approx(2500, abs=100)
    assert ranges(data, "history", np.arange(10_000), 4, exact=True)[1][0] == "up to 127.94"


def test_a_number_that_only_a_few_customers_vary_in_is_no_feature():
    data = Dataset(pa.table({"refund": [0.0] * 99 + [4321.09], "visits": np.arange(100) % 7}))
    assert [feature.name for feature in encode(data, ("refund", "visits"), np.arange(100)).features] == ["visits"]


def test_a_histogram_names_values_only_if_each_is_shared():
    assert histogram(np.repeat([9.99, 19.99], 5)) == {"9.99": 5, "19.99": 5}
    bars = histogram(np.array([9.99] * 5 + [19.99] * 5 + [4321.09]))
    assert (list(bars)[-1], list(bars.values())[-1]) == ("20 and over", 1)


def test_rank_cutoffs_lie_between_the_ranks():
    score = np.random.default_rng(0).standard_normal(200)
    ranking = Ranking(score)
    assert not np.isin(ranking.cutoffs(10), score).any()
    assert (rank_by(ranking.cutoffs(10), score) == ranking.ranks(10) + 1).all()


def test_a_score_that_one_customer_has_in_many_rows_is_no_cutoff():
    customer = np.repeat(np.arange(200), 6)
    score = np.random.default_rng(0).standard_normal(200)[customer]
    assert not np.isin(Ranking(score).cutoffs(10, customer), score).any()
