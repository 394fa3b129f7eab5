// The search tree, with a camera that follows the current node.

const [GAP, LINK] = [10, 36]; // The pixels between neighbours, and between levels.
const [READABLE, DOTS] = [0.68, 0.3]; // Below these scales, text is hard to read, and left out.

class Tree {
  constructor(replay, choose) {
    const { view, names } = replay.story;
    const count = replay.nodes.parent.length;
    this.replay = replay;
    [this.x, this.leaves, this.left] = [0, 0, 0].map(() => new Float64Array(count));
    this.depth = new Int32Array(count);
    replay.nodes.origin.forEach((p, n) => (this.depth[n] = p < 0 ? 0 : this.depth[p] + 1));

    const [columns, rows] = view?.kind === "board" ? boardSize(view) : [Infinity, 0];
    this.unit = columns * rows <= 130 ? Math.min(18, 108 / columns) : 0;
    this.named = view?.places?.length < columns * rows; // A net has a corner free for its name.
    const longest = (most, n) =>
      Math.max(most, replay.sum(n).length, this.unit ? 0 : names[replay.nodes.state[n]].length);
    const letters = [...this.depth.keys()].reduce(longest, 0);
    this.width = Math.max(clamp(6.4 * letters + 14, 64, 150), this.unit && this.unit * columns + 14);
    this.height = this.unit ? this.unit * rows + 32 : 44;
    this.camera = { x: 0, y: 0, scale: 1 };
    this.listen($("tree"), choose);
  }

  /** Give each leaf that is present a column, and centre each parent over its own. */
  arrange() {
    const {
      x,
      leaves,
      left,
      replay: {
        present,
        nodes: { origin: parent },
      },
    } = this;
    let [columns, rows] = [0, 1];
    leaves.fill(0);
    for (const n of present.toReversed()) {
      leaves[n] ||= 1;
      if (parent[n] >= 0) leaves[parent[n]] += leaves[n];
    }
    for (const n of present) {
      if (parent[n] < 0) left[n] = (columns += leaves[n]) - leaves[n];
      else left[n] = (left[parent[n]] += leaves[n]) - leaves[n];
      x[n] = (left[n] + leaves[n] / 2) * (this.width + GAP);
      rows = Math.max(rows, this.depth[n] + 1);
    }
    this.extent = [columns * (this.width + GAP) + 12, rows * (this.height + LINK) - LINK + 24];
  }

  /** Show the whole tree if it can be read so, or else the part around `node`. */
  follow(node) {
    const { clientWidth, clientHeight } = $("tree");
    const [width, height] = this.extent;
    const fit = Math.min(clientWidth / width, clientHeight / height, 1.15);
    const scale = this.whole ? fit : (this.chosenScale ?? (fit >= READABLE ? fit : 0.85));
    // A tree of dots is squeezed sideways only, so that its levels stay apart.
    const tall = scale < DOTS && this.whole ? Math.min(clientHeight / height, 1) : scale;
    const [across, down] = [clientWidth / scale / 2, clientHeight / tall / 2];
    const [x, y] = node < 0 ? [0, 0] : this.position(node);
    this.camera = {
      scale,
      tall,
      x: width <= 2 * across + 1 ? width / 2 : clamp(x, across, width - across),
      y: Math.max(down, Math.min(y + LINK / 2, height - down)),
    };
  }

  position(n) {
    return [this.x[n] + 6, 12 + this.height / 2 + this.depth[n] * (this.height + LINK)];
  }

  onScreen(pen, n) {
    const [[x, y], { camera }] = [this.position(n), this];
    return [pen.width / 2 + (x - camera.x) * camera.scale, pen.height / 2 + (y - camera.y) * camera.tall];
  }

  draw(current = this.current) {
    const pen = penFor($("tree"));
    const { present, nodes } = this.replay;
    const [dots, reach] = [this.camera.scale < DOTS, Math.max(this.width, this.height) * this.camera.scale];
    const spots = new Map(); // Of the nodes that fall on one spot, one will do.
    for (const n of present) {
      const [x, y] = this.onScreen(pen, n);
      const inside = x > -reach && x < pen.width + reach && y > -reach && y < pen.height + reach;
      if (inside) spots.set(~~(x / 3) + 4096 * ~~(y / 3), [n, x, y]);
    }
    [this.current, this.visible] = [current, [...spots.values()]];
    const linked = dots ? this.visible.map(([n]) => n) : present;
    shape(pen, { line: colour("edge") }, () => linked.forEach((n) => this.link(pen, n)));
    const [lit, path] = [look(nodes.solution[current] ? "solution" : "current"), this.replay.pathTo(current)];
    shape(pen, { line: lit.line, width: 2.5 }, () => path.forEach((n) => this.link(pen, n)));
    for (const [n, x, y] of this.visible) this.drawNode(pen, n, x, y);
    if (dots && path.length) shape(pen, lit, () => pen.arc(...this.onScreen(pen, current), 5, 0, 7));
  }

  /** Trace the line from a node's parent, if it crosses the canvas. */
  link(pen, n) {
    const [parent, { scale }] = [this.replay.nodes.parent[n], this.camera];
    if (parent < 0) return;
    const [[x0, y0], [x1, y1]] = [this.onScreen(pen, parent), this.onScreen(pen, n)];
    if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > pen.width || y1 < 0 || y0 > pen.height) return;
    if (scale < DOTS) return segment(pen, [x0, y0], [x1, y1]);
    const [from, to] = [x0, x1].map((x) => clamp(x, -50, pen.width + 50));
    const [middle, bend] = [(y0 + y1) / 2, Math.min(Math.abs(to - from) / 2, 8 * scale)];
    pen.moveTo(from, y0);
    pen.arcTo(from, middle, to, middle, bend);
    pen.arcTo(to, middle, to, y1, bend);
    pen.lineTo(to, y1);
  }

  drawNode(pen, n, x, y) {
    const {
      width,
      height,
      unit,
      replay,
      camera: { scale },
    } = this;
    const status = replay.kind(n);
    const style = look(
      n === this.current && ["open", "closed", "path"].includes(status) ? "current" : status,
    );
    if (scale < DOTS) {
      const [across, down] = [Math.max(width * scale, 2), Math.max(height * scale, 3)];
      pen.fillStyle = style.line;
      pen.fillRect(x - across / 2, y - down / 2, across, down);
      return;
    }
    if (n === this.current && style.dash)
      Object.assign(style, { line: colour("current"), width: 2.5, dash: [4, 6] });
    pen.save();
    pen.translate(x, y);
    pen.scale(scale, scale);
    shape(pen, style, () =>
      pen.roundRect(-width / 2, -height / 2, width, height, status === "solution" ? 16 : 6),
    );
    const text = { room: width - 10, ink: colour(style.dash ? "faint" : "ink") };
    write(pen, replay.sum(n), 0, height / 2 - 12, text);
    if (style.dash) pen.globalAlpha = unit ? 0.5 : 1;
    if (unit) drawBoard(pen, replay.story.view, replay.story.view.marks[replay.nodes.state[n]], 0, -9, unit);
    else write(pen, replay.name(n), 0, -8, { ...text, size: 13, bold: !style.dash });
    if (unit && this.named) {
      write(pen, replay.name(n), width / 4 - 2, 15 - height / 2, {
        ...text,
        bold: true,
        room: width / 2 - 6,
      });
    }
    if (status === "dropped" || status === "replaced") {
      pen.globalAlpha = 1;
      write(pen, "×", width / 2 - 7, 2 - height / 2, { size: 22, bold: true, halo: true });
    }
    pen.restore();
  }

  /** Zoom about a point, given from the middle of the canvas. */
  zoom(factor, dx = 0, dy = 0) {
    const { camera } = this;
    const scale = (this.chosenScale = clamp(camera.scale * factor, 0.02, 3));
    camera.x += dx / camera.scale - dx / scale;
    camera.y += dy / camera.tall - dy / scale;
    camera.scale = camera.tall = scale;
    $("whole").ariaPressed = this.whole = false;
    this.draw();
  }

  listen(canvas, choose) {
    let [last, travel] = [null, 0];
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      [last, travel] = [event, 0];
    };
    canvas.onpointermove = (event) => {
      if (!last || !event.buttons || !event.isPrimary) return;
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      this.camera.x -= dx / this.camera.scale;
      this.camera.y -= dy / this.camera.tall;
      [last, travel] = [event, travel + Math.hypot(dx, dy)];
      this.draw();
    };
    canvas.onclick = ({ offsetX, offsetY }) => {
      const [across, down] = [this.width, this.height].map((side) =>
        Math.max((side * this.camera.scale) / 2, 4),
      );
      const hit = this.visible.find(
        ([, x, y]) => Math.abs(x - offsetX) < across && Math.abs(y - offsetY) < down,
      );
      if (hit && travel < 5) choose(hit[0]);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const [dx, dy] = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
      this.zoom(Math.exp(-event.deltaY / 400), dx, dy);
    };
    $("zoom-in").onclick = () => this.zoom(1.4);
    $("zoom-out").onclick = () => this.zoom(1 / 1.4);
    $("whole").onclick = () => {
      $("whole").ariaPressed = this.whole = !this.whole;
      this.chosenScale = undefined;
      this.follow(this.current);
      this.draw();
    };
  }
}
