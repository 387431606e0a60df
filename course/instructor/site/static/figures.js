// Draws the page's plotly figures from the JSON inside each, one at a time so that it stays usable.
(async () => {
  for (const plot of document.querySelectorAll(".plot")) {
    const figure = JSON.parse(plot.firstElementChild.textContent);
    plot.replaceChildren();
    await Plotly.newPlot(plot, { ...figure, config: { responsive: true, displaylogo: false } });
    await new Promise((resolve) => setTimeout(resolve));
  }
})();
