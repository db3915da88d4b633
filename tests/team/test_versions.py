from datetime import date

from typer.testing import CliRunner

from kubewright.cli.main import app
from kubewright.cli.versions import releases_table
from tests.support.models import EXAMPLE


def cells(text):
    return {row[0]: row[2:] for line in text.splitlines()[2:] if (row := [c.strip() for c in line.split("|")[1:-1]])}


def test_each_release_has_its_end_of_support_and_its_distance_from_the_model():
    rows = cells(releases_table("1.34.3", date(2026, 10, 27)))
    assert rows["1.33"] == ["Ended 2026-06-28", "A cluster cannot go back"]
    assert rows["1.34"] == ["Ends 2026-10-27", "One update"]
    assert rows["1.35"] == ["Ends 2027-02-28", "One update"]
    assert rows["1.36"] == ["Ends 2027-06-28", "2 updates, one for each release"]
    assert cells(releases_table("1.34.99", date(2026, 1, 1)))["1.34"][1] == "The model has this release"


def test_the_command_works_with_and_without_a_model():
    plain, for_model = (CliRunner().invoke(app, ["versions", *words]) for words in ([], [str(EXAMPLE)]))
    assert plain.exit_code == for_model.exit_code == 0
    assert "From" not in plain.stdout and "From 1.34.3" in for_model.stdout
