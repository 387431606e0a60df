// Draws the page's plotly figures from the JSON inside each, one at a time so that it stays usable.
(async () => {
  const plots = [...document.querySelectorAll(".plot")].map((plot) => {
    const figure = JSON.parse(plot.firstElementChild.textContent);
    const layout = (figure.layout ??= {});
    const height = layout.height ?? layout.template?.layout?.height ?? 450;
    // On a touch screen, dragging must scroll the page and not zoom the figure.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    plot.style.height = `${height}px`;
    const frame = plot.parentElement;
    const fit = () => {
      const scale = Math.min(1, frame.clientWidth / plot.offsetWidth);
      plot.style.transform = `scale(${scale})`;
      frame.style.height = `${height * scale}px`;
    };
    return { plot, figure, fit };
  });
  for (const { plot, figure, fit } of plots) {
    plot.replaceChildren();
    // Plotly measures text as it draws, so the figure shrinks only afterwards.
    await Plotly.newPlot(plot, { ...figure, config: { responsive: true, displaylogo: false } });
    fit();
    addEventListener("resize", fit);
    await new Promise((resolve) => setTimeout(resolve));
  }
})();
