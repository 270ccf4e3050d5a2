// Plays the frames that tdviz has drawn. It computes no estimate and no layout.
"use strict";

const FRAME_DURATION_MS = 900;
const PICTURE_STYLE = `<style>
  svg { display: block; width: 100%; height: auto; }
  text { font-family: "DejaVu Sans", Verdana, sans-serif; white-space: pre; }
</style>`;

const getElement = (id) => document.getElementById(id);
const stops = JSON.parse(getElement("data").textContent);
const figures = [...document.querySelectorAll("figure")];
// `hides`: each update waits for Reveal. `isCovered`: this one waits. `hidesCard`: as the stop was saved.
const state = { stop: null, content: null, run: null, index: 0, hides: false, isCovered: false, hidesCard: false };
let requestedStop = 0;
let playTimer = null;

async function decodeContent(stop) {
  const bytes = Uint8Array.from(atob(stop.content), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function openStop(index) {
  if (index < 0 || index >= stops.length) return;
  requestedStop = index;
  setPlaying(false);
  const stop = stops[index];
  const content = await decodeContent(stop);
  if (index !== requestedStop) return;
  const run = content.runs.find((each) => each.learner === stop.learner);
  Object.assign(state, { stop, content, index: stop.start, hides: false, isCovered: false });
  state.hidesCard = stop.hidesCard;
  getElement("title").textContent = stop.title;
  getElement("caption").textContent = stop.caption;
  getElement("stops").selectedIndex = index;
  getElement("previous").ariaDisabled = index === 0;
  getElement("next").ariaDisabled = index === stops.length - 1;
  getElement("timeline").max = stop.steps.length - 1;
  getElement("transport").hidden = stop.steps.length < 2;
  selectRun(run);
}

function listFirstRuns() {
  const runs = state.content.runs;
  return runs.filter((run) => run === runs.find((each) => each.learner === run.learner));
}

function showChoices(id, runs, getLabel, isSelected, getColor) {
  const group = getElement(id);
  const hadFocus = group.contains(document.activeElement);
  const buttons = runs.map((run) => {
    const button = document.createElement("button");
    button.textContent = getLabel(run);
    button.ariaPressed = isSelected(run);
    button.style.setProperty("--color", getColor(run));
    button.onclick = () => selectRun(run);
    return button;
  });
  group.replaceChildren(...buttons);
  group.hidden = !runs.length;
  if (hadFocus) buttons[runs.findIndex(isSelected)]?.focus();
}

function selectRun(run) {
  state.run = run;
  const isSameLearner = (each) => each.learner === run.learner;
  const variants = state.content.runs.filter((each) => isSameLearner(each) && each.alpha);
  showChoices("methods", listFirstRuns(), (each) => each.name, isSameLearner, (each) => each.color);
  showChoices("alphas", variants, (each) => each.alpha, (each) => each === run, () => "");
  showFrame();
}

function selectNextMethod() {
  const runs = listFirstRuns();
  const index = runs.findIndex((each) => each.learner === state.run.learner);
  selectRun(runs[(index + 1) % runs.length]);
}

function showFrame() {
  const { stop, content, run, index } = state;
  const frame = run.frames[index];
  const hasCard = "card" in frame.parts;
  const isCovered = (state.isCovered &&= index > 0 && hasCard);
  const shown = isCovered ? run.frames[index - 1] : frame;
  for (const figure of figures) {
    const slot = figure.dataset.slot;
    const part = (slot === "experience" ? frame : shown).parts[slot];
    figure.hidden = !part || (slot === "card" && (isCovered || state.hidesCard));
    if (figure.hidden) continue;
    const image = figure.querySelector("[role=img]");
    // A shadow root keeps the identifiers of one picture's clip paths apart from another's.
    const root = image.shadowRoot ?? image.attachShadow({ mode: "open" });
    root.innerHTML = PICTURE_STYLE + part.svg.map((chunk) => content.chunks[chunk]).join("");
    const title = run.titles[slot];
    image.ariaLabel = title ? `${title}. ${shown.estimates}` : part.text;
    const caption = figure.querySelector("figcaption");
    if (caption) caption.textContent = title === "Diagram" ? "" : title;
  }
  const isAlone = !("tabs" in frame.parts || "experience" in frame.parts);
  getElement("side").hidden = isAlone;
  document.querySelector("main").classList.toggle("alone", isAlone && !hasCard);
  getElement("question").hidden = !isCovered && !state.hidesCard;
  getElement("question").firstElementChild.textContent = isCovered ? `${frame.question} What changes at this step?` : "";
  getElement("reveal").textContent = isCovered ? "Reveal" : "Show the update rule";
  getElement("estimates").textContent = shown.estimates;
  getElement("position").textContent = frame.position;
  getElement("timeline").value = index;
  getElement("timeline").ariaValueText = frame.position;
  getElement("back").ariaDisabled = index === 0;
  getElement("step").ariaDisabled = index === stop.steps.length - 1 && !isCovered;
  getElement("hide").ariaPressed = state.hides;
  getElement("hide").hidden = !hasCard || stop.steps.length < 2;
}

function goToFrame(index) {
  if (index < 0 || index >= state.stop.steps.length) return;
  state.index = index;
  state.isCovered = state.hides;
  showFrame();
}

function revealUpdate() {
  state.isCovered = state.hidesCard = false;
  showFrame();
}

function stepForward() {
  if (state.isCovered) revealUpdate();
  else goToFrame(state.index + 1);
}

function toggleHiding() {
  state.hides = state.isCovered = !state.hides;
  showFrame();
}

function setPlaying(isPlaying) {
  clearInterval(playTimer);
  playTimer = null;
  getElement("play").textContent = isPlaying ? "Pause" : "Play";
  if (!isPlaying) return;
  const isAtEnd = () => state.index === state.stop.steps.length - 1 && !state.isCovered;
  const advance = () => {
    stepForward();
    if (isAtEnd()) setPlaying(false);
  };
  playTimer = setInterval(advance, FRAME_DURATION_MS);
  if (isAtEnd()) goToFrame(0);
  else advance();
}

function pauseBefore(action) {
  return () => {
    setPlaying(false);
    action();
  };
}

const actions = {
  previous: () => openStop(requestedStop - 1),
  next: () => openStop(requestedStop + 1),
  back: pauseBefore(() => goToFrame(state.index - 1)),
  step: pauseBefore(stepForward),
  play: () => setPlaying(playTimer === null),
  hide: toggleHiding,
  reveal: revealUpdate,
};
const actionsByKey = {
  PageUp: actions.previous,
  PageDown: actions.next,
  ArrowLeft: actions.back,
  ArrowRight: actions.step,
  " ": actions.play,
  h: actions.hide,
  m: selectNextMethod,
};

for (const [id, action] of Object.entries(actions)) getElement(id).onclick = action;
getElement("timeline").oninput = pauseBefore(() => goToFrame(getElement("timeline").valueAsNumber));
getElement("stops").onchange = (event) => openStop(event.target.selectedIndex);
getElement("stops").append(...stops.map((stop, index) => new Option(`${index + 1} / ${stops.length} · ${stop.title}`)));
document.querySelector("nav").hidden = stops.length < 2;
document.addEventListener("keydown", (event) => {
  const action = actionsByKey[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const pressesButton = event.key === " " && event.target.matches("button:focus-visible, select");
  if (!action || !state.run || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
openStop(0);
