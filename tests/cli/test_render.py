from pathlib import Path

import numpy as np
from PIL import Image
from product import refusal, run


def render(*options):
    run("render", "-o", "a.png", "--overwrite", *options, env={})
    with Image.open("a.png") as picture:
        return np.asarray(picture.convert("RGB")).astype(int)


def test_it_draws_without_a_display():
    picture = render("--width=900", "--height=600")
    assert picture.shape == (600, 900, 3)
    coloured = np.ptp(picture, axis=2) > 20
    assert coloured.mean() > 0.3


def test_the_picture_follows_the_pipeline_and_the_selection():
    plain = render()
    assert (render() == plain).all()
    for option in ("--set=deform.rotate.angle=30", "--baseline=1-2"):
        assert (render(option) != plain).any(axis=2).mean() > 0.2


def test_nothing_is_replaced_unasked():
    Path("a.png").write_text("precious")
    assert "a.png exists" in refusal("render", "-o", "a.png")
    assert Path("a.png").read_text() == "precious"
