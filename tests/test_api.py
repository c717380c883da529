from logospot_ops.api import LogoFinder
from logospot_ops.demo import logos
from tests.spotting.sheets import BANK, LABS, QUAY, sheet, write_gallery


def test_finds_the_same_senders_alone_and_in_parallel(tmp_path):
    write_gallery(tmp_path / "gallery")
    senders = [BANK, QUAY, LABS]
    for sender in senders:
        sheet(logos.logo(sender)).save(tmp_path / f"{sender}.png", dpi=(150, 150))
    files = [tmp_path / f"{sender}.png" for sender in senders]
    finder = LogoFinder(tmp_path / "gallery", cache=tmp_path / "cache")

    alone = [finder.find(file) for file in files]

    assert [finding.sender for finding in alone] == senders
    assert list(finder.find_all(files, jobs=2)) == alone
