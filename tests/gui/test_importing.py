"""The import preview."""

from PySide6.QtWidgets import QLabel


def test_the_preview_of_a_folder_of_parts_shows_stray_values(newcomer, tmp_path):
    (folder := tmp_path / "export").mkdir()
    rows = "".join(f"03/04/2026,{age}\n" for age in [*range(20, 60), "refused"])
    for name in ("part-0.csv", "part-1.csv"):
        (folder / name).write_text(f"joined,age\n{rows}")
    newcomer.window.files.open([folder])
    said = [label.text() for label in newcomer.wait().front.findChildren(QLabel)]
    assert any("For example: 'refused'" in text for text in said)
    assert newcomer.click("Day, month, year").click("Import").session.data.rows == 82
