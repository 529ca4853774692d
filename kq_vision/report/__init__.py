"""Turn scored sheets and games into output for people and for programs.

Nothing here scores a sheet or changes the scorebook.

- Wording that all outputs share: `phrases` (a few words), `notes` (whole sentences),
  `overall_winner` and `standings`.
- After the game: `why` (the cells behind each line's points), `analysis` (what the digits could
  have scored), `news` (records and first wins) and `player_record` (a player against the others).
- For a terminal: `terminal` (a scan), `book_terminal` (the scorebook), `sheet_table` (a folder of
  unrelated sheets), `text_grid` (a sheet's digits), `text_ink` (its handwriting),
  `analysis_terminal` and `corrections` (what a correction has changed).
- For programs: `scan_json`, `book_json` and `spreadsheet`.
- Pictures for the family chat: `sheet_picture`, `ranking_picture`, `evening_picture` and
  `book_picture`, all drawn on a `canvas`. `why_panel` is the lower part of a sheet's picture.
  `stage_pictures` is for finding faults.
- `unrelated` decides whether a scan is shown as games or as a pile of single sheets.
- `blank` draws an empty sheet to print, and `files` writes any of these to disk.
"""
