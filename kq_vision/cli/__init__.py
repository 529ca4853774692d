"""The five commands. Only this package prints, prompts or exits.

- Each command has a module with its flags: `scan`, `book`, `score`, `sheet` and `serve`.
- kq-scan goes on in `scan_run`, which lists its steps. `scan_output` prints the result for a
  person, `hints` names the flags that would answer its questions, `progress` shows how far it has
  come, and `scan_saving` writes its files.
- kq-book goes on in `book_changes` and `book_output`.
- kq-score reads its input with `typed_digits`, and kq-serve uses `desktop` and `network`.
- `review` asks the questions in a terminal, and `review_start` opens it.
- Several commands share `command` (how they start and end), `usage` (help and mistyped flags),
  `corrections` (--fix, --name and the like), `output`, `styled`, `saving` and `news`.
"""
