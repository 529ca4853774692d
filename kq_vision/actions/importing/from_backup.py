"""Add the games and the house rules of a back-up."""

from collections.abc import Collection
from pathlib import Path

from kq_rules.standings import name_key
from kq_vision.actions.changes.house_rules import replace_rules_file
from kq_vision.actions.importing.comparing import results_of, sort_out
from kq_vision.actions.step import Step
from kq_vision.book.backup_reader import (
    Backup,
    copy_from_backup,
    open_backup,
    restore_pictures,
    sheets_in_the_same_photos,
)
from kq_vision.book.players import guests, mark_guest, players_in_use
from kq_vision.book.queries import game_ids
from kq_vision.book.rules_file import read_rules_text
from kq_vision.book.sheet_rows import delete_sheet, known_totals
from kq_vision.book.verdicts import load_summaries
from kq_vision.errors import KqError
from kq_vision.home import RULES_FILE, rules_path
from kq_vision.report.imported import Imported


def import_backup(step: Step, path: Path, home: Path, also: Collection[str]) -> Imported:
    """Add what the scorebook lacks. The house rules go into `home`, if it has none."""
    with open_backup(path) as backup:
        imported = _import_games(step, backup, also)
        rules_text = backup.db.setting(RULES_FILE)
    if rules_text:
        imported.remarks += _restore_rules(step, home, rules_text)
    return imported


def _import_games(step: Step, backup: Backup, also: Collection[str]) -> Imported:
    db = step.db
    twins = sheets_in_the_same_photos(backup.db, db)
    games = [results_of(game, twins) for game in load_summaries(backup.db, game_ids(backup.db))]
    imported = sort_out(db, games, also)
    imported.lost_games = backup.lost_games
    imported.damaged_tables = backup.damaged_tables
    if count := restore_pictures(backup.db, db):
        imported.remarks.append(KqError("import.pictures", count=count))

    joining: dict[str, str] = {}
    replaced_totals = []
    totals_in_backup = known_totals(backup.db)
    kept_totals = known_totals(db)
    for both, _, gained in imported.known:
        # As in a scan, a photographed sheet takes the place of its known total.
        for sheet, kept in both.pairs:
            has_new_photo = sheet.id not in totals_in_backup and not sheet.twin
            is_same_result = sheet.player and sheet.total == kept.total and not kept.dropped
            if has_new_photo and is_same_result and kept.id in kept_totals:
                gained.append(sheet)
                replaced_totals.append(kept.id)
        joining |= {sheet.id: both.kept.id for sheet in gained}
    step.touch(joining.values())
    for sheet_id in replaced_totals:
        delete_sheet(db, sheet_id)

    players_before = set(map(name_key, players_in_use(db)))
    if count := copy_from_backup(backup.db, db, [game.id for game in imported.added], joining):
        imported.remarks.append(KqError("import.answers-overruled", count=count))
    for key, guest in guests(backup.db).items():
        if key not in players_before:
            mark_guest(db, guest, True)
    step.update_games()
    return imported


def _restore_rules(step: Step, home: Path, text: str) -> list[KqError]:
    """Have a back-up's house rules written if the home folder has none. Returns any remark."""
    present_text = read_rules_text(home)
    if present_text is None:
        replace_rules_file(step, home, text)
        return [KqError("import.rules-restored", path=rules_path(home))]
    return [] if present_text == text else [KqError("import.rules-differ", path=rules_path(home))]
