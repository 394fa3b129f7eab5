// The search tree, with a camera that follows the current node.

const [GAP, LINK, READABLE] = [10, 36, 0.68];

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
    const longest = (most, n) => Math.max(most, replay.sum(n).length, this.unit ? 0 : names[replay.nodes.state[n]].length);
    const letters = [...this.depth.keys()].reduce(longest, 0);
    this.width = Math.max(clamp(6.4 * letters + 14, 64, 150), this.unit && this.unit * columns + 14);
    this.height = this.unit ? this.unit * rows + 32 : 44;
    this.camera = { x: 0, y: 0, scale: 1 };
    this.listen($("tree"), choose);
  }

  /** Give each leaf that is present a column, and centre each parent over its own. */
  arrange() {
    const { x, leaves, left, replay: { present, nodes: { origin: parent } } } = this;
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
    // A wide tree is squeezed sideways only, so that its levels stay apart.
    const least = this.whole ? Math.min(clientHeight / height, 1) : 0;
    this.camera = { scale, tall: scale < 0.3 ? Math.max(scale, least) : scale };
    const centre = (at, size, room) => (size <= room + 1 ? size / 2 : clamp(at, room / 2, size - room / 2));
    const [x, y] = node < 0 ? [0, 0] : this.position(node);
    this.camera.x = centre(x, width, clientWidth / scale);
    this.camera.y = centre(y + LINK / 2, Math.max(height, clientHeight / this.camera.tall), clientHeight / this.camera.tall);
  }

  position(n) {
    return [this.x[n] + 6, 12 + this.height / 2 + this.depth[n] * (this.height + LINK)];
  }

  draw(current = this.current) {
    const pen = penFor($("tree"));
    const { camera, replay: { present, nodes } } = this;
    const [reachX, reachY] = [(this.width * camera.scale) / 2, (this.height * camera.scale) / 2];
    const onScreen = (n) => {
      const [x, y] = this.position(n);
      return [pen.width / 2 + (x - camera.x) * camera.scale, pen.height / 2 + (y - camera.y) * camera.tall];
    };
    const link = (n) => {
      const [[x0, y0], [x1, y1]] = [onScreen(nodes.parent[n]), onScreen(n)];
      if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > pen.width || y1 < 0 || y0 > pen.height) return;
      const [from, to] = [clamp(x0, -50, pen.width + 50), clamp(x1, -50, pen.width + 50)];
      const bend = Math.min(Math.abs(to - from) / 2, 8 * camera.scale);
      pen.moveTo(from, y0 + reachY);
      pen.arcTo(from, (y0 + y1) / 2, to, (y0 + y1) / 2, bend);
      pen.arcTo(to, (y0 + y1) / 2, to, y1, bend);
      pen.lineTo(to, y1 - reachY);
    };
    const path = this.replay.pathTo((this.current = current));
    const lit = look(nodes.solution[current] ? "solution" : "current");
    const taken = new Set();
    this.visible = [];
    for (const n of present) {
      const [x, y] = onScreen(n);
      const spot = ~~(x / 3) + 4096 * ~~(y / 3); // Of the nodes on one spot, one will do.
      const inside = x > -reachX && x < pen.width + reachX && y > -reachY && y < pen.height + reachY;
      if (inside && taken.size < taken.add(spot).size) this.visible.push([n, x, y]);
    }
    const linked = camera.scale < 0.3 ? this.visible.map(([n]) => n) : present;
    for (const n of linked) {
      if (nodes.parent[n] >= 0 && this.nearby(n, pen)) shape(pen, { line: colour("edge") }, () => link(n));
    }
    shape(pen, { line: lit.line, width: 2.5 }, () => path.slice(1).forEach(link));
    for (const [n, x, y] of this.visible) this.drawNode(pen, n, x, y);
    if (camera.scale < 0.3 && path.length) shape(pen, lit, () => pen.arc(...onScreen(current), 5, 0, 7));
  }

  /** Whether the link from a node's parent may cross the screen. */
  nearby(n, pen) {
    const [a, b] = [this.x[n], this.x[this.replay.nodes.parent[n]]];
    const half = pen.width / this.camera.scale / 2 + this.width;
    const below = (this.position(n)[1] - this.camera.y) * this.camera.tall;
    const crosses = Math.min(a, b) < this.camera.x + half && Math.max(a, b) > this.camera.x - half;
    return crosses && Math.abs(below) < pen.height;
  }

  drawNode(pen, n, x, y) {
    const { width, height, unit, replay, camera: { scale } } = this;
    const status = replay.kind(n);
    const style = look(n === this.current && ["open", "closed", "path"].includes(status) ? "current" : status);
    if (scale < 0.3) {
      const [across, down] = [Math.max(width * scale, 2), Math.max(height * scale, 3)];
      pen.fillStyle = style.line;
      pen.fillRect(x - across / 2, y - down / 2, across, down);
      return;
    }
    if (n === this.current && style.dash) Object.assign(style, { line: colour("current"), width: 2.5, dash: [4, 6] });
    pen.save();
    pen.translate(x, y);
    pen.scale(scale, scale);
    shape(pen, style, () => pen.roundRect(-width / 2, -height / 2, width, height, status === "solution" ? 16 : 6));
    const text = { room: width - 10, ink: colour(style.dash ? "faint" : "ink") };
    write(pen, replay.sum(n), 0, height / 2 - 12, text);
    if (style.dash) pen.globalAlpha = unit ? 0.5 : 1;
    if (unit) drawBoard(pen, replay.story.view, replay.story.view.marks[replay.nodes.state[n]], 0, -9, unit);
    else write(pen, replay.name(n), 0, -8, { ...text, size: 13, bold: !style.dash });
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
      const [across, down] = [this.width, this.height].map((side) => Math.max((side * this.camera.scale) / 2, 4));
      const hit = this.visible.find(([, x, y]) => Math.abs(x - offsetX) < across && Math.abs(y - offsetY) < down);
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
