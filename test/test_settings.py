from pathlib import Path

from mgmp_planner.settings import SETTINGS


def test_the_manual_lists_every_setting_as_it_is_declared():
    lines = (Path(__file__).parents[1] / "docs" / "settings.md").read_text("utf-8").splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    declared = [(name, str(s.default).lower(), s.metadata["description"].strip("`")) for name, s in SETTINGS.items()]
    assert [(row[0], row[1], row[3]) for row in rows] == declared
