"use strict";

const { fontFamily } = getComputedStyle(document.body);
// fixedrange disables zooming and panning, so that a touch gesture scrolls the page.
const axisDefaults = {
  automargin: true, fixedrange: true, gridcolor: "#e8ebf0", zerolinecolor: "#8993a2", ticklabelstandoff: 6,
  title: { standoff: 10, font: { size: 12.5 } },
};
const template = {
  data: { scatter: [{ marker: { size: 8 }, line: { width: 2 } }] },
  layout: {
    font: { family: fontFamily, size: 12.5, color: "#5d6878" },
    margin: { l: 8, r: 16, t: 8, b: 8 },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: {
      bgcolor: "#fff", bordercolor: "#ccd2db", align: "left", font: { family: fontFamily, color: "#1b2433" },
    },
    xaxis: { ...axisDefaults, tickangle: 0 },
    yaxis: axisDefaults,
  },
};

const printMedia = matchMedia("print");

// Render `plot` once its width is nonzero, and again when the width changes: on a tab switch, a resize or printing.
function renderPlot(plot) {
  const width = plot.clientWidth;
  if (!width) return;
  // Plotly animates the resize of a Sankey diagram, and printing does not wait for it, so CSS zoom scales it instead.
  const isScaled = printMedia.matches && plot.data?.[0].type === "sankey";
  if (plot.layout) plot.firstChild.style.zoom = isScaled ? width / plot.layout.width : 1;
  if (isScaled || width === plot.layout?.width) return;
  const nticks = Math.max(5, Math.round(width / 100));
  if (plot.layout) return Plotly.relayout(plot, { width, "xaxis.nticks": nticks });
  const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
  const xaxis = { ...layout.xaxis, nticks };
  Plotly.newPlot(plot, data, { ...layout, width, xaxis, template }, { displayModeBar: false });
}

const plots = document.querySelectorAll(".plot");
const resizeObserver = new ResizeObserver((entries) => entries.forEach((entry) => renderPlot(entry.target)));
plots.forEach((plot) => resizeObserver.observe(plot));
printMedia.addEventListener("change", () => plots.forEach(renderPlot));

function addClickHandler(selector, handler) {
  document.querySelectorAll(selector).forEach((button) => button.addEventListener("click", () => handler(button)));
}

addClickHandler(".show-all", (button) => {
  button.parentElement.classList.remove("truncated");
  button.remove();
});

addClickHandler(".tab-list button", (selectedTab) => {
  const panels = selectedTab.closest(".tabs").querySelectorAll(".tab-panel");
  [...selectedTab.parentElement.children].forEach((tab, index) => {
    tab.setAttribute("aria-pressed", tab === selectedTab);
    panels[index].hidden = tab !== selectedTab;
  });
});

addClickHandler(".legend button", (button) => {
  const visible = button.getAttribute("aria-pressed") === "false";
  button.setAttribute("aria-pressed", visible);
  Plotly.restyle(button.closest("figure").querySelector(".plot"), { visible }, [Number(button.value)]);
});

const navigationLinks = document.querySelectorAll("nav a");
const sectionObserver = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => {
    navigationLinks.forEach((link) => link.classList.toggle("current", link.hash === `#${target.id}`));
  }),
  { rootMargin: "-20% 0px -79% 0px" },
);
document.querySelectorAll("section").forEach((section) => sectionObserver.observe(section));
