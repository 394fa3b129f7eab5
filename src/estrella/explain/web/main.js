// The controls, and what they redraw.

const story = JSON.parse($("story").textContent);
const replay = new Replay(story);
const last = replay.position;
const tree = new Tree(replay, inspect);
const lists = ["open", "closed"].map((id, i) => new List(id, story.lists[i], replay, inspect));
const stateView = new ({ board: BoardView, map: MapView }[story.view?.kind] ?? TextView)(replay);
let [wanted, timer, frame] = [0, null, null];

/** Show a node's state, and the path to it. */
function inspect(node) {
  $("state-title").textContent = node < 0 ? "State" : replay.name(node);
  $("state-sum").textContent = node < 0 ? "" : replay.sum(node);
  stateView.draw(node);
  tree.draw(node);
}

function render() {
  frame = null;
  replay.seek(wanted);
  const { sentence, threshold, contour, ...step } = replay.steps[wanted];
  const node = step.node < 0 ? (replay.present[0] ?? -1) : step.node;
  $("slider").value = wanted;
  $("position").textContent =
    `Step ${(wanted + 1).toLocaleString("en")} of ${(last + 1).toLocaleString("en")}`;
  $("sentence").textContent = sentence;
  $("threshold").textContent = threshold && `threshold ${threshold}`;
  for (const list of lists) list.show(step.node);
  drawChart(replay, contour);
  tree.arrange();
  tree.follow(node);
  inspect(node);
}

/** Go to a step. However often this is called, it is drawn once a frame. */
function go(step) {
  wanted = clamp(step, 0, last);
  frame ??= requestAnimationFrame(render);
}

function play(on) {
  clearInterval(timer);
  $("play").textContent = on ? "Pause" : "Play";
  $("sentence").ariaLive = on ? "off" : "polite";
  const speed = Number($("speed").value);
  const stride = Math.ceil(speed / 30);
  const tick = () => (go(wanted + stride), wanted === last && play(false));
  timer = on ? setInterval(tick, (1000 * stride) / speed) : null;
  if (on && wanted === last) go(0);
}

function jump(step) {
  play(false);
  go(step);
}

const keys = {
  ArrowRight: () => jump(wanted + 1),
  ArrowLeft: () => jump(wanted - 1),
  Home: () => jump(0),
  End: () => jump(last),
  " ": () => play(!timer),
};

addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.matches("button, select");
  if (!keys[event.key] || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
// A click takes no focus, so that space still plays after it.
for (const button of document.querySelectorAll("button"))
  button.onmousedown = (event) => (event.preventDefault(), focus(), document.activeElement.blur());
[$("back").onclick, $("next").onclick, $("play").onclick] = [keys.ArrowLeft, keys.ArrowRight, keys[" "]];
$("slider").oninput = () => jump($("slider").valueAsNumber);
$("speed").onchange = () => play(Boolean(timer));
addEventListener("resize", () => go(wanted));
matchMedia("(prefers-color-scheme: dark)").onchange = () => (colours.clear(), go(wanted));

for (const id of ["summary", "notice", "formula"]) $(id).textContent = story[id];
for (const item of $("legend").children)
  item.hidden = !["current", "solution", ...replay.statuses].includes(item.className);
$("note").textContent = story.view?.note ?? "";
$("slider").max = last;
$("speed").selectedIndex = [60, 400, 3000].filter((steps) => last > steps).length;
$(story.view ? "trail" : "state").hidden = true;
document.querySelector("main").className = story.view?.kind ?? "text";
render();
