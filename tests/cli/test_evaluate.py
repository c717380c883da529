import pytest
from PIL import Image

from logospot_ops.demo import logos
from tests.command import json_lines, logospot
from tests.spotting.sheets import BANK, LABS, QUAY, STRANGER, sheet, write_gallery

EVALUATE = ("evaluate", "--gallery", "gallery", "--truth", "mail/truth.csv")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With labels that make one file each right, wrong, missed, a false alarm and rightly unnamed."""
    folder = tmp_path_factory.mktemp("evaluate")
    write_gallery(folder / "gallery")
    (folder / "mail").mkdir()
    labels = [(BANK, BANK), (QUAY, BANK), (STRANGER, LABS), (LABS, ""), (STRANGER, "")]
    for number, (printed, _) in enumerate(labels):
        sheet(logos.logo(printed)).crop((0, 0, 400, 300)).save(folder / f"mail/{number}.png", dpi=(150, 150))
    rows = [f"{number}.png,{label}" for number, (_, label) in enumerate(labels)]
    (folder / "mail/truth.csv").write_text("\n".join(["file,sender", *rows]))
    return folder


def test_gives_the_papers_measures_and_the_curve(folder):
    (line,) = json_lines(*EVALUATE, "--plot", "routes.png", cwd=folder)
    assert [line[key] for key in ("right", "wrong", "missed", "false_alarms", "rightly_unnamed")] == [1] * 5
    rates = ("recognition_rate", "false_negative_rate", "false_positive_rate", "accuracy", "precision")
    assert [line[key] for key in rates] == pytest.approx([1 / 3, 1 / 3, 1 / 2, 3 / 5, 2 / 3])
    assert {"truth": BANK, "sender": QUAY, "files": 1} in line["confusion"]
    assert (line["curve"][-1]["threshold"], line["curve"][-1]["right"]) == (1, 0)
    with Image.open(folder / "routes.png") as plot:
        assert plot.width > 500


def test_reports_the_papers_method_without_dbscan_to_people(folder):
    report = logospot(*EVALUATE, "--method", "paper", "--no-dbscan", "--jobs", 1, cwd=folder).stdout
    assert "Confusion" in report
    assert "1.png" in report
    assert (folder / "logospot-threshold.png").exists()
