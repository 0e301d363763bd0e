"""UVFITS in AIPS's table form reads like the random groups that it was made of."""

import pytest
from astropy.io import fits
from fits_files import rewrite_as_table
from numpy.testing import assert_allclose, assert_array_equal
from observations import assert_holds, observation
from product import info, refusal, stored


@pytest.fixture
def data():
    data = observation()
    data.phase(lon=1, lat=-0.5, cat_name="Target")
    data.write_uvfits("groups.uvfits")
    return data


def test_plain_visibilities(data):
    rewrite_as_table("groups.uvfits", "table.uvfits")
    assert info("table.uvfits") | {"file": "groups.uvfits"} == info("groups.uvfits")
    data.data_array = data.data_array.conj()
    assert_holds(stored("table.uvfits"), data)
    part = ["--baseline=Dish3-Dish12", "--freq=2-4ch", "--pol=YY"]
    assert_array_equal(stored("table.uvfits", *part).images, stored("groups.uvfits", *part).images)


@pytest.mark.usefixtures("data")
def test_compressed_visibilities():
    rewrite_as_table("groups.uvfits", "table.uvfits", compressed=True)
    table, groups = (stored(name, "--freq=1-4ch") for name in ("table.uvfits", "groups.uvfits"))
    assert_array_equal(table.labels, groups.labels)
    assert_allclose(table.images, groups.images * (1 - groups.labels), atol=2e-4)
    fits.setval(
        "table.uvfits",
        f"TTYPE{fits.getval('table.uvfits', 'TFIELDS', 'AIPS UV') - 1}",
        value="OTHER",
        extname="AIPS UV",
    )
    assert "lacks the column WEIGHT or SCALE" in refusal("info", "table.uvfits")


def test_the_vlba_sample(samples):
    rewrite_as_table(samples / "mojave.uvfits", "table.uvfits")
    part = ["--spw=1", "--baseline=1-7"]
    table, groups = (stored(name, *part) for name in ("table.uvfits", samples / "mojave.uvfits"))
    assert_array_equal(table.images, groups.images)
    assert_array_equal(table.labels, groups.labels)
    assert_array_equal(table.axes["first"], groups.axes["first"])
