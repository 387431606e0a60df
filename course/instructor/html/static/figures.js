// Draws each element that holds a gzipped plotly figure. The figures are students' data.
"use strict";

function inflate(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

function harmless(key, value) {
  if (key === "__proto__") return undefined;
  if (typeof value !== "string") return value;
  if (key === "source" && !value.startsWith("data:image/")) return undefined;
  // A browser keeps only a few WebGL canvases alive, and blanks the rest.
  if (key === "type" && value === "scattergl") return "scatter";
  return value;
}

function pageTheme(element) {
  const colour = (name) => getComputedStyle(element).getPropertyValue(name);
  const axis = { gridcolor: colour("--line"), zerolinecolor: colour("--soft"), automargin: true };
  const layout = {
    font: { color: colour("--text"), family: colour("font-family"), size: 13 },
    colorway: [colour("--accent")],
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { t: 16, r: 16, b: 48, l: 48 },
    dragmode: false,
    xaxis: axis,
    yaxis: axis,
  };
  return { layout };
}

async function draw(element) {
  const { data, layout = {}, frames } = JSON.parse(await inflate(element.dataset.figure), harmless);
  if (data.some((trace) => /^(choropleth|(scatter|density)(geo|map))/.test(trace.type))) {
    throw new Error("a map needs the network");
  }
  if (element.classList.contains("themed")) layout.template = pageTheme(element);
  if (layout.width > element.clientWidth) delete layout.width;
  element.style.height = `${layout.height ?? layout.template?.layout?.height ?? 450}px`;
  // Text in a figure may hold links, which would not show where they lead.
  element.onclick = (event) => void (event.target.closest("a") && event.preventDefault());
  const config = { responsive: true, displayModeBar: false, typesetMath: false };
  await Plotly.newPlot(element, { data, layout, frames, config });
}

async function drawAll(selector) {
  for (const element of document.querySelectorAll(selector)) {
    await draw(element).catch((error) => {
      element.style.height = "auto";
      element.ariaLabel = element.textContent = `This figure cannot be drawn: ${error.message}.`;
    });
  }
}

const drawn = new Promise((go) => addEventListener("DOMContentLoaded", go)).then(async () => {
  if (!window.Plotly) (0, eval)(await inflate(document.querySelector("script#plotly").text));
  await drawAll("[data-figure]");
  document.body.dataset.drawn = "";
  matchMedia("(prefers-color-scheme: dark)").onchange = () => drawAll(".themed[data-figure]");
});
