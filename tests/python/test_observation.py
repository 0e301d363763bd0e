import pickle
from pathlib import Path

import numpy as np
import pytest
import rfiscope
from observations import coin_flips, observation
from product import export, run


@pytest.fixture
def written():
    data = observation(times=range(40), frequencies=1e8 + 1e6 * np.arange(50))
    data.flag_array = coin_flips(data.flag_array.shape)
    data.data_array[4, 2, 1] = np.nan
    data.write_uvh5("a é.uvh5")
    return data


def test_a_waterfall_is_as_pyuvdata_has_it(written):
    opened = pickle.loads(pickle.dumps(rfiscope.open(Path("a é.uvh5"), freq="0-9ch")))
    assert opened.waterfalls[3] == (3, 12, "YY", 0, (10, 40))
    data, labels = opened.waterfall(12, 3, "yy")
    np.testing.assert_array_equal(data, written.get_data(3, 12, "yy").T[:10])
    np.testing.assert_array_equal(labels, written.get_flags(3, 12, "yy").T[:10])
    with pytest.raises(rfiscope.Error, match="no waterfall 3-9 XX"):
        opened.waterfall(3, 9, "XX")
    with pytest.raises(TypeError, match="no option 'frequency'"):
        rfiscope.open("a é.uvh5", frequency="1-2")
    with pytest.raises(rfiscope.Error, match="needs --dataset"):
        rfiscope.open("a é.uvh5", label_dataset="flags")
    with pytest.raises(rfiscope.Error, match="Cannot open"):
        rfiscope.open("missing.uvh5")


def test_stokes_parameters_and_exclusions(written):
    opened = rfiscope.open("a é.uvh5", stokes="I,Q", exclude_baseline="7-3")
    pairs = [pair for pair in written.get_antpairs() if pair != (3, 7)]
    assert [w[:3] for w in opened.waterfalls] == [(*pair, pol) for pair in pairs for pol in "IQ"]
    data, labels = opened.waterfall(3, 12, "Q")
    xx, yy = (written.get_data(3, 12, pol).T for pol in ("xx", "yy"))
    np.testing.assert_allclose(data[3:], (xx - yy)[3:] / 2, rtol=1e-6)
    either = written.get_flags(3, 12, "xx") | written.get_flags(3, 12, "yy")
    np.testing.assert_array_equal(labels[3:], either.T[3:])
    rest = rfiscope.open("a é.uvh5", exclude_antenna="3").waterfalls
    assert {w[:2] for w in rest} == {pair for pair in written.get_antpairs() if 3 not in pair}


@pytest.mark.parametrize("preset", ["default", "flag", "delay"])
@pytest.mark.filterwarnings("ignore")
def test_the_module_gives_what_export_writes(written, preset):
    expected = export("a é.uvh5", "--pipeline", preset, "--pol=YY", "--device=cpu")
    data, labels = map(np.stack, zip(*rfiscope.open("a é.uvh5", pol="YY"), strict=True))
    out = rfiscope.Pipeline.load(preset)(data, labels)
    for name in ("images", "labels", "valid"):
        np.testing.assert_array_equal(getattr(out, name), getattr(expected, name))


def test_polarisations_are_combined_as_the_command_line_does():
    run("simulate", "-o", "a.uvh5", "--antennas=3", "--channels=128", "--times=96", "--truth=t.h5")
    data = np.stack([data for data, _ in rfiscope.open("a.uvh5", baseline="0-1,1-2")])
    expected = export("a.uvh5", "--baseline=0-1,1-2", "--pipeline=flag", "--device=cpu").labels
    pipeline = rfiscope.Pipeline.load("flag")
    np.testing.assert_array_equal(pipeline(data, pols=2).labels, expected)
    with pytest.warns(UserWarning, match="takes each waterfall alone"):
        assert not np.array_equal(pipeline(data).labels, expected)
    with pytest.raises(ValueError, match="pols is 3"):
        pipeline(data, pols=3)
