// Puts the page together.

function addSection(id, title, count, hint, body) {
  if (count === 0) return;
  const heading = element("h2", {}, title, element("span", { className: "quiet" }, hint));
  byId("sections").append(element("section", { id }, heading, body));
  byId("contents").append(
    element(
      "a",
      { href: `#${id}` },
      title,
      element("span", { className: "quiet" }, formatCount(count)),
    ),
  );
}

function addCards(id, title, cards, hint = "") {
  addSection(id, title, cards.length, hint, element("div", { className: "cards" }, cards));
}

function addRunSwitches() {
  const switchRuns = (isOn) => changeView({ isOn: content.runs.map(isOn) });
  content.runs.forEach((name, run) => {
    const box = element("input", { type: "checkbox", checked: true });
    box.style.accentColor = content.colours[run];
    box.onchange = () => switchRuns((_, other) => (other === run ? box.checked : view.isOn[other]));
    watchers.push(() => (box.checked = view.isOn[run]));
    byId("runs").append(element("label", {}, box, name));
  });
  byId("all-runs").onclick = () => switchRuns(() => true);
  byId("no-runs").onclick = () => switchRuns(() => false);
  byId("filter").hidden = content.runs.length <= 8;
  byId("filter").oninput = ({ target }) => switchRuns((name) => name.includes(target.value));
}

function addScalarOptions() {
  byId("scalar-options").hidden = content.scalars.tags.length === 0;
  byId("smoothing").oninput = ({ target }) => {
    byId("smoothing-value").value = target.value;
    changeView({ smoothing: Number(target.value) });
  };
  byId("x-axis").onchange = ({ target }) => changeView({ xAxis: target.value });
  byId("log").onchange = ({ target }) => changeView({ log: target.checked });
}

document.title = byId("title").textContent = content.title;
byId("written").textContent = `Written ${content.written}`;
addCards("scalars", "Scalars", scalarCards(), "Drag to zoom, double-click to zoom out");
addSection(
  "trials",
  "Trials",
  content.trials.run.length,
  "With each metric's last value",
  trialsTable(content.trials),
);
addCards("histograms", "Histograms", content.histograms.map(histogramCard));
addCards("pr-curves", "PR curves", prCurveCards());
addCards("images", "Images", content.images.map(imageCard));
addCards("audio", "Audio", content.audio.map(audioCard));
addCards("text", "Text", content.text.map(textCard));
byId("sections").append(
  element(
    "footer",
    {},
    content.notes.map((note) => element("p", {}, note)),
  ),
);
addRunSwitches();
addScalarOptions();
