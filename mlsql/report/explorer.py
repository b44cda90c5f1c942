"""The explorer: the report's panels on live queries, served by Shiny to this machine alone."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from shiny import App, reactive, render, ui

from mlsql import library
from mlsql.errors import Error
from mlsql.output.files import write_rows
from mlsql.quoting import literal
from mlsql.report.page import overview_html, part, table_html
from mlsql.report.panels import PANELS
from mlsql.udfs.distances import DISTANCES
from mlsql.udfs.linkage import LINKAGES

_PICKABLE = {"labelsets": "Click a labelset to see its instances.", "confusion": "Click a cell to see its instances."}
_DRAW = """<script>drawCharts(({labels, actual, predicted, row}) => {
  if (labels || row) Shiny.setInputValue("picked", {labels, actual, predicted}, {priority: "event"});
});</script>"""


def _or_message(build: Callable[[], Any]) -> Any:
    try:
        return ui.HTML(build())
    except Error as error:
        return ui.HTML(part("problem", str(error)))


def _controls(dataset: Any) -> list[Any]:
    controls = []
    if dataset.KIND == "labels":
        measures = sorted(measure.name for measure in library.measures())
        controls += [
            ui.input_select("measure", "Measure", measures, selected="jaccard"),
            ui.input_select("distance", "Distance", measures, selected="jaccard"),
        ]
    if dataset.KIND == "corpus":
        schemes = dataset.database.engine.value("SELECT _ml_schemes()")
        controls += [
            ui.input_select("scheme", "Weighting scheme", schemes),
            ui.input_select("distance", "Distance", DISTANCES, selected="cosine"),
        ]
    if controls:
        usual = "average" if dataset.KIND == "labels" else "ward.D2"
        controls += [
            ui.input_select("linkage", "Linkage", LINKAGES, selected=usual),
            ui.input_numeric("k", "Clusters (k)", 2, min=1),
        ]
    return [
        *controls,
        ui.input_select("table", "Table", dataset.view_names()),
        ui.download_button("download", "Download as CSV"),
    ]


class _LiveChoices:
    """Reads a control only when a panel asks for it, so that a change redraws just the panels that use it."""

    def __init__(self, inputs: Any) -> None:
        self._inputs = inputs

    def __getattr__(self, name: str) -> Any:
        return self._inputs[name]()


def _picked_instances(dataset: Any, picked: dict[str, Any]) -> tuple[Any, str]:
    if dataset.KIND == "predictions":
        actual, predicted = picked.get("actual"), picked.get("predicted")
        return dataset.errors(actual, predicted), f"Actual {actual or '(none)'}, predicted {predicted or '(none)'}"
    labels = [str(label) for label in picked.get("labels") or []]
    instances = dataset.filter(f"labels = {literal(labels)}::VARCHAR[]").instances()
    return instances, f"Instances with exactly {', '.join(labels) or 'no label'}"


def _serve(datasets: dict[str, Any], downloads: Path, inputs: Any, outputs: Any) -> None:
    picked: reactive.Value[dict[str, Any] | None] = reactive.value(None)

    def whole() -> Any:
        return datasets[inputs.dataset()]

    def chosen() -> Any:
        return whole().filter(inputs.filter()) if inputs.filter().strip() else whole()

    @reactive.effect
    def remember_pick() -> None:
        picked.set(inputs.picked())

    @reactive.effect
    def reset_for_dataset() -> None:
        whole()
        picked.set(None)
        ui.update_text("filter", value="")

    @render.ui
    def controls() -> Any:
        return _controls(whole())

    @render.ui
    def body() -> Any:
        try:
            chosen()
        except Error as error:
            return ui.HTML(part("problem", f"The filter cannot be used. {error}"))
        names = [
            name
            for panel in PANELS[whole().KIND]
            for name in [f"{whole().KIND}_{panel}", *["instances"] * (panel in _PICKABLE)]
        ]
        return [ui.output_ui(name) for name in ["overview", *names, "rows"]]

    @render.ui
    def overview() -> Any:
        return _or_message(lambda: overview_html(chosen()))

    @render.ui
    def instances() -> Any:
        pick = picked()
        return pick and _or_message(lambda: table_html(*_picked_instances(chosen(), pick), 50))

    @render.ui
    def rows() -> Any:
        return _or_message(lambda: table_html(chosen().view(inputs.table()), inputs.table()))

    @render.download_button(filename=lambda: f"{whole().name}_{inputs.table()}.csv")
    def download() -> Iterator[bytes]:
        with tempfile.TemporaryDirectory(dir=downloads) as folder:
            write_rows(chosen().view(inputs.table()), path := Path(folder, "rows.csv"), "csv")
            with path.open("rb") as file:
                yield from iter(lambda: file.read(1 << 20), b"")

    def add_panel(kind: str, name: str) -> None:
        def build() -> str:
            drawing = PANELS[kind][name](chosen(), _LiveChoices(inputs)) if kind == whole().KIND else None  # type: ignore[arg-type]
            if drawing is None:
                return ""
            return f"{part('panel', name, drawing._replace(note=_PICKABLE.get(name, drawing.note)))}{_DRAW}"

        @outputs(id=f"{kind}_{name}")
        @render.ui
        def panel() -> Any:
            return _or_message(build)

    for kind, panels in PANELS.items():
        for name in panels:
            add_panel(kind, name)


def _for_this_machine(app: App, port: int) -> Callable[..., Any]:
    """Refuses requests made in another site's name, which a web page could otherwise send from the user's browser."""
    hosts = {f"{host}:{port}".encode() for host in ("127.0.0.1", "localhost")}

    async def guarded(scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = dict(scope.get("headers", []))
        host = headers.get(b"host")
        if scope["type"] == "lifespan" or (
            host in hosts and headers.get(b"origin", b"http://" + host) == b"http://" + host
        ):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send({"type": "http.response.start", "status": 403, "headers": []})
            await send({"type": "http.response.body", "body": b""})

    return guarded


def explorer(datasets: list[Any], downloads: Path, port: int) -> Callable[..., Any]:
    """The ASGI application. A filter is SQL, so the database loses its access to files, but for the downloads."""
    by_name = {dataset.name: dataset for dataset in datasets}
    datasets[0].database.engine.is_pristine = False
    datasets[0].database.engine.run(
        f"SET allowed_directories = [{literal(downloads)}]; SET enable_external_access = false; "
        "SET lock_configuration = true"
    )
    sidebar = ui.sidebar(
        ui.input_select("dataset", "Dataset", list(by_name)),
        ui.input_text("filter", "Filter (SQL; press Enter)", placeholder="language = 'pt'", update_on="blur"),
        ui.output_ui("controls"),
        width=270,
    )
    page = ui.page_sidebar(
        sidebar,
        ui.head_content(ui.HTML(part("head"))),
        ui.div(ui.output_ui("body"), class_="explorer"),
        title="mlsql explorer",
        fillable=True,
    )
    return _for_this_machine(App(page, lambda inputs, outputs, _: _serve(by_name, downloads, inputs, outputs)), port)
