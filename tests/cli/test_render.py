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


def test_each_page_and_display_setting_gives_another_picture():
    Path("bands.csv").write_text("name,low_mhz,high_mhz\nOurs,150,160\n")
    ways = [
        "",
        "--page=augmentations",
        "--page=patches",
        "--page=patches --by-share",
        "--page=compare --compare=sam-rfi",
        "--page=overview",
        "--page=overview --threshold=50",
        "--page=inspect",
        "--page=inspect --inspect=residual",
        "--page=inspect --across=windows",
        "--pane=2",
        "--until=normalize",
        "--zoom=0,0.5,0.2,0.4",
        "--waterfall=1",
        "--part=phase",
        "--colours=grey",
        "--limits=zscale",
        "--opacity=0",
        *(
            f"--show={what}"
            for what in ("rgb", "histograms", "profiles", "grid", "bands", "swapped")
        ),
        "--show=bands --bands=bands.csv",
    ]
    small = ["--width=700", "--height=500", "--baseline=0-1,0-2", "--time=0-199int"]
    assert len({render(*small, *way.split()).tobytes() for way in ways}) == len(ways)


def test_a_pdf_has_text_and_the_picture_s_size():
    run("render", "-o", "a.pdf", "--width=960", "--height=480", env={})
    contents = Path("a.pdf").read_bytes()
    assert b"/MediaBox [0 0 720.000000 360.000000]" in contents
    assert b"/Type /Font" in contents
    assert b"DCTDecode" not in contents


def test_a_pdf_s_curves_are_vectors():
    def images_with(*options):
        run("render", "-o", "a.pdf", "--overwrite", *options, env={})
        return Path("a.pdf").read_bytes().count(b"/Subtype /Image")

    assert images_with("--show=histograms,profiles") == images_with("--show=grid") > 0


def test_wrong_options_are_named():
    for option, expected in [
        ("--page=compare", "need each other"),
        ("--until=normalise", "did you mean 'normalize'"),
        ("--channel=phaze", "did you mean 'phase'"),
        ("--zoom=0.5,0.1,0,1", "each end must exceed its start"),
        ("--show=histogram", "expected residual, rgb, histograms"),
    ]:
        assert expected in refusal("render", "-o", "a.png", option, status=2)
    assert "the last of the selection is 19" in refusal("render", "-o", "a.png", "--waterfall=20")
    assert ".png or .pdf" in refusal("render", "-o", "a.jpg", status=2)


def test_a_patch_that_is_not_there_draws_a_warning():
    for options, expected in [
        ("--page=patches --first-patch=16", "the waterfall gives 16 images"),
        ("--page=augmentations --patch=3,512", "the patches cover 512 x 512 samples"),
    ]:
        assert expected in run("render", "-o", "a.png", "--overwrite", *options.split()).stderr


def test_a_pane_that_the_page_lacks_is_refused():
    assert refusal("render", "-o", "a.png", "--pane=4", status=2) == (
        "--pane is 4, but the page has 4 panes."
    )
