"""Bad input gets one sentence that names the cause."""

import os
from pathlib import Path

import pytest
from product import export_refusal, refusal, run


@pytest.mark.parametrize("command", [["info"], ["export", "-o", "a.h5"], ["render", "-o", "a.png"]])
def test_files_that_cannot_be_opened(command):
    Path("empty").touch()
    Path("notes.txt").write_text("These are not visibilities.")
    assert refusal(*command, "gone.uvh5") == "Cannot open gone.uvh5: no such file or directory."
    assert refusal(*command, "empty") == "empty is empty."
    assert refusal(*command, "notes.txt").startswith("notes.txt is not ")


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("--set=stretch.funtion=sqrt", 2, ["funtion", "did you mean 'function'"]),
        ("--set=strech.function=sqrt", 2, ["strech", "did you mean 'stretch'"]),
        ("--set=stretch.function=cube", 2, ["cube", "sqrt"]),
        ("--set=patches.size=0", 2, ["size", "from 1 to"]),
        ("--set=patches", 2, ["patches", "="]),
        ("--pipeline=samrfi", 1, ["samrfi", "sam-rfi"]),
        ("--device=tpu", 2, ["tpu", "auto, cuda or cpu"]),
        ("--baseline=0-9", 1, ["0-9", "which has 0-0, 0-1"]),
        ("--baseline=1", 2, ["24-25"]),
        ("--pol=RR", 1, ["RR", "XX and YY"]),
        ("--spw=1", 1, ["window 1", "which has 0"]),
        ("--frobnicate", 2, ["--frobnicate", "rfiscope export --help"]),
    ],
)
def test_wrong_options(option, status, words):
    sentence = export_refusal(option, status=status)
    assert [word for word in words if word not in sentence] == []


def test_a_pipeline_fault_has_its_file_and_line():
    Path("p.yaml").write_text("stages:\n  - patches: {}\n  - channels: {log_mn: 1}\n")
    sentence = export_refusal("--pipeline=p.yaml")
    assert "p.yaml, line 3" in sentence
    assert "did you mean 'log_min'" in sentence


def test_a_misspelt_command():
    assert refusal("exprot", status=2).endswith("did you mean 'export'?")


def test_cuda_never_falls_back_silently():
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "--device cpu" in export_refusal("--device=cuda", env=hidden)


def test_the_window_without_a_display():
    assert refusal(env={"XDG_RUNTIME_DIR": str(Path.cwd())}).startswith(
        "The window needs a display"
    )


def test_a_file_s_text_cannot_break_the_sentence():
    Path("p.yaml").write_text(r'stages: ["a\n\e[2J"]')
    assert "unknown stage 'a??[2J'" in refusal("pipeline", "--pipeline=p.yaml")


def test_options_before_the_command():
    sentence = refusal("--pol=YY", "export", "-o", "a.h5", status=2)
    assert sentence == "--pol comes before the command export; put it after."


@pytest.mark.parametrize("command", ["fit", "pipeline"])
def test_a_config_is_not_replaced_by_its_pipeline(command):
    text = "processing: {patch_size: 64}\ntraining: {epochs: 3}\n"
    Path("c.yaml").write_text(text)
    result = run(command, "--pipeline=c.yaml", "-o", "c.yaml", "--overwrite", status=1)
    assert "one of the inputs" in result.stderr
    assert Path("c.yaml").read_text() == text


def test_a_name_that_two_stages_have():
    Path("p.yaml").write_text("stages: [stretch, stretch]")
    options = ["--pipeline=p.yaml", "--until=stretch", "-o", "a.png"]
    assert "several stages called stretch" in refusal("render", *options, status=2)
