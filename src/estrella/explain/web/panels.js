// The open and closed lists, and the chart of contours.

const ROW = 24;

/** Make an element. Its content is only ever text. */
function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** A list of any length, of which only the rows in view exist. */
class List {
  constructor(id, [title, statuses, order], replay, choose) {
    Object.assign(this, { box: $(id), count: element("small"), statuses, order, replay, choose });
    this.box.previousElementSibling.append(`${title} `, this.count);
    this.box.onscroll = () => this.draw();
  }

  show(current) {
    const members = this.replay.ranked(this.statuses);
    Object.assign(this, { current, members: this.box.id === "open" ? members : members.reverse() });
    const order = members.length > 1 && this.order && `, ${this.order}`;
    this.count.textContent = members.length.toLocaleString("en") + (order || "");
    this.draw();
  }

  draw() {
    const rows = this.box.firstElementChild;
    rows.style.height = `${this.members.length * ROW}px`;
    rows.style.paddingTop = 0;
    const first = Math.floor(this.box.scrollTop / ROW);
    rows.style.paddingTop = `${first * ROW}px`;
    const shown = this.members.slice(first, first + this.box.clientHeight / ROW + 2);
    rows.replaceChildren(...shown.map((n) => this.row(n)));
  }

  row(n) {
    const [row, [terms, total]] = [element("li"), this.replay.sum(n).split(/(?<==) /)];
    row.append(
      element("span", (row.title = this.replay.name(n))),
      element("small", terms),
      element("b", total),
    );
    row.className = n === this.current ? "current" : this.replay.changed.has(n) ? "changed" : "";
    row.onclick = () => this.choose(n);
    return row;
  }
}

/** A bar for each contour: filled as far as the search has come, outlined to its end. */
function drawChart(replay, current) {
  const pen = penFor($("chart"));
  const { contours } = replay.story;
  const most = Math.max(...contours.map(({ total }) => total));
  const pitch = Math.min((pen.width - 28) / contours.length, 76);
  const [floor, room] = [pen.height - 24, pen.height - 44];
  const letters = Math.max(...contours.map(({ label }) => label.length));
  const every = Math.ceil((6.5 * letters + 6) / pitch);
  contours.forEach(({ label, total }, k) => {
    const [x, count] = [pen.width / 2 + (k + 0.5 - contours.length / 2) * pitch, replay.counts[k]];
    const bar = (n) => () => pen.roundRect(x - 0.38 * pitch, floor, 0.76 * pitch, (-room * n) / most, 3);
    const now = k === current;
    const fill = `rgb(${contourColour(k, contours.length)})`;
    shape(pen, { line: colour("rule"), dash: [3, 3] }, bar(total));
    if (count) {
      shape(pen, { fill, line: colour(now ? "current" : "edge"), width: now ? 2.5 : 1 }, bar(count));
      write(pen, count.toLocaleString("en"), x, floor - (room * count) / most - 9, {
        size: 11,
        bold: now,
        room: pitch,
      });
    }
    if (k % every === 0) write(pen, label, x, floor + 13, { size: 11, ink: colour("faint") });
  });
  $("chart").ariaLabel = contours.map(({ label }, k) => `f ${label}: ${replay.counts[k]}`).join("; ");
}
