"""The Score step with several suppression lists."""

import pandas as pd

from tests.gui.driver import write_campaign


def test_suppression_lists_are_added_and_removed_and_all_count(user, tmp_path):
    lists = [tmp_path / name for name in ("post, 2026.csv", "phone.csv", "old.csv")]
    for number, path in enumerate(lists):
        path.write_text(f"customer_id\nC{number:05}\n")
    user.session.change({"models": [{"method": "interaction"}]})
    user.wait().go("Score").click("Add files…").choose(*lists[1:]).click("Add files…").choose(lists[0])
    user.click("Remove old.csv")
    assert user.session.plan.scoring.suppression_lists == (str(lists[1]), str(lists[0]))

    new = write_campaign(tmp_path / "new.csv", 200, 5)
    new.write_text(new.read_text().replace("south", "Little Snoring", 1))
    user.click("Score a file…").choose(new).choose(tmp_path / "list.csv")
    found = pd.read_csv(tmp_path / "list.csv")
    assert found.customer_id[found.suppressed == 1].tolist() == ["C00000", "C00001"]
    assert "Little Snoring" in user.log
