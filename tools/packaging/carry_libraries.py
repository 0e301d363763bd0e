"""Turns a wheel that was built in this conda environment into one that runs on any recent Linux.

    python carry_libraries.py WHEEL DIRECTORY

auditwheel copies the libraries in. It leaves out the C++ runtime, but conda-forge's libraries need
a newer one than most systems have, so that is added here.
"""

import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = Path(sys.prefix)
OLDEST_GLIBC = 28  # 2.28, as in Rocky Linux 8
RUNTIME = "libstdc++.so.6"
OWN_RUNTIME = "libstdc++-rfiscope.so.6"
PLUG_IN = "hdf5/plugin/libh5bshuf.so"


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def unpack(wheel: Path, directory: Path) -> Path:
    run("wheel", "unpack", wheel, "--dest", directory)
    [tree] = directory.iterdir()
    return tree


def pack(tree: Path) -> Path:
    run("wheel", "pack", tree, "--dest-dir", tree.parent)
    [wheel] = tree.parent.glob("*.whl")
    return wheel


def repair(wheel: Path, directory: Path) -> Path:
    run("auditwheel", "repair", wheel, "--wheel-dir", directory)
    [repaired] = directory.glob("*.whl")
    return repaired


def binaries_in(tree: Path) -> list[Path]:
    files = (path for path in tree.rglob("*") if path.is_file())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def add_plug_in(libraries: Path) -> None:
    """HERA's and Breakthrough Listen's files need bitshuffle."""
    (libraries / PLUG_IN).parent.mkdir(parents=True)
    shutil.copy(PREFIX / "lib" / PLUG_IN, libraries / PLUG_IN)
    run("patchelf", "--set-rpath", PREFIX / "lib", libraries / PLUG_IN)


def exported_by(binary: Path) -> set[str]:
    listing = run("nm", "--dynamic", "--defined-only", "--without-symbol-versions", binary)
    symbols = (line.split()[1:] for line in listing.splitlines())
    return {name for kind, name in symbols if kind != "A"}  # "A" marks the name of a version.


def add_private_runtime(tree: Path, libraries: Path) -> None:
    """Gives all the wheel's C++ symbols names of their own.

    The loader merges some C++ objects of equal name across a whole process. Our runtime would then
    share half of its state with PyTorch's, and our casacore with python-casacore's.
    """
    runtime = libraries / OWN_RUNTIME
    shutil.copy(PREFIX / "lib" / RUNTIME, runtime)
    run("strip", runtime)
    run("patchelf", "--set-soname", OWN_RUNTIME, runtime)
    binaries = binaries_in(tree)
    symbols = exported_by(runtime)
    for binary in binaries:
        symbols |= {name for name in exported_by(binary) if name.startswith("_Z")}
    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{name} {name}.rfiscope\n" for name in sorted(symbols))
        names.flush()
        for binary in binaries:
            if binary == runtime or RUNTIME in run("patchelf", "--print-needed", binary):
                run("patchelf", "--replace-needed", RUNTIME, OWN_RUNTIME, binary)
                run("patchelf", "--rename-dynamic-symbols", names.name, binary)
            if binary.parent == libraries:
                run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", binary)


def add_licences(libraries: Path, directory: Path) -> None:
    """Copies the notices of the conda packages whose code the wheel holds, and lists them."""
    # auditwheel has put a hash into each library's name, after the last hyphen.
    carried = {path.name.split(".")[0].rsplit("-", 1)[0] for path in binaries_in(libraries)}
    compiled_in = {"cli11", "nlohmann_json", "xsimd", "cuda-cudart-static"}
    lines = []
    for record in sorted((PREFIX / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        files = (Path(file) for file in package["files"] if file.startswith("lib/"))
        stems = {file.name.split(".")[0] for file in files if ".so" in file.name}
        if carried & stems or package["name"] in compiled_in:
            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
            notices = Path(package["extracted_package_dir"], "info/licenses")
            if notices.exists():
                shutil.copytree(notices, directory / package["name"])
    heading = "This wheel holds code of these conda-forge packages, under their licences.\n\n"
    (directory / "LIBRARIES.txt").write_text(heading + "".join(lines))


def require_old_glibc(tree: Path) -> None:
    """auditwheel cannot do this check, since it takes our C++ runtime for the system's."""
    for binary in binaries_in(tree):
        needs = run("objdump", "--private-headers", binary)
        newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs)), default=0)
        if newest > OLDEST_GLIBC:
            sys.exit(f"{binary.name} needs glibc 2.{newest}, which the wheel may not ask for.")


def main(wheel: Path, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tree = unpack(wheel, scratch / "plain")
        add_plug_in(tree / "rfiscope.libs")
        tree = unpack(repair(pack(tree), scratch / "repaired"), scratch / "carrying")
        add_private_runtime(tree, tree / "rfiscope.libs")
        [metadata] = tree.glob("*.dist-info")
        add_licences(tree / "rfiscope.libs", metadata / "licenses")
        require_old_glibc(tree)
        tag = f"manylinux_2_{OLDEST_GLIBC}_{platform.machine()}"
        tagged = run("wheel", "tags", "--platform-tag", tag, pack(tree)).strip()
        shutil.move(tree.parent / tagged, destination / tagged)


main(Path(sys.argv[1]), Path(sys.argv[2]))
