"""A table as plain text, for a terminal."""

from core.tables import MISSING, Table


def text_lines(table: Table) -> list[str]:
    """Words to the left and figures to the right."""
    columns = []
    for at, column in enumerate(table.columns):
        texts = [column.label, *("-" if row[at].text == MISSING else row[at].text for row in table.rows)]
        align, width = str.rjust if column.numeric else str.ljust, max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
