"""Running a sweep, and reading its results."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._observer import Observer
from ._values import Encoder

if TYPE_CHECKING:
    import polars as pl

_IMAGE_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


def sweep(
    experiment: Mapping[str, object] | str | PathLike[str] = "board-size",
    /,
    *,
    name: str | None = None,
    out: str | PathLike[str] = "results",
    fresh: bool = False,
    replace: bool = False,
    report: bool = True,
    **variables: object,
) -> Results:
    """Runs an experiment as `boardsweep sweep` does, and computes only the jobs that are not stored yet.

    `experiment` is a dict with the keys of an experiment file, a path, or the name of a built-in experiment. The
    results go into the folder `out/name`. A dict without a name gets one from its contents, so that two of them never
    replace each other's results. Any other keyword replaces the values of a variable, as `--set` does.
    """
    encoder = Encoder()
    values = encoder.arguments(variables)
    name = None if name is None else str(name)
    source: tuple[str, str] | Path
    if isinstance(experiment, Mapping):
        text = _native.toml_document(encoder.entries(experiment))
        digest = hashlib.sha256(repr((text, values, encoder.files)).encode()).hexdigest()
        source = (str(experiment.get("name") or f"sweep-{digest[:8]}") if name is None else name, text)
    else:
        source = Path(experiment).expanduser()
    flags = {"fresh": bool(fresh), "replace": bool(replace), "report": bool(report)}
    options: dict[str, object] = {"name": name, "out": Path(out).expanduser(), **flags}
    with Observer() as observer:
        return Results(_native.sweep(source, options, values, encoder.files, observer))


def load(folder: str | PathLike[str]) -> Results:
    """Opens a results folder of this or any earlier release, by its path or by its name in `results/`."""
    with Observer() as observer:
        return Results(_native.Results(Path(folder).expanduser(), observer))


class Results:
    """The results of one sweep. They are read on demand, which raises `Error` once a later sweep has replaced them."""

    def __init__(self, native: _native.Results) -> None:
        self._native = native

    @property
    def path(self) -> Path:
        return self._native.path()

    @property
    def findings(self) -> list[str]:
        """The report's findings and then their caveats, as sentences."""
        with Observer() as observer:
            return self._native.findings(observer)

    @property
    def summary(self) -> pl.DataFrame:
        """A row for each point of the grid."""
        return self.table("summary")

    @property
    def cells(self) -> pl.DataFrame:
        """A row for each combination of the variables, summarised across its seeds."""
        return self.table("cells")

    @property
    def laws(self) -> pl.DataFrame:
        """A row for each fitted law and series. Only a sweep that fits laws has this table."""
        return self.table("laws")

    def table(self, name: str) -> pl.DataFrame:
        """Reads `NAME.parquet`, such as `"lengths"`, `"jumps"` or `"checks"`."""
        import polars as pl

        with Observer() as observer:
            table = pl.read_parquet(self._native.table_path(name, observer), glob=False)
            self._native.check_unchanged(observer)
        return table

    def __repr__(self) -> str:
        return f"Results({str(self.path)!r})"

    def _repr_html_(self) -> str:
        findings = "".join(f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' for text in self.findings)
        # The class keeps Jupyter from typesetting the text between two dollar signs.
        return f'<div class="tex2jax_ignore">{findings}{self._main_plot()}</div>'

    def _main_plot(self) -> str:
        for extension, media_type in _IMAGE_TYPES.items():
            for plot in self.path.glob(f"plots/01-*.{extension}"):
                source = f"data:{media_type};base64,{base64.b64encode(plot.read_bytes()).decode()}"
                return f'<img src="{source}" alt="{html.escape(plot.stem)}" style="width: 760px; max-width: 100%">'
        return ""
