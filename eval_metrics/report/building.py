"""`report` and `demo`: make every file in memory, then write the folder in one step."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack, cast

from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError, listed
from eval_metrics.files.documents import read_toml
from eval_metrics.files.folder import OutputFolder
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.files.writer import writing
from eval_metrics.notices import Notice
from eval_metrics.packs import PACKS, InputOptions, find_inputs
from eval_metrics.present.latex.text import beyond_latin
from eval_metrics.report import exhibit_files
from eval_metrics.report.contents import compute
from eval_metrics.report.layout.items import FIGURE, TABLE
from eval_metrics.report.provenance.manifest import MANIFEST, files_of_report, manifest_text
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.report.texts import text_files

DEFAULT_LAYOUT = PACKS[0].layout

_DEMO_REPORT = "report"


@dataclass(frozen=True)
class Report:
    """A report that was written. `skipped` gives the reason for each item that it lacks.

    `inapplicable` names those of them that are about a field which the inputs lack or do not vary.
    """

    folder: Path
    runs: int
    tables: list[str]
    figures: list[str]
    skipped: dict[str, str]
    warnings: list[Notice]
    inapplicable: set[str]


def build(
    out_dir: StrPath,
    *,
    layout: StrPath | None = None,
    runs_filter: str | None = None,
    overwrite: bool = False,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Report:
    """Write a report into a new folder, from the same inputs as `extract` takes."""
    document = Section(read_toml(layout), layout) if layout else None
    sources = Sources.named(out_dir, inputs, layout, runs_filter)
    protected = [*sources.inputs.paths(), *filter(None, [layout])]
    with OutputFolder(
        out_dir, overwrite=overwrite, our_files=files_of_report, inputs=protected
    ) as folder:
        report, files = _make(Path(out_dir), sources, document, progress)
        if folder.replaces_files and not (report.tables or report.figures):
            raise InputError(
                f"{out_dir}: is kept, since the new report would be empty "
                f"({listed(dict.fromkeys(report.skipped.values()))}). "
                "Check the inputs and the filter."
            )
        folder.write(files)
    return report


def default_layout(**inputs: Unpack[InputOptions]) -> Path:
    """The layout that `build` takes for these inputs, unless it is given one."""
    return Study(find_inputs(inputs), []).evidence.pack.layout


def demo(directory: StrPath, *, progress: OnProgress | None = None) -> Report:
    """Write every pack's synthetic data into a new folder, with a report in `report` there."""
    layout = read_toml(DEFAULT_LAYOUT) | {"title": "A synthetic campaign", "synthetic": True}
    with OutputFolder(directory) as folder, writing(directory), TemporaryDirectory() as scratch:
        demos, root = [pack.demo() for pack in PACKS], Path(scratch)
        data = {name: content for each in demos for name, content in each.files.items()}
        for name, content in data.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        inputs = {
            option: [root / name for name in names]
            for each in demos
            for option, names in each.inputs.items()
        }
        sources = Sources.named(root / _DEMO_REPORT, cast("InputOptions", inputs), None, None)
        document = Section(layout, "the default layout")
        report, files = _make(Path(directory, _DEMO_REPORT), sources, document, progress)
        folder.write(data | {f"{_DEMO_REPORT}/{name}": each for name, each in files.items()})
    return report


def _make(
    folder: Path, sources: Sources, layout: Section | None, progress: OnProgress | None
) -> tuple[Report, dict[str, bytes]]:
    tell = progress or (lambda _: None)
    contents = compute(sources, layout, lambda share: tell(share / 2))
    pictures, undrawn = exhibit_files.pictures(
        contents.exhibits, lambda share: tell(0.5 + 0.4 * share)
    )
    files = pictures | text_files(contents, sources, pictures)
    files[MANIFEST] = manifest_text(sources, contents, files).encode()
    tables, figures = (
        [exhibit.name for exhibit in contents.exhibits if exhibit.item.kind == kind]
        for kind in (TABLE, FIGURE)
    )
    warnings = [*contents.warnings, *_font_notices(files, undrawn)]
    skipped, inapplicable = contents.skipped, contents.inapplicable
    return Report(folder, contents.runs, tables, figures, skipped, warnings, inapplicable), files


def _font_notices(files: dict[str, bytes], undrawn: set[str]) -> list[Notice]:
    notices = []
    latex = b"".join(content for name, content in files.items() if name.endswith(".tex"))
    if letters := beyond_latin(latex.decode()):
        message = (
            f"pdfLaTeX has no font for {listed(letters, most=8)}. Compile the tables with LuaLaTeX "
            "or XeLaTeX and a font that has them, or give Latin names under [labels] in a layout."
        )
        notices.append(Notice("report.non_latin", message, "info"))
    if undrawn:
        message = (
            f"No installed font has {listed(sorted(undrawn), most=8)}, so figures show code points "
            "there. Install a font that does, such as Noto Sans, and clear Matplotlib's font cache."
        )
        notices.append(Notice("report.missing_glyph", message))
    return notices
