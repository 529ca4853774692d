"""Compare folders of models on the same simulated sheets, to decide whether to ship new ones.

python -m tools.training.compare kq_vision/networks OUT --digits DATA/digits/train

The sheets are close-ups by writers whom training holds out. There are ordinary ones, and some of
each kind of wear. They are harsher than a game's photos, so compare the figures only with each
other. docs/accuracy.md explains `cells`, `asked` and `silent`. `overlooked` is the percentage of
the illegible cells, such as overwritten ones, that are not asked about. Only the models' chances
choose the questions here. A scan also asks about a cell that looks more overwritten than the rest.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from kq_vision.arrays import Chances
from kq_vision.digits import network
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.networks.models import MANIFEST, Models
from kq_vision.weigh import clues
from tools.synth.worn_sheets import WEAR_KINDS
from tools.training.held_out_sheets import NO_WEAR, HeldOutSheet, draw_sheets, figures

# New models gain much on worn sheets, and may lose a little on ordinary ones. It takes so many
# times as many sheets to see such a loss.
ORDINARY_FACTOR = 10


def weighed_chances(sheets: Sequence[HeldOutSheet], models: Models) -> list[Chances]:
    """Read and weigh each sheet with these models."""
    weights = clues.Weights.of(models)
    chances = []
    for sheet in sheets:
        reading = without_ghosts(network.read(sheet.patches, models), sheet.patches)
        chances.append(clues.weigh(reading, {}, weights))
    return chances


def main(
    folders: Annotated[list[Path], typer.Argument(help="Folders of calibrated models.")],
    digits: Annotated[
        Path | None, typer.Option(help="The digit sets. Without them, all writers are invented.")
    ] = None,
    sheets: Annotated[int, typer.Option(min=1, help="How many for each kind of wear.")] = 50,
    seed: int = 700,
) -> None:
    """Print each folder's figures on ordinary sheets, and on each kind of wear."""
    if lacking := [str(folder) for folder in folders if not (folder / MANIFEST).is_file()]:
        raise typer.BadParameter(f"no {MANIFEST} in {', '.join(lacking)}")
    candidates = [Models(folder) for folder in folders]
    for index, wear_kind in enumerate([NO_WEAR, *WEAR_KINDS]):
        count = sheets if wear_kind else ORDINARY_FACTOR * sheets
        drawn = list(draw_sheets(digits, count, seed + index, [wear_kind]))
        for models in candidates:
            result = figures(drawn, weighed_chances(drawn, models))
            print(f"{wear_kind or 'ordinary':16} {result}  {models.folder}", flush=True)


if __name__ == "__main__":
    typer.run(main)
