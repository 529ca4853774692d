"""Check that every supported system and Python gets all dependencies as wheels.

python -m tools.check_wheels

pip takes the newest version even where it must compile it. So each case is resolved twice with
uv, freely and from wheels alone, and both must give the same versions.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
MACOS_KERNELS = {"13": 22, "14": 23, "15": 24, "26": 25}
# uv's name for each, its sys.platform and processor, and the version of macOS.
SYSTEMS = [
    ("x86_64-pc-windows-msvc", "win32", "AMD64", ""),
    ("x86_64-manylinux_2_28", "linux", "x86_64", ""),
    ("aarch64-manylinux_2_28", "linux", "aarch64", ""),
    *(("x86_64-apple-darwin", "darwin", "x86_64", macos) for macos in MACOS_KERNELS),
    *(("aarch64-apple-darwin", "darwin", "arm64", macos) for macos in MACOS_KERNELS),
]
AT_ONCE = 6  # the time goes into waiting for the index
PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def wanted(python: str, platform: str, machine: str, macos: str) -> str:
    """The dependencies without their markers, since uv knows no other system's version."""
    environment = {
        "python_version": python,
        "sys_platform": platform,
        "platform_machine": machine,
        "platform_version": f"Darwin Kernel Version {MACOS_KERNELS[macos]}.0.0" if macos else "",
    }
    listed = map(Requirement, tomllib.loads(PROJECT.read_text("utf-8"))["project"]["dependencies"])
    return "\n".join(
        f"{each.name}{each.specifier}"
        for each in listed
        if not each.marker or each.marker.evaluate(environment)
    )


def fault(python: str, target: str, platform: str, machine: str, macos: str) -> str:
    call = [sys.executable, "-m", "uv", "pip", "compile", "-", "-q", "--no-header", "--no-annotate"]
    call += "--python", sys.executable, "--no-python-downloads"  # resolving needs no other one
    call += "--python-version", python, "--python-platform", target
    free, wheels = (
        subprocess.run(
            [*call, *flags],
            input=wanted(python, platform, machine, macos),
            env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": f"{macos or 13}.0"},
            capture_output=True,
            text=True,
        )
        for flags in ([], ["--only-binary", ":all:"])
    )
    if free.returncode or wheels.returncode:
        return free.stderr + wheels.stderr
    compiled = set(free.stdout.split()) - set(wheels.stdout.split())
    return " ".join(f"no wheel for {each}" for each in sorted(compiled))


def main() -> None:
    cases = list(product(PYTHONS, SYSTEMS))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        results = pool.map(lambda case: fault(case[0], *case[1]), cases)
    faults = [
        f"Python {python} on {system[0]} {system[3]}: {found}"
        for (python, system), found in zip(cases, results, strict=True)
        if found
    ]
    if faults:
        sys.exit("\n".join(faults))
    print(f"wheels alone do for {len(PYTHONS)} Pythons on {len(SYSTEMS)} systems")


if __name__ == "__main__":
    main()
