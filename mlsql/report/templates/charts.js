// Draws each chart that still holds its specification. `onPick` is given the row behind a clicked mark.
function drawCharts(onPick) {
  for (const holder of document.querySelectorAll(".chart > script")) {
    const chart = holder.parentElement;
    const specification = JSON.parse(holder.textContent);
    holder.remove();
    vegaEmbed(chart, specification, { renderer: "svg", actions: false }).then(({ view }) => {
      chart.classList.add("drawn");
      view.addEventListener("click", (event, mark) => onPick && mark && mark.datum && onPick(mark.datum));
    });
  }
}
