// A state as a board or a cube's net.

/** Dark ink, or white on a dark colour. */
function inkOn(fill) {
  const [red, green] = [1, 3].map((i) => parseInt(fill.slice(i, i + 2), 16));
  return red + 3 * green < 400 ? "#ffffff" : "#1c2029";
}

/** The number of squares across and down. */
function boardSize({ places }) {
  return [1, 0].map((axis) => Math.max(...places.map((place) => place[axis])) + 1);
}

/** Draw a state, centred on x and y. Squares that differ from `before` are ringed. */
function drawBoard(pen, view, marks, x, y, unit, before) {
  const [columns, rows] = (view.size ??= boardSize(view));
  view.places.forEach(([row, column], i) => {
    const mark = marks[i];
    if (mark === view.blank) return;
    const [cx, cy] = [x + (column + 0.5 - columns / 2) * unit, y + (row + 0.5 - rows / 2) * unit];
    const fill = view.colours[mark] ?? colour(view.goal[i] === mark ? "placed" : "tile");
    const moved = before && before[i] !== mark;
    const line = moved
      ? colour(view.colours[mark] ? "ink" : "current")
      : view.colours[mark]
        ? "#00000066"
        : "#00000026";
    const side = 0.9 * unit;
    shape(pen, { fill, line, width: moved ? clamp(unit / 16, 1.5, 4) : 0.5 }, () =>
      pen.roundRect(cx - side / 2, cy - side / 2, side, side, unit / 9),
    );
    const size = Math.max(0.45 * unit, Math.min(0.72 * unit, 12));
    if (size >= 7) write(pen, `${mark}`, cx, cy + size / 16, { size, ink: inkOn(fill), room: side });
  });
}

class BoardView {
  constructor(replay) {
    this.replay = replay;
  }

  draw(node) {
    const { story, nodes } = this.replay;
    const pen = penFor($("state"));
    const [columns, rows] = boardSize(story.view);
    const unit = Math.min((pen.width - 32) / columns, (pen.height - 24) / rows, 90);
    const [marks, before] = [node, nodes.parent[node]].map((n) => story.view.marks[nodes.state[n]]);
    if (marks) drawBoard(pen, story.view, marks, pen.width / 2, pen.height / 2 - 2, unit, before);
  }
}

/** Any other state, as text at the end of the path to it. */
class TextView {
  constructor(replay) {
    this.replay = replay;
  }

  draw(node) {
    const path = this.replay.pathTo(node);
    const shown = path.slice(-50);
    $("trail").start = path.length - shown.length;
    $("trail").replaceChildren(...shown.map((n) => element("li", this.replay.name(n))));
    $("trail").scrollTop = $("trail").scrollHeight;
  }
}
