"""The real window on the displays that astronomers have: VNC, `ssh -X` and Wayland."""

import json
import os
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from product import FROM_CONDA, PROGRAM, command, needs, run, wait_for, with_preloaded


@contextmanager
def running(arguments, **options):
    with subprocess.Popen(arguments, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def own_home(**variables):
    homes = ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]
    inherited = {key: text for key, text in os.environ.items() if not key.endswith("DISPLAY")}
    return inherited | dict.fromkeys(homes, str(Path.cwd())) | variables


@contextmanager
def x_window(*arguments, depth=24, server=(), **variables):
    xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-fbdir", ".", *server]
    with running([*xvfb, "-screen", "0", f"1366x768x{depth}"], stdout=subprocess.PIPE) as display:
        environment = own_home(DISPLAY=f":{display.stdout.readline().strip()}", **variables)
        with running(command("--device=cpu", *arguments), env=environment) as window:
            yield window


def coloured_share(depth):
    """Of the X server's screen, on which all but the panes is grey."""
    dump = Path("Xvfb_screen0").read_bytes()
    header = struct.unpack(">25I", dump[:100])
    pixels = np.frombuffer(
        dump, "<u2" if depth == 16 else "<u4", offset=header[0] + 12 * header[19]
    )
    red, blue = (
        ((pixels >> 8) & 248, (pixels << 3) & 248)
        if depth == 16
        else ((pixels >> 16) & 255, pixels & 255)
    )
    return np.mean(abs(red.astype(int) - blue) > 25)


@pytest.mark.parametrize(
    ("depth", "server", "variables"),
    [
        (16, [], {}),
        pytest.param(
            24,
            ["+iglx"],
            {"LIBGL_ALWAYS_INDIRECT": "1"},
            marks=[
                pytest.mark.skipif(FROM_CONDA, reason="conda-forge's Xvfb crashes in indirect GLX"),
                pytest.mark.unsanitized,  # Mesa reads past a string of its own.
            ],
        ),
        (24, ["-extension", "GLX"], {}),
    ],
    ids=["16 bits", "indirect GLX", "no GLX"],
)
def test_the_panes_are_painted_without_opengl(depth, server, variables):
    with x_window(depth=depth, server=server, **variables) as window:
        assert wait_for(lambda: coloured_share(depth) > 0.25, window)


def test_the_panes_are_painted_if_only_the_x_server_has_opengl():
    """As over `ssh -X` to a login node that has no driver for OpenGL."""
    preload = with_preloaded("hide_library")["LD_PRELOAD"]
    with x_window(LD_PRELOAD=preload, HIDDEN="libGLX_") as window:
        assert wait_for(lambda: coloured_share(24) > 0.25, window)


@needs("weston")
@pytest.mark.parametrize("path", ["painted", "upload"])
def test_the_window_draws_under_wayland(path):
    environment = own_home(WAYLAND_DISPLAY="own", QT_QPA_PLATFORM="wayland", RFISCOPE_DISPLAY=path)
    weston = [
        "weston",
        "--backend=headless-backend.so",
        "--socket=own",
        "--width=1920",
        "--height=1080",
    ]
    with running(weston, env=environment, stderr=subprocess.DEVNULL) as compositor:
        wait_for(Path("own").exists, compositor)
        # This compositor has no keyboard, without which Qt cannot be typed at.
        tests = [
            "the_status_bar_names_the_back_end_and_the_path",
            "the_input_pane_tints_exactly_the_labels",
        ]
        result = subprocess.run(
            [PROGRAM.with_name("window-tests"), "view", *tests],
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert "4 passed, 0 failed, 0 skipped" in result.stdout, result.stdout + result.stderr


def test_a_killed_window_has_saved_its_session():
    run("simulate", "-o", "a.uvh5", "--antennas=2", "--channels=32", "--times=16")
    with x_window("a.uvh5", "--set=stretch.function=sqrt", "--pol=YY") as window:
        [path] = wait_for(lambda: list(Path("rfiscope/sessions").glob("*.json")), window)
        window.kill()
    session = json.loads(path.read_text())
    assert session["selection"]["--pol"] == session["view"]["pol"] == "YY"
    Path("kept.yaml").write_text(session["tuning"]["pipeline"])
    assert (
        run("pipeline", "--pipeline=kept.yaml").stdout
        == run("pipeline", "--set=stretch.function=sqrt").stdout
    )
