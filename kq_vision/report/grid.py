"""A sheet as text, laid out like the real one. Loads neither OpenCV nor NumPy."""

from collections.abc import Collection, Sequence

from rich.text import Text

from kq_rules import LineScore, SheetScore
from kq_rules.sheet import COLUMN_NAMES
from kq_vision.report import phrases
from kq_vision.words import Words

DOUBT_STYLE, BAR_STYLE = "bold yellow", "bold cyan"
_INNER_WIDTH = 25


def _bar(line: LineScore | None, words: Words | None) -> Text:
    if line is None:
        return Text()
    label = f"  {phrases.combination(line, words)}" if words else ""
    return Text.assemble((f"{line.points:4}", BAR_STYLE), label.rstrip())


def _cell(digit: int | None, doubtful: bool, chosen: bool) -> Text:
    shown = f"{'.' if digit is None else digit}{'?' if doubtful else ' '}"
    if chosen:
        return Text(f"[{shown}]", "reverse")
    return Text.assemble(" ", (shown, DOUBT_STYLE if doubtful else ""), " ")


def grid_lines(
    digits: Sequence[Sequence[int | None]],
    score: SheetScore | None,
    words: Words | None,
    uncertain: Collection[str] = (),
    cursor: str = "",
) -> list[Text]:
    """Without `words`, the combinations are left out, which makes it narrow."""
    anti, main = (score.anti, score.main) if score else (None, None)
    lines = [
        Text("      " + "   ".join(COLUMN_NAMES), "dim"),
        Text.assemble(f"   ┌{'─' * _INNER_WIDTH}┐{'↗' if anti else ''}", _bar(anti, words)),
    ]
    for number, row in enumerate(digits, 1):
        names = [f"{column}{number}" for column in COLUMN_NAMES]
        cells = [
            _cell(d, name in uncertain, name == cursor) for d, name in zip(row, names, strict=True)
        ]
        bar = Text.assemble(" ", _bar(score.rows[number - 1], words)) if score else ""
        lines.append(Text.assemble((f" {number} ", "dim"), "│ ", *cells, "│", bar))
    lines.append(
        Text.assemble(f"   └{'─' * _INNER_WIDTH}┘{'↘' if main else ''}", _bar(main, words))
    )
    if score:
        lines.append(Text.assemble("   ", *(_bar(column, None) for column in score.columns)))
    if score and words:
        named = [index for index, column in enumerate(score.columns) if column.combinations]
        for index in reversed(named):
            stems = "".join("│   " if before in named else "    " for before in range(index))
            label = phrases.combination(score.columns[index], words)
            lines.append(Text.assemble((f"      {stems}└ ", "dim"), label))
    return lines
