"""Everyone on a suppression list is suppressed, nobody else is, and what cannot be checked stops the list."""

import zipfile

import openpyxl
import pandas as pd
import pytest

from app.cli.main import main
from tests.scoring.people import LIST_FORMATS, customers, project_maker, write_list
from uplift_engine import load, save
from uplift_engine.messages import UpliftError
from uplift_engine.records import fingerprint
from uplift_engine.scoring import inputs
from uplift_engine.scoring.score import score_file, score_table

PEOPLE = customers(300)  # the customer with ID n is person.{n-1}@example.com, +447700900{n-1} and LC-0500{n-1}


@pytest.fixture
def suppressed(one_offer, tmp_path):
    """The rows, from 1, that a list suppresses. The list is a path or the text of a file."""

    def rows(listed, people=PEOPLE):
        if isinstance(listed, str):
            (tmp_path / "never.csv").write_text(listed, encoding="utf-8")
            listed = tmp_path / "never.csv"
        project = one_offer({"scoring.suppress": listed})
        found = score_table(project, people).reset_index(drop=True)
        assert (found.contact + found.suppressed <= 1).all()
        rows.notices = project.results["scored"].notices
        return (found.index[found.suppressed == 1] + 1).tolist()

    return rows


@pytest.mark.parametrize(
    "listed",
    [
        "7\n42\n",
        "customer_id\n'0007\n42.00\n",
        '="007"\n\u00a0４２\u200b\n',
        "Opt-outs, as of 4 January 2026;\n;\nKunde;Grund\n7;moved\n42;asked\n",
        "Opt-outs 2026\n\nWer\n7\n42\n",
        "customer_id\n-----------\n7\nNULL\ncustomer_id\n42\n\n(2 rows affected)\n",
        "7 (asked by phone)\n42 - moved away\n",
        "7,42\n",
        "Opt-outs, January\ncustomer_id\n7\n7\n7\n7\nemail\nperson.41@example.com\n",
        "id,cust_no\n55,7\n66,42\n",
        "customer_id,balance\n7,1.25\n42,2.25\nTotal,3.50\n",
        "7,email\n42,post\n",
        "PERSON.6@Example.com \nPerson 41 <person.41@example.com>\n",
        "mailto:person.6@example.com; person.41@example.com\n",
        "+44 7700 900006\n+44 7700 900041\n",
        "07700 900006\n0044 (0)7700-900041\n",
        "Telefon\n7700900006\n447700900041.0\n",
        "lc 500006\nLC0500041\n",
        "customer_id\n7\nperson.41@example.com\n",
        "contact,reason\n07700900006,asked\nperson.41@example.com,asked\n",
        "Customer ID,E-Mail\n7,\n,person.41@example.com\n",
        "customer_id,email\n7,old@example.com\n9999,person.41@example.com\n",
        "customer_id,age,ticket_no\n7,55,100\n42,61,101\n",
        "member,age\n7,55\n42,61\n",
        "email,points\nperson.6@example.com,\nperson.41@example.com,\n",
        ",email\n0,person.6@example.com\n1,person.41@example.com\n2,gone@example.com\n",
        "customer_id,reason\n7,asked\n,asked\n42,asked\n",
    ],
)
def test_entries_match_however_they_are_spelled_and_laid_out(suppressed, listed):
    assert suppressed(listed) == [7, 42]


@pytest.mark.parametrize("form", LIST_FORMATS)
@pytest.mark.parametrize("column", ["customer_id", "email", "mobile"])
def test_a_list_of_one_column_counts_in_every_format(suppressed, tmp_path, form, column):
    assert suppressed(write_list(tmp_path, "never", form, [PEOPLE[[column]][:3]])) == [1, 2, 3]


def test_ids_stored_as_numbers_match(suppressed, tmp_path):
    assert suppressed(write_list(tmp_path, "never", "sav", [pd.DataFrame({"cust": [7.0, 42.0]})])) == [7, 42]


def test_a_copy_of_the_customers_rows_suppresses_only_them(suppressed):
    neighbours = PEOPLE.assign(zip=PEOPLE.zip.where(PEOPLE.index != 100, PEOPLE.zip[6]))
    assert suppressed(neighbours.iloc[[6, 41]].to_csv(), neighbours) == [7, 42]


def test_an_id_is_not_taken_for_an_age_or_an_income(suppressed):
    people = PEOPLE.assign(age=42, income=PEOPLE.income.where(PEOPLE.index != 100, 4242))
    assert suppressed("42\n7\n4242\n", people) == [7, 42]


def test_a_number_of_another_area_or_country_is_another_person(suppressed):
    people = PEOPLE[:4].assign(mobile=["(212) 555-0100", "(312) 555-0100", "+33 612345678", "+34 612345678"])
    assert suppressed("+1 212 555 0100\n+34 612 34 56 78\n", people) == [1, 4]


def test_numbers_are_ids_unless_their_heading_or_the_matches_say_otherwise(suppressed):
    people = PEOPLE.assign(account_no=range(300, 0, -1), loyalty=range(700_001, 700_301))
    assert suppressed("7\n42\n", people) == [7, 42]
    assert suppressed.notices[0].code == "two-columns-fit"
    assert suppressed("account_no\n294\n259\n", people) == [7, 42]
    assert suppressed("700007\n700042\n", people) == [7, 42]


def test_a_heading_can_name_a_column_that_people_share(suppressed):
    people = PEOPLE.assign(household_id=PEOPLE.index // 3)
    assert suppressed("household_id,reason\n2,asked\n", people) == [7, 8, 9]


def test_an_advisers_address_does_not_suppress_their_customers(suppressed):
    people = PEOPLE.assign(adviser="ann@bank.example")
    assert suppressed("customer_id,logged_by\n7,ann@bank.example\n", people) == [7]


@pytest.mark.parametrize(
    ("listed", "example"),
    [
        ("customer_id\n7\nperson.41@example.com\n", "person.41@example.com"),
        ("7\n+44 7700 900041\n", r"\+44 7700 900041"),
        ("phone\n7700900041\n", "7700900041"),
        ("C0007\nC0042\n", "C0007"),
        ("7\n42 and 43\n", "42 and 43"),
        ("name\nAnn Lee\nBo Chan\n", "Ann Lee"),
        ("customer_id,name\n7,Ann Lee\n,Bo Chan\n", "Bo Chan"),
        ("no,email\n1,a@example.com\n2,b@example.com\n", "a@example.com"),
        ("email,points\na@example.com,120\nb@example.com,250\n", "a@example.com"),
    ],
)
def test_entries_that_are_like_no_column_stop_the_list(suppressed, listed, example):
    with pytest.raises(UpliftError, match=rf"never\.csv.* like no column .*'{example}'"):
        suppressed(listed, PEOPLE.drop(columns=["email", "mobile", "card"]))


@pytest.mark.parametrize("listed", ["900001\n900002\n", "gone@example.com\n", "+44 20 7946 0958\n", "customer_id\n"])
def test_people_who_are_not_among_the_customers_only_give_a_warning(suppressed, listed):
    assert suppressed(listed) == []
    assert [notice.code for notice in suppressed.notices] == ["none-suppressed"]


def test_a_garbled_id_is_excused_only_by_a_match_in_its_row(suppressed):
    assert suppressed("customer_id,email\nC7,person.6@example.com\n") == [7]
    with pytest.raises(UpliftError, match="'C7'"):
        suppressed("customer_id,email\nC7,old@example.com\n")


def test_the_first_of_a_list_of_names_is_no_heading(suppressed):
    people = PEOPLE[:26].assign(name=[f"Ann {letter}ee" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"])
    assert suppressed("Ann Bee\nAnn Dee\n", people) == [2, 4]


def test_phone_numbers_can_be_the_id(suppressed):
    assert suppressed("07700 900006\n", PEOPLE.assign(customer_id=PEOPLE.mobile).drop(columns="mobile")) == [7]


def test_an_address_that_cannot_be_checked_is_no_fault_beside_an_id(suppressed):
    assert suppressed("customer_id,email\n7,a@example.com\n", PEOPLE.drop(columns="email")) == [7]


def test_every_sheet_counts_but_one_of_notes(suppressed, tmp_path):
    book = openpyxl.Workbook()
    tabs = {"Post": [["customer_id"], [7]], "Old": [["person.41@example.com"]], "Notes": [["About"], ["From the CRM"]]}
    for title, rows in tabs.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "never.xlsx")
    assert suppressed(tmp_path / "never.xlsx") == [7, 42]
    assert [notice.code for notice in suppressed.notices] == ["notes-sheet", "suppressed", "suppressed"]


def test_every_file_of_a_folder_counts_and_an_archive_hides_none(suppressed, tmp_path):
    (folder := tmp_path / "lists").mkdir()
    (folder / "part-0.csv").write_text("customer_id\n7\n")
    workbook = write_list(folder, "more", "xlsx", [PEOPLE[["email"]][41:42]])
    assert suppressed(folder) == [7, 42]
    with zipfile.ZipFile(tmp_path / "lists.zip", "w") as archive:
        archive.write(folder / "part-0.csv", "a.csv")
        archive.write(workbook, "b.xlsx")
    with pytest.raises(UpliftError, match=r"b\.xlsx"):
        suppressed(tmp_path / "lists.zip")


def test_long_ids_that_were_stored_as_numbers_are_refused(suppressed, tmp_path):
    people = PEOPLE.assign(customer_id=[str(1234567890123456789 + 1111 * row) for row in range(300)])
    stored = people[["customer_id"]][:5].astype(float)
    for form in ("sav", "xlsx"):
        with pytest.raises(UpliftError, match="16 digits"):
            suppressed(write_list(tmp_path, "never", form, [stored]), people)


def test_formulas_that_were_never_calculated_are_refused(suppressed, tmp_path):
    pd.DataFrame({"customer_id": ["7", '="00042"']}).to_excel(tmp_path / "never.xlsx", index=False)
    with pytest.raises(UpliftError, match="formulas without their values"):
        suppressed(tmp_path / "never.xlsx")


def test_all_rows_of_a_person_are_suppressed_by_any_of_them(suppressed, monkeypatch):
    monkeypatch.setattr(inputs, "BATCH", 100)
    again = PEOPLE[6:7].assign(customer_id="0007", email="second@example.com")
    assert suppressed("second@example.com\n", pd.concat([PEOPLE, again])) == [7, 301]


def test_a_column_that_is_blank_at_the_start_of_a_long_file_is_searched(one_offer, tmp_path, monkeypatch):
    monkeypatch.setattr("uplift_engine.data.readers.frames.PART_CELLS", 1000)
    people = PEOPLE.assign(work_email=[None] * 299 + ["work@example.com"])
    people.to_parquet(tmp_path / "new.parquet")
    (tmp_path / "never.csv").write_text("work@example.com\n")
    found = score_table(one_offer({"scoring.suppress": tmp_path / "never.csv"}), tmp_path / "new.parquet")
    assert found.customer_id[found.suppressed == 1].tolist() == ["300"]


def test_a_project_without_an_id_is_suppressed_by_address(tmp_path):
    (tmp_path / "never.csv").write_text("person.6@example.com\n")
    project = project_maker(with_id=False)({"scoring.suppress": tmp_path / "never.csv"})
    found = score_table(project, PEOPLE)
    assert found.row[found.suppressed == 1].tolist() == [7]


def test_an_earlier_list_with_escaped_ids_suppresses_its_customers(suppressed, one_offer, tmp_path):
    people = PEOPLE[:5].assign(customer_id=["=1+1", "@x", "-5", "+49", "5"])
    people[:4].to_csv(tmp_path / "new.csv", index=False)
    score_file(one_offer({}), tmp_path / "new.csv", tmp_path / "earlier.csv")
    assert suppressed(tmp_path / "earlier.csv", people) == [1, 2, 3, 4]


def test_the_notes_count_the_matches_and_quote_neither_an_entry_nor_a_folder(suppressed):
    suppressed("7\n9999\nperson.41@example.com\n")
    texts = [notice.text for notice in suppressed.notices]
    assert texts == ["In never.csv, 2 of 3 entries matched on 'email' and 'customer_id'."]


def test_every_list_of_the_command_and_of_the_project_counts(one_offer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(1, 6):
        (tmp_path / f"list, {number}.csv").write_text(f"{number}\n")
    save(one_offer({"scoring.suppress": "list, 1.csv"}), "p.uplift")
    PEOPLE.to_csv("new.csv", index=False)

    def ids(*words):
        assert main(["score", "p.uplift", "new.csv", "-o", "out.csv", *words]) == 0
        return pd.read_csv("out.csv").query("suppressed == 1").customer_id.tolist()

    assert ids("--suppress", "list, 2.csv", "--suppress", "list, 3.csv") == [1, 2, 3]
    assert ids("--set", "scoring.suppress=list, 4.csv", "--set", "scoring.suppress=list, 5.csv") == [4, 5]
    assert ids("--set", 'scoring.suppress=["list, 2.csv", "list, 3.csv"]') == [2, 3]
    assert ids("--set", "scoring.suppress=", "--suppress", "list, 2.csv") == [2]
    assert main(["score", "p.uplift", "new.csv", "-o", "list, 2.csv", "--suppress", "list, 2.csv"]) == 2


def test_a_list_that_was_saved_with_one_path_stays_current(one_offer, tmp_path):
    project = one_offer({"scoring.suppress": ["a,b.csv"]})
    save(project, tmp_path / "p.uplift")
    saved = {"refit": False, "carry": [], "top_ranks": None, "suppress": "a,b.csv", "control_share": 0.0, "draw": 1}
    saved["source"] = project.plan.scoring.source.model_dump()
    models = [(model.fingerprint, model.champion) for model in project.models()]
    expected = fingerprint(saved, models, project.plan.goal, project.plan.targeting)
    assert load(tmp_path / "p.uplift").scoring_fingerprint == expected


@pytest.mark.parametrize(
    "listed",
    [
        "100007 100042\n",
        "customer_id\n100007-100042\n",
        "The SAS System\n\nObs    customer_id\n  1    100007\n  2    100042\n",
        "email\nperson.6@example.com\n*@example.com\n",
    ],
)
def test_an_entry_for_several_people_does_not_pass_for_a_strangers_address(suppressed, listed):
    with pytest.raises(UpliftError, match="like no column"):
        suppressed(listed, customers(300, first_id=100_001))


def test_phone_numbers_in_two_long_groups_count_where_customers_have_them(suppressed):
    assert suppressed("77009 00006\n77009 00041\n77009 99999\n") == [7, 42]


def test_marks_that_come_with_a_pasted_address_do_not_count(suppressed):
    people = PEOPLE.replace("person.6@example.com", "o'neil@example.com")
    assert suppressed("email\nO’Neil@example.com\nperson.41@example.com/\n", people) == [7, 42]


def test_a_second_account_with_a_suppressed_customers_address_is_suppressed(suppressed):
    people = PEOPLE.replace("person.41@example.com", "Person.6@example.com")
    assert suppressed("customer_id\n7\n", people) == [7, 42]
    assert "shared-address" in [notice.code for notice in suppressed.notices]


def test_a_stand_in_address_joins_nobody(suppressed):
    people = PEOPLE.assign(email=PEOPLE.email.mask(PEOPLE.index < 20, "none@example.com"))
    assert suppressed("customer_id\n7\n", people) == [7]


def test_a_project_without_an_id_tells_people_apart_by_the_new_files(tmp_path):
    people = pd.concat([PEOPLE, PEOPLE[:50]], ignore_index=True)
    people.loc[6, "email"] = ""  # only this person's later row has the address
    (tmp_path / "never.csv").write_text("person.6@example.com\n")
    project = project_maker(with_id=False)({"scoring.suppress": tmp_path / "never.csv"})
    found = score_table(project, people)
    assert found.index[found.suppressed == 1].tolist() == [6, 306]
    assert found.contact.sum() == 299


def test_a_column_that_marks_opt_outs_suppresses_too(suppressed):
    marks = {"DoNotContact": "N", "unsubscribed_on": None, "unsub_risk": 1, "adopt_outdoor": 1}
    people = PEOPLE.assign(**marks)
    people.loc[2, "DoNotContact"] = "Yes"
    people.loc[4, "unsubscribed_on"] = "2026-03-01"
    assert suppressed("7\n", people) == [3, 5, 7]
    (note,) = [notice for notice in suppressed.notices if notice.code == "opt-out-column"]
    assert note.text == "Suppressed by 'DoNotContact' and 'unsubscribed_on': 2 customers."
