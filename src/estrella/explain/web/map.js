// The search on a map: contours around a graph's towns, heat on roads and cells.

class MapView {
  constructor(replay) {
    [this.replay, this.view] = [replay, replay.story.view];
    this.cells = this.view.layers.length > 0;
  }

  draw(node) {
    const pen = penFor($("state"));
    const { nodes, story, present } = this.replay;
    const scale = this.fit(pen);
    const contours = story.contours.map(() => []);
    for (const n of present) contours[nodes.contour[n]]?.push(n);
    const open = present.filter((n) => nodes.status[n] === "open");
    if (this.view.towns.length) this.drawContours(pen, contours);
    pen.drawImage(this.ground(pen), 0, 0, pen.width, pen.height);
    if (this.cells) this.drawCells(pen, contours);
    else if (!this.view.towns.length) this.drawRoads(pen, contours);

    const path = this.replay.pathTo(node).map(this.at);
    const { line } = look(nodes.solution[node] ? "solution" : "current");
    shape(pen, { line, width: 3.5 }, () => path.forEach((point) => pen.lineTo(...point)));
    if (this.view.towns.length) this.drawTowns(pen, contours.flat(), open);
    else this.drawOpen(pen, open, this.cells ? clamp(scale / 2, 1.5, 9) : 3);
    for (const goal of this.view.goals) write(pen, "★", ...this.place(...goal), { size: 24, halo: true });
    if (!path.length) return;
    shape(pen, { fill: colour("ink"), line: colour("panel"), width: 2 }, () => pen.arc(...path[0], 6, 0, 7));
    shape(pen, { line, width: 3 }, () => pen.arc(...path.at(-1), 10, 0, 7));
  }

  /** Fit the map to the canvas, and return the pixels to its unit. */
  fit({ width, height }) {
    const {
      size: [across, down],
      points,
      loose,
    } = this.view;
    const [wide, high] = [(width - 16) / across, (height - 12) / down];
    const give = loose ? 1.6 : 1;
    const [x, y, middle] = [Math.min(wide, give * high), Math.min(high, give * wide), this.cells / 2];
    this.place = (u, v) => [
      width / 2 + x * (u + middle - across / 2),
      height / 2 + y * (v + middle - down / 2),
    ];
    this.at = (n) => this.place(...points[this.replay.nodes.state[n]]);
    this.area = [...this.place(-middle, -middle), x * across, y * down];
    return x;
  }

  /** The walls or roads. They never change, so they are drawn once for each size. */
  ground({ canvas: { width, height } }) {
    const key = [width, height, colour("edge")].join();
    if (key === this.key) return this.cached;
    [this.key, this.cached] = [key, new OffscreenCanvas(width || 1, height || 1)];
    const pen = this.cached.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const [name, rows, columns, amounts] of this.view.layers) {
      const [image, ink, alpha] = [new ImageData(columns, rows), rgb(name), atob(amounts)];
      for (let i = 0; i < alpha.length; i++) {
        image.data.set(ink, 4 * i);
        image.data[4 * i + 3] = alpha.charCodeAt(i);
      }
      this.stretch(pen, image);
    }
    if (this.cells) shape(pen, { line: colour("rule") }, () => pen.rect(...this.area));
    for (const line of this.view.lines) {
      shape(pen, { line: colour("edge"), width: this.view.towns.length ? 1.5 : 0.6 }, () => {
        for (let i = 0; i < line.length; i += 2) pen.lineTo(...this.place(line[i], line[i + 1]));
      });
      if (this.view.directed) this.arrowhead(pen, this.place(line[0], line[1]), this.place(line[2], line[3]));
    }
    return this.cached;
  }

  arrowhead(pen, [x0, y0], [x1, y1]) {
    const angle = Math.atan2(y0 - y1, x0 - x1);
    const corner = ([turn, far]) =>
      pen.lineTo(x1 + far * Math.cos(angle + turn), y1 + far * Math.sin(angle + turn));
    shape(pen, { fill: colour("faint") }, () =>
      [
        [0, 10],
        [0.22, 22],
        [-0.22, 22],
      ].forEach(corner),
    );
  }

  stretch(pen, image) {
    const sheet = new OffscreenCanvas(image.width, image.height);
    sheet.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = image.width > this.area[2] * devicePixelRatio;
    pen.drawImage(sheet, ...this.area);
  }

  /** Join each of some nodes to its parent. */
  branches(pen, members) {
    const { parent } = this.replay.nodes;
    for (const n of members) {
      const [x, y] = this.at(n);
      segment(pen, [x + 0.01, y], this.at(parent[n] < 0 ? n : parent[n])); // No length draws no cap.
    }
  }

  /** One node for each state, since IDA* may come to a town thousands of times. */
  distinct(members) {
    return [...new Map(members.toReversed().map((n) => [this.replay.nodes.state[n], n])).values()];
  }

  /** Nested outlines, each around the nodes that were expanded within a bound on f. */
  drawContours(pen, contours) {
    const used = [...contours.keys()].filter((k) => contours[k].length);
    for (const k of used.reverse()) {
      const members = this.distinct(contours.slice(0, k + 1).flat());
      const width = clamp(pen.width / 520, 0.6, 1.2) * (28 + (k * 56) / Math.max(contours.length, 5));
      const fill = `rgb(${contourColour(k, contours.length)})`;
      shape(pen, { line: colour("edge"), width: width + 1.5 }, () => this.branches(pen, members));
      shape(pen, { line: fill, width }, () => this.branches(pen, members));
    }
  }

  drawRoads(pen, contours) {
    pen.globalCompositeOperation = "destination-over";
    contours.forEach((members, k) => {
      pen.fillStyle = `rgb(${contourColour(k, contours.length)})`;
      for (const [x, y] of members.map(this.at)) pen.fillRect(x - 4, y - 4, 8, 8);
    });
    pen.globalCompositeOperation = "source-over";
  }

  drawCells(pen, contours) {
    const shrink = Math.ceil(Math.max(...this.view.size) / 800);
    const image = new ImageData(...this.view.size.map((side) => Math.ceil(side / shrink)));
    contours.forEach((members, k) => {
      const ink = [...contourColour(k, contours.length), 235];
      for (const n of members) {
        const [x, y] = this.view.points[this.replay.nodes.state[n]];
        image.data.set(ink, 4 * (~~(y / shrink) * image.width + ~~(x / shrink)));
      }
    });
    this.stretch(pen, image);
  }

  drawOpen(pen, open, side) {
    pen.fillStyle = colour("open");
    for (const [x, y] of open.map(this.at)) pen.fillRect(x - side / 2, y - side / 2, side, side);
  }

  drawTowns(pen, expanded, open) {
    const statuses = new Map();
    for (const n of this.distinct(expanded)) statuses.set(`${this.at(n)}`, "closed");
    for (const n of this.distinct(open)) statuses.set(`${this.at(n)}`, "open");
    for (const { text, spot, town, size } of this.labels(pen)) {
      const status = statuses.get(`${town}`);
      const style = {
        open: { ...look("open"), width: 2.5 },
        closed: { fill: colour("faint"), line: colour("panel") },
      }[status] ?? { fill: colour("edge") };
      if (town) shape(pen, style, () => pen.arc(...town, status ? 5.5 : 3, 0, 7));
      if (spot)
        write(pen, text, ...spot, { size, bold: status, ink: colour(status ? "ink" : "faint"), room: 96 });
    }
  }

  /** Put each name where it covers the least, and each cost where it covers nothing. */
  labels(pen) {
    if (this.labelled === this.key) return this.placed;
    const size = pen.width < 420 ? 10 : 12;
    const towns = this.view.towns.map(([x, y]) => this.place(x, y));
    const boxes = towns.map((town) => [...town, 9, 9]);
    const roads = this.view.lines.flatMap(([x0, y0, x1, y1]) =>
      [0.15, 0.3, 0.5, 0.7, 0.85].map((t) => [...this.place(x0 + t * (x1 - x0), y0 + t * (y1 - y0)), 3, 3]),
    );
    const overlap = (a, b, axis) => Math.max(0, a[axis + 2] + b[axis + 2] - Math.abs(a[axis] - b[axis]));
    const covered = (box, others) =>
      others.reduce((sum, b) => sum + Math.min(overlap(box, b, 0), 12) * overlap(box, b, 1), 0);
    const label = (text, [x, y], size, town) => {
      pen.font = `bold ${size}px ${pen.family}`;
      const [w, h] = [Math.min(pen.measureText(text).width, 96) / 2 + 1, size / 2];
      const offsets = town
        ? [
            [0, 17],
            [0, -17],
            [w + 11, 0],
            [-w - 11, 0],
            [w + 4, 14],
            [-w - 4, 14],
            [w + 4, -14],
            [-w - 4, -14],
          ]
        : [
            [0, -8],
            [0, 8],
            [w + 3, 0],
            [-w - 3, 0],
          ];
      const cost = (box) => 4 * covered(box, boxes) + covered(box, roads);
      const options = offsets.map(([dx, dy]) => [clamp(x + dx, w, pen.width - w), y + dy, w, h]);
      const best = options.reduce((a, b) => (cost(b) < cost(a) ? b : a));
      const fits = town || covered(best, boxes) < 8;
      if (fits) boxes.push(best);
      return { text, size, town, spot: fits && best.slice(0, 2) };
    };
    this.labelled = this.key;
    return (this.placed = [
      ...this.view.towns.map(([, , name], i) => label(name, towns[i], size, towns[i])),
      ...this.view.tolls.map(([x, y, toll]) => label(toll, this.place(x, y), size - 2)),
    ]);
  }
}
