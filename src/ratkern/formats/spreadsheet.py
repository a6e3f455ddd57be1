"""Rows of cells from an Excel or OpenDocument workbook."""

import io
import unicodedata
import zipfile
from collections.abc import Iterator

from ratkern._base.memory import fits
from ratkern.formats.delimited import Row
from ratkern.formats.records import DataFile, quoted
from ratkern.formats.source import MAX_BYTES


def is_spreadsheet(file: DataFile) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def spreadsheet_rows(file: DataFile) -> Iterator[Row]:
    """The rows of the longest sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if file.content.startswith(b"PK"):
            size = sum(
                part.file_size for part in zipfile.ZipFile(io.BytesIO(file.content)).filelist
            )
            if size > MAX_BYTES or not fits(size):
                raise file.error("the workbook is too large once decompressed; save it as CSV")
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = (book.get_sheet_by_name(name) for name in book.sheet_names)
        sheet = max(sheets, key=lambda sheet: sheet.height, default=None)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise file.error(
            "not a readable workbook; if it is a zip archive, unpack it first"
        ) from error
    if sheet is None or sheet.start is None:
        return
    if len(book.sheet_names) > 1:
        file.reading.remark(f"sheet {quoted(sheet.name)} of {len(book.sheet_names)}")
    for number, values in enumerate(sheet.to_python(), sheet.start[0] + 1):
        cells = [_as_text(value) for value in values]
        if any(cells):
            yield number, cells


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).strip()
