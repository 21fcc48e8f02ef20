// Counts and uncertainty over the whole survey. It is also the scrubber.

class Timeline {
  #time = 0;
  #encounter = null;
  #hover = null;
  #backdrop = null;

  constructor(canvas, onSeek) {
    this.canvas = canvas;
    canvas.setAttribute("aria-valuemax", survey.duration);
    const timeAt = (event) => clamp(event.offsetX / canvas.clientWidth, 0, 1) * this.span;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      onSeek(timeAt(event));
    };
    canvas.onpointermove = (event) => {
      this.#hover = timeAt(event);
      if (canvas.hasPointerCapture(event.pointerId)) onSeek(this.#hover);
      this.#draw();
    };
    canvas.onpointerleave = () => {
      this.#hover = null;
      this.#draw();
    };
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** Up to the end of the last sweep. */
  get span() {
    return survey.duration + (survey.duration / (sum(index.sweeps) - 1) || 0.1);
  }

  show(time, encounter) {
    [this.#time, this.#encounter] = [time, encounter];
    this.canvas.setAttribute("aria-valuenow", time);
    this.canvas.setAttribute("aria-valuetext", clock(time, 1));
    this.#draw();
  }

  #draw() {
    const { context, width, height } = freshContext(this.canvas);
    if (!width) return;
    const scale = width / this.span;
    if (this.#backdrop?.width === this.canvas.width) context.drawImage(this.#backdrop, 0, 0, width, height);
    else {
      this.#lanes(context, width, height, scale);
      this.#backdrop = this.canvas.cloneNode();
      this.#backdrop.getContext("2d").drawImage(this.canvas, 0, 0);
    }
    const upright = (time, style, options) =>
      stroke(context, [[time * scale, 0], [time * scale, height - 15]], style, options);
    if (this.#encounter) {
      const { first, last, time } = this.#encounter;
      context.fillStyle = colour("track") + "26";
      context.fillRect(first * scale, 0, Math.max((last - first) * scale, 2), height - 15);
      upright(time, colour("track"), { dash: [3, 2] });
    }
    upright(this.#time + 1 / scale, "#fff", { width: 2 });
    if (this.#hover === null) return;
    upright(this.#hover, "#fff", { alpha: 0.5 });
    const { levels, sigma } = this.#mean([frameAt(this.#hover)]);
    const text = `${clock(this.#hover, 1)} · ${+sum(levels).toFixed(1)} objects · ±${sigma.toFixed(2)} m`;
    const length = context.measureText(text).width + 10;
    const left = clamp(this.#hover * scale - length / 2, 0, width - length);
    context.fillStyle = colour("line");
    context.fillRect(left, height - 16, length, 16);
    context.fillStyle = colour("text");
    context.fillText(text, left + 5, height - 4);
  }

  #mean(positions) {
    const total = (column) => sum(positions.map((position) => column[position]));
    const counts = LEVELS.map((_, level) => sum(positions.map((position) => index.levels[position][level])));
    const looked = total(index.sweeps) - total(index.failed);
    return {
      levels: counts.map((count) => count / (looked || 1)),
      sigma: total(index.sigma) / (sum(counts) || 1),
      failed: total(index.failed) > 0,
    };
  }

  /** Frames that fall on the same two pixels make one column. */
  #columns(width, scale) {
    const groups = new Map();
    index.time.forEach((time, position) => {
      const left = 2 * Math.floor((time * scale) / 2);
      if (!groups.has(left)) groups.set(left, []);
      groups.get(left).push(position);
    });
    const lefts = [...groups.keys(), width];
    return [...groups.values()].map((group, i) => ({ left: lefts[i], right: lefts[i + 1], ...this.#mean(group) }));
  }

  #lanes(context, width, height, scale) {
    const columns = this.#columns(width, scale);
    const [countFloor, sigmaFloor] = [60, height - 17];
    const most = Math.max(1, ...columns.map(({ levels }) => sum(levels)));
    const worst = Math.max(0.01, ...columns.map(({ sigma }) => sigma));
    context.fillStyle = colour("water");
    context.fillRect(0, 0, width, countFloor);
    context.fillRect(0, countFloor + 3, width, sigmaFloor - countFloor - 3);
    for (const { left, right, levels, sigma, failed } of columns) {
      let floor = countFloor;
      const bar = (style, size) => {
        context.fillStyle = style;
        context.fillRect(left, (floor -= size), right - left, size);
      };
      levels.forEach((count, level) => bar(colour(LEVELS[level]) + "b8", (count / most) * 43));
      if (failed) bar("#c9a0ff88", floor);
      floor = sigmaFloor;
      bar("#5f86ab", (sigma / worst) * 27);
    }
    context.fillStyle = colour("faint");
    const unread = sum(index.failed) ? "; violet: not looked at" : "";
    context.fillText(`Objects a sweep by uncertainty, up to ${Math.ceil(most)}${unread}`, 8, 12);
    context.fillText(`Mean position uncertainty, up to ±${worst.toFixed(2)} m`, 8, countFloor + 15);
    const step = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].find((each) => each * scale > 70) ?? 14400;
    for (let time = 0; time * scale < width - 45; time += step) {
      context.fillRect(time * scale, sigmaFloor, 1, 6);
      context.fillText(clock(time), time * scale + 4, height - 3);
    }
  }
}
