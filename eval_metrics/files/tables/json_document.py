"""One JSON document that holds a table: an array of objects, one object, or what pandas writes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from eval_metrics.errors import InputError, listed, quoted
from eval_metrics.files.documents import LENIENT, MAX_JSON_BYTES
from eval_metrics.files.tables.crashes import BESIDE_THE_ROWS, has_lost_crashes
from eval_metrics.files.tables.records import BATCH_ROWS, Records
from eval_metrics.files.tables.table import NoHeaderError, TableRequest, TextTable, listed_names

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowTable

# Below this size, Python parses a document in less time than msgspec takes to load.
LARGE_DOCUMENT_BYTES = 1 << 20


def pieces(path: Path, file: BinaryIO, request: TableRequest) -> Iterator["TextTable | ArrowTable"]:
    content = file.read(MAX_JSON_BYTES + 1)
    if len(content) > MAX_JSON_BYTES:
        raise InputError(
            f"{path}: is over the limit of {MAX_JSON_BYTES >> 20} MiB for one JSON document. "
            "Save it as JSON Lines."
        )
    records = Records(path, request, "row")
    if len(content) >= LARGE_DOCUMENT_BYTES and (objects := _unparsed_elements(content)):
        for start in range(0, len(objects), BATCH_ROWS):
            batch = objects[start : start + BATCH_ROWS]
            parsed = (_parsed(path, str(each, "utf-8")) for each in batch)
            yield records.decoded(start + 1, batch) or records.table(enumerate(parsed, start + 1))
    else:
        document = _parsed(path, content.decode()) if content.strip() else []
        yield from records.batches(rows_of(path, document, request))


def rows_of(path: Path, document: Any, request: TableRequest) -> Iterable[Any]:
    if isinstance(document, list) and (not document or isinstance(document[0], dict)):
        return document
    if isinstance(document, list) and isinstance(document[0], list):
        return _under_header(path, document[0], document[1:])
    if (
        isinstance(document, dict)
        and (rows := _rows_of_object(path, document, request)) is not None
    ):
        return rows
    keys = listed_names(document) if isinstance(document, dict) else ""
    raise NoHeaderError(
        f"{path}: is valid JSON{f' with the keys {keys}' if keys else ''}, but holds no table "
        f"with a key named {' or '.join(request.required) or 'for each column'}. "
        "Save the rows as an array of objects, with the columns as their keys."
    )


def _rows_of_object(
    path: Path, document: dict[Any, Any], request: TableRequest
) -> Iterable[Any] | None:
    def matches(keys: Iterable[Any]) -> int:
        return len(request.header_names.intersection(request.column_names(keys)))

    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _under_header(path, document["columns"], document["data"])  # orient="split"
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if len(values) > len(lists) and request.is_met_by(request.column_names(document)):
        if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
            # pandas' default: each column is an object from the index to the cell
            return ({key: column[at] for key, column in document.items()} for at in values[0])
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return _under_header(path, list(document), zip(*values, strict=True))
    # Rows inside an object, as {"results": [...]}, unless the object is itself a row with parts.
    has_id = any(name.endswith("id") for name in request.column_names(document))
    least = max(matches(document) + has_id, 1) if request.required else 0
    inner = {key: rows for key, rows in lists.items() if max(map(matches, _dicts(rows))) >= least}
    if len(inner) > 1:
        raise InputError(
            f"{path}: has more than one list of rows ({listed(map(quoted, inner))}). "
            "Save each list that should count as a file of its own."
        )
    if inner:
        [rows] = inner.values()
        if request.on_summary and has_lost_crashes(document, rows, request):
            request.on_summary(BESIDE_THE_ROWS, False)
        return _with_their_model(document, rows) if "model_name" in (request.keep or ()) else rows
    if request.is_met_by(request.column_names(document)):
        return [document]
    if len(_dicts(values)) == len(values) and any(map(matches, values)):
        return values  # orient="index"
    return None


def _with_their_model(document: dict[Any, Any], rows: list[Any]) -> list[Any]:
    """The model that a document names once, beside its rows, is a field of each of them."""
    named = (document.get(key) for key in ("model", "model_name"))
    if model := next((each for each in named if each and isinstance(each, str)), None):
        for row in _dicts(rows):
            row.setdefault("model_name", model)
    return rows


def _dicts(values: list[Any]) -> list[dict[Any, Any]]:
    return [value for value in values if isinstance(value, dict)]


def _under_header(path: Path, header: list[Any], rows: Iterable[Any]) -> Iterator[dict[str, Any]]:
    keys = list(map(str, header))
    if len(set(keys)) < len(keys):
        raise InputError(f"{path}: names a column twice. Rename one.")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple) or len(row) != len(keys):
            raise InputError(f"{path}, row {number}: does not have one value for each column.")
        yield dict(zip(keys, row, strict=True))


def _parsed(path: Path, text: str) -> Any:
    try:
        return LENIENT.decode(text)
    except ValueError as error:
        raise InputError(f"{path}: is not valid JSON: {error}. Correct the file.") from error


def _unparsed_elements(content: bytes) -> list[Any] | None:
    """The objects of an array, still as bytes, so that their transcripts need never be built."""
    import msgspec

    if not content.isascii():
        content.decode()  # msgspec does not check what it skips
    try:
        elements = msgspec.json.decode(content, type=list[msgspec.Raw])
    except ValueError:
        return None
    return elements if elements and bytes(elements[0]).startswith(b"{") else None
