import pytest
from PIL import ImageDraw, ImageOps

from logospot_ops.demo.letters import letter, rendered, scanned
from tests.spotting.sheets import bitonal, sheet
from tests.spotting.surrounds import SURROUNDS, surrounded
from tests.spotting.test_default import WEAR, judge_of


def from_a_scan(logo):
    crop = bitonal(ImageOps.expand(logo, 30, 255).rotate(1.5, fillcolor=255).reduce(2))
    ImageDraw.Draw(crop).ellipse((20, 20, 23, 23), 0)
    return crop


@pytest.mark.parametrize("crop", [lambda logo: logo, from_a_scan], ids=["artwork", "scan"])
@pytest.mark.parametrize("surround", SURROUNDS)
def test_another_name_in_the_same_surround_is_a_stranger(surround, crop):
    verdict = judge_of({"berger": crop(surrounded("BERGER", surround))})
    names = ["BERGER", "BECKER", "HARDEN", "DALTON", "Morrison", ""]
    for wear in "clean", "faxed", "skewed":
        pages = {name: WEAR[wear](sheet(surrounded(name, surround), width=260)) for name in names}
        assert [name for name in names if verdict(pages[name]).sender] == ["BERGER"], wear


@pytest.mark.parametrize("width", [20, 25])
def test_so_is_another_legend_on_a_seal_that_a_fax_has_worn(width):
    verdict = judge_of({"berger": surrounded("BERGER", "seal")})

    def sender(name):
        fax = scanned(letter(surrounded(name, "seal"), logo_width=width), dpi=100, bitonal=True)
        return verdict(rendered(fax, 150)[0]).sender

    assert [name for name in ("BERGER", "HARDEN", "NORDEX", "BECKER") if sender(name)] == ["BERGER"]


@pytest.mark.parametrize("surround", ["oval", "solid oval", "diamond", "shield"])
def test_so_is_another_initial(surround):
    verdict = judge_of({"c": surrounded("C", surround, size=180)})
    named = [one for one in "CGOB" if verdict(sheet(surrounded(one, surround, size=180), width=200)).sender]
    assert named == ["C"]
