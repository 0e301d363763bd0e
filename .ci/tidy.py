"""Runs clang-tidy on every C++ file of the project that a build directory compiles."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def sources_of(build: Path) -> list[Path]:
    """Leaves out generated files, and CUDA files, for which nvcc's warnings are errors."""
    commands = json.loads((build / "compile_commands.json").read_text())
    files = {Path(command["file"]) for command in commands}
    return sorted(file for file in files if file.suffix == ".cpp" and build not in file.parents)


def is_clean(build: Path, source: Path) -> bool:
    command = ["clang-tidy-19", "--quiet", f"-p={build}", "--extra-arg=-w", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: is_clean(build, source), sources_of(build)))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
