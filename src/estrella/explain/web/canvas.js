// What all the drawings share.

const $ = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The style sheet's colours, by name. Clear it when the scheme changes. */
const colours = new Map();

function colour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  }
  return colours.get(name);
}

const rgb = (name) => [1, 3, 5].map((i) => parseInt(colour(name).slice(i, i + 2), 16));

/** The red, green and blue of contour `k`, out of `count`. */
function contourColour(k, count) {
  const t = count > 1 ? (2 * k) / (count - 1) : 0;
  const [from, to] = (t < 1 ? ["low-f", "middle-f"] : ["middle-f", "high-f"]).map(rgb);
  return from.map((value, i) => Math.round(value + (to[i] - value) * (t < 1 ? t : t - 1)));
}

/** Clear a canvas, fit it to its box, and return a pen that counts in CSS pixels. */
function penFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const family = getComputedStyle(canvas).fontFamily;
  const centred = { textAlign: "center", textBaseline: "middle" };
  return Object.assign(pen, centred, { lineJoin: "round", lineCap: "round", width, height, family });
}

/** Write centred text, cut short to fit `room`; with a `halo`, legibly over lines. */
function write(pen, text, x, y, { size = 12, bold, ink = colour("ink"), room = 150, halo } = {}) {
  pen.font = `${bold ? "bold " : ""}${size}px ${pen.family}`;
  const excess = pen.measureText(text).width / room;
  if (excess > 1.3) text = `${text.slice(0, (1.2 * text.length) / excess - 1)}…`;
  if (halo) {
    [pen.strokeStyle, pen.lineWidth] = [colour("panel"), 3];
    pen.strokeText(text, x, y, room);
  }
  pen.fillStyle = ink;
  pen.fillText(text, x, y, room);
}

/** Fill and outline whatever `trace` adds to the path. */
function shape(pen, { fill, line, width = 1, dash = [] }, trace) {
  pen.beginPath();
  trace();
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  if (line) {
    [pen.strokeStyle, pen.lineWidth] = [line, width];
    pen.setLineDash(dash);
    pen.stroke();
    pen.setLineDash([]);
  }
}

function segment(pen, [x0, y0], [x1, y1]) {
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
}

/** How a node looks, by its status. Each differs by more than its colour. */
function look(status) {
  if (status === "path") return { fill: colour("closed-fill"), line: colour("current"), width: 1.5 };
  const width = { open: 1.5, closed: 1, current: 3, solution: 2.5 }[status];
  if (!width) return { fill: colour("panel"), line: colour("faint"), dash: [3, 4] };
  return { fill: colour(`${status}-fill`), line: colour(status), width };
}
