"""The folder that holds what is remembered, and the family's rules."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    chosen = os.environ.get("KQ_HOME")
    return (
        Path(chosen).expanduser()
        if chosen
        else platformdirs.user_data_path("kreuz-und-quer", False)
    )
