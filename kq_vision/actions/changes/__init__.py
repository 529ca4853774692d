"""Every change that a person can make to the scorebook.

A change is a small record. A flag, a key in the review or a route of the page only parses its input
into such a record, and hands it to `actions.step.apply`.

To add a change, write a class with a method `carry_out`, and list it here. It needs no code to be
undone. A record names a sheet by the id of any of its photos.
"""

from kq_vision.actions.changes.fields import MoveField, SetCorners
from kq_vision.actions.changes.games import (
    AcceptGame,
    CompleteGame,
    ConfirmSheets,
    RemoveGame,
    Rescore,
)
from kq_vision.actions.changes.house_rules import SetHouseRules
from kq_vision.actions.changes.imports import ImportFile
from kq_vision.actions.changes.page import RejectRecognition, SendPhotos, StartNextGame
from kq_vision.actions.changes.photos import AddPhotos, ForgetPhotos
from kq_vision.actions.changes.players import ForgetPlayer, RenamePlayer, SetGuest
from kq_vision.actions.changes.sheets import (
    DropSheet,
    MarkRetake,
    MoveSheet,
    RemoveSheet,
    RestoreSheet,
    SeparatePhoto,
    SetCell,
    SetName,
    SwapNames,
)
from kq_vision.actions.changes.typed import AddGame, AddTypedSheet, SetTotal

__all__ = [
    "AcceptGame",
    "AddGame",
    "AddPhotos",
    "AddTypedSheet",
    "CompleteGame",
    "ConfirmSheets",
    "DropSheet",
    "ForgetPhotos",
    "ForgetPlayer",
    "ImportFile",
    "MarkRetake",
    "MoveField",
    "MoveSheet",
    "RejectRecognition",
    "RemoveGame",
    "RemoveSheet",
    "RenamePlayer",
    "Rescore",
    "RestoreSheet",
    "SendPhotos",
    "SeparatePhoto",
    "SetCell",
    "SetCorners",
    "SetGuest",
    "SetHouseRules",
    "SetName",
    "SetTotal",
    "StartNextGame",
    "SwapNames",
]
