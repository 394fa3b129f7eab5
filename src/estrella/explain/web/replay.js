// The nodes at any step, reached by applying and undoing the story's changes.

class Replay {
  /** A story comes as it stands after its last step. */
  constructor(story) {
    this.story = story;
    this.nodes = story.nodes;
    this.steps = story.steps.map(([node, sentence, threshold, contour, changes]) => {
      return { node, sentence, threshold, contour, changes };
    });
    this.position = this.steps.length - 1;
    this.counts = story.contours.map(({ total }) => total);
    this.statuses = new Set(story.nodes.status);
    for (const { changes } of this.steps) {
      changes.forEach((field, i) => field === "status" && this.statuses.add(changes[i + 1]));
    }
  }

  /** A change is a node, a field and the value that it does not have now, so one swap
   * both applies and undoes it. */
  swap({ changes, contour }, direction) {
    for (let k = 0; k < changes.length; k += 3) {
      const i = direction > 0 ? k : changes.length - 3 - k;
      const [column, node, other] = [this.nodes[changes[i + 1]], changes[i], changes[i + 2]];
      changes[i + 2] = column[node];
      column[node] = other;
    }
    if (contour >= 0) this.counts[contour] += direction;
  }

  seek(position) {
    while (this.position < position) this.swap(this.steps[++this.position], 1);
    while (this.position > position) this.swap(this.steps[this.position--], -1);
    this.changed = new Set(this.steps[position].changes.filter((_, i) => i % 3 === 0));
    this.present = [];
    this.nodes.status.forEach((status, n) => status === "absent" || this.present.push(n));
  }

  ranked(statuses) {
    const { status, rank } = this.nodes;
    return this.present.filter((n) => statuses.includes(status[n])).sort((a, b) => rank[a] - rank[b]);
  }

  pathTo(node) {
    const path = [];
    for (let n = node; n >= 0; n = this.nodes.parent[n]) path.push(n);
    return path.reverse();
  }

  name(n) {
    return this.story.names[this.nodes.state[n]];
  }

  /** "g + h = f", and in brackets what the node remembers. */
  sum(n) {
    const remembered = this.nodes.remembered[n];
    return this.nodes.f[n] + (remembered && ` (${remembered})`);
  }

  /** Which look a node has. */
  kind(n) {
    return this.nodes.solution[n] ? "solution" : this.nodes.status[n];
  }
}
