import numpy as np
import pandas as pd
import pytest

from tests.campaigns import campaign, project_of
from uplift_engine.messages import UpliftError

FRAME = campaign(share=0.9).drop(columns="spend")


def parts(frame, roles=None, **settings):
    settings = {f"validation.{key}": value for key, value in settings.items()}
    return project_of(frame, settings=settings, **roles or {}).campaign().partition


def test_a_holdout_is_stratified_and_reads_no_outcome():
    fold = parts(FRAME).fold
    assert list(pd.Series(fold == 0).groupby(FRAME.group).mean()) == pytest.approx([0.3, 0.3], abs=0.002)
    assert (parts(FRAME.assign(bought=FRAME.bought[::-1].to_numpy())).fold == fold).all()


@pytest.mark.parametrize("method", ["holdout", "cv"])
def test_a_customers_rows_stay_on_one_side(method):
    frame = pd.concat([FRAME.assign(key=FRAME.index)] * 2, ignore_index=True)
    assert (
        pd.Series(parts(frame, {"id": "key", "row": "customer"}, method=method).fold).groupby(frame.key).nunique() == 1
    ).all()


def test_folds_through_time_train_on_earlier_dates_only():
    frame = FRAME.assign(sent=pd.Timestamp("2026-01-01") + pd.to_timedelta(FRAME.index % 40, "D"))
    found = parts(frame, {"date": "sent"}, method="time", folds=3)
    assert found.turns == 3
    for turn in range(3):
        assert frame.sent[found.training(turn)].max() < frame.sent[found.fold == turn].min()


def test_a_partition_column_is_followed_and_an_unclear_one_is_asked_about():
    held = FRAME.index % 4 == 0
    for values, value in ((("Validate", "Train"), None), ((2, 1), "2")):
        frame = FRAME.assign(part=np.where(held, *values))
        assert ((parts(frame, method="column", column="part", value=value).fold == 0) == held).all()
    with pytest.raises(UpliftError, match="Which value of 'part'"):
        parts(frame, method="column", column="part")


def test_a_second_file_is_matched_by_name_and_validates_alone():
    second = campaign(1500, seed=9).replace({"North": "NORTH", "East": "West"}).rename(columns=str.upper)
    project = project_of(FRAME, "interaction", validation_data=second[second.columns[::-1]])
    overall = project.build()[0].validation["response"].overall
    assert overall.treated + overall.control == 1500
    assert overall.uplift == pytest.approx(second.groupby("GROUP").BOUGHT.mean().diff().iloc[1])


def test_training_customers_do_not_validate_in_a_second_file():
    frame = FRAME.assign(key=FRAME.index)
    project = project_of(frame[:3000], id="key", validation_data=frame[2900:])
    assert len(project.campaign().held_out()[0]) == 1000
    for second, message in ((frame[:3000], "same rows"), (frame[:2000], "same group again"), (frame[["x"]], "'z'")):
        with pytest.raises(UpliftError, match=message):
            project_of(frame[:3000], id="key", validation_data=second).campaign()


def test_a_repeated_id_keeps_its_rows_together_although_nobody_named_it():
    frame = pd.concat([FRAME.assign(customer_id=FRAME.index)] * 2, ignore_index=True)
    assert (parts(frame).fold == parts(frame, {"id": "customer_id"}).fold).all()
    assert project_of(FRAME.assign(store_id=FRAME.index % 1000)).campaign().design.customer is None
