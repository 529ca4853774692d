"""Install a wheel or a URL into a new environment, and use every command from another folder.

python -m tools.check_install dist/kreuz_und_quer_scanner-*.whl
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

SAMPLES = Path(__file__).resolve().parent.parent / "samples"


def main(source: str) -> None:
    """Install from `source`, and check that each of the five commands does its main job."""
    total = json.loads((SAMPLES / "truth.json").read_text())["sheet.jpg"][0]["total"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "env", with_pip=True)
        scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        subprocess.run([scripts / "pip", "install", "-q", source], check=True)
        environment = {**os.environ, "KQ_HOME": name, "PYTHONPATH": ""}

        def run(command: str, *arguments: str | Path) -> str:
            call = [scripts / command, *arguments, "--lang", "de"]
            return subprocess.check_output(call, cwd=folder, env=environment, text=True)

        assert f"Summe: {total}" in run("kq-scan", SAMPLES / "sheet.jpg", "--out", "pictures")
        assert len(list((folder / "pictures").iterdir())) == 1
        assert f"Summe: {total}" in run("kq-score", SAMPLES / "typed.txt")
        run("kq-scan", SAMPLES / "sheet.jpg", "--name", "Jürgen", "--keep")
        (player,) = json.loads(run("kq-book", "--json", "--out", "book"))["players"]
        assert (player["player"], player["best"]) == ("Jürgen", total)
        assert len(list((folder / "book").iterdir())) == 1
        run("kq-sheet", "blank.pdf")
        assert (folder / "blank.pdf").read_bytes().startswith(b"%PDF")
        serve = [scripts / "kq-serve", "--port", "0"]
        with subprocess.Popen(serve, cwd=folder, env=environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().decode().strip()
                fetch = build_opener(ProxyHandler({})).open
                assert b"main.js" in fetch(address).read()
                assert b"import" in fetch(address.replace("/?", "/static/main.js?")).read()
            finally:
                server.terminate()
    print(f"all commands work when installed from {source}")


if __name__ == "__main__":
    main(sys.argv[1])
