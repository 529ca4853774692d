"""The folder that holds what is remembered, and the family's rules."""

import os
from pathlib import Path


def home_folder() -> Path:
    if chosen := os.environ.get("KQ_HOME"):
        return Path(chosen).expanduser()
    import platformdirs  # late: only this case needs it

    return platformdirs.user_data_path("kreuz-und-quer", False)
