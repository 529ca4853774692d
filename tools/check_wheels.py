"""Check that every supported system and Python gets all dependencies as ready-made wheels.

python -m tools.check_wheels

pip takes a package's newest version, even if it has to compile it. So uv resolves each case twice,
once freely and once from wheels alone, and both must give the same versions.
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
# For each system: uv's name for it, its sys.platform, its processor, and the version of macOS.
SYSTEMS = [
    ("x86_64-pc-windows-msvc", "win32", "AMD64", ""),
    ("x86_64-manylinux_2_28", "linux", "x86_64", ""),
    ("aarch64-manylinux_2_28", "linux", "aarch64", ""),
    *(("x86_64-apple-darwin", "darwin", "x86_64", macos) for macos in MACOS_KERNELS),
    *(("aarch64-apple-darwin", "darwin", "arm64", macos) for macos in MACOS_KERNELS),
]
AT_ONCE = 6  # cases that are resolved in parallel; they mostly wait for the package index
PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def dependencies_for(python: str, platform: str, machine: str, macos: str) -> str:
    """List the dependencies of one system, with their environment markers already applied.

    uv can't apply them itself, because it doesn't know another system's version.
    """
    environment = {
        "python_version": python,
        "sys_platform": platform,
        "platform_machine": machine,
        "platform_version": f"Darwin Kernel Version {MACOS_KERNELS[macos]}.0.0" if macos else "",
    }
    listed = map(Requirement, tomllib.loads(PROJECT.read_text("utf-8"))["project"]["dependencies"])
    return "\n".join(
        f"{requirement.name}{requirement.specifier}"
        for requirement in listed
        if not requirement.marker or requirement.marker.evaluate(environment)
    )


def fault(python: str, target: str, platform: str, machine: str, macos: str) -> str:
    """Say what goes wrong for one Python on one system. The text is empty if nothing does."""
    call = [sys.executable, "-m", "uv", "pip", "compile", "-", "-q", "--no-header", "--no-annotate"]
    call += "--python", sys.executable, "--no-python-downloads"  # resolving needs no other one
    call += "--python-version", python, "--python-platform", target
    free, wheels = (
        subprocess.run(
            [*call, *flags],
            input=dependencies_for(python, platform, machine, macos),
            env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": f"{macos or 13}.0"},
            capture_output=True,
            text=True,
        )
        for flags in ([], ["--only-binary", ":all:"])
    )
    if free.returncode or wheels.returncode:
        return free.stderr + wheels.stderr
    compiled = set(free.stdout.split()) - set(wheels.stdout.split())
    return " ".join(f"no wheel for {package}" for package in sorted(compiled))


def main() -> None:
    """Check all cases, and exit with a list of the faults if there are any."""
    cases = list(product(PYTHONS, SYSTEMS))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        results = pool.map(lambda case: fault(case[0], *case[1]), cases)
    faults = [
        f"Python {python} on {system[0]} {system[3]}: {problem}"
        for (python, system), problem in zip(cases, results, strict=True)
        if problem
    ]
    if faults:
        sys.exit("\n".join(faults))
    print(f"wheels alone do for {len(PYTHONS)} Pythons on {len(SYSTEMS)} systems")


if __name__ == "__main__":
    main()
