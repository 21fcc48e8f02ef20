// The view from above.

const SHADES = ["#2c4660", "#5f86ab", "#7098bb", "#85aac9", "#9cbcd6", "#b4cde1", "#cddeec", "#e6eff6"];
const DASHES = { low: [], moderate: [7, 4], high: [2, 3] }; // the levels differ without colour too
const VECTOR_SECONDS = 5;
const TRAIL_SECONDS = 60;

class Chart {
  follow = true;
  headUp = false;
  names = true;
  frame = null;
  chosen = null;
  #centre = [0, 0];
  #scale = 0; // pixels a metre
  #turn = [0, 1]; // cosine and sine; to begin with, x is up
  #paths = new Map(survey.encounters.map((encounter) => [encounter.id, encounter.path]));

  constructor(canvas, onChoose, onChange) {
    this.canvas = canvas;
    this.onChange = onChange;
    this.#listen(onChoose);
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  toScreen(x, y) {
    const [cos, sin] = this.#turn;
    const [dx, dy] = [(x - this.#centre[0]) * this.#scale, (y - this.#centre[1]) * this.#scale];
    return [this.width / 2 + cos * dx - sin * dy, this.height / 2 - sin * dx - cos * dy];
  }

  toWorld(left, top) {
    const [cos, sin] = this.#turn;
    const [u, v] = [(left - this.width / 2) / this.#scale, (this.height / 2 - top) / this.#scale];
    return [this.#centre[0] + cos * u + sin * v, this.#centre[1] - sin * u + cos * v];
  }

  /** While the own boat is followed, it stays in the middle. */
  zoom(factor, at = [this.width / 2, this.height / 2]) {
    const held = this.toWorld(...at);
    this.#scale = clamp(this.#scale * factor, 0.1, 120);
    this.#hold(held, at);
    this.draw();
  }

  /** Zooms out as far as it takes to show an object. */
  reveal({ box: [x, y, length] }) {
    const reach = Math.hypot(x - this.frame.x, y - this.frame.y) + length;
    this.#scale = Math.min(this.#scale, Math.min(this.width, this.height) / 2.1 / reach);
    this.follow = true;
    this.onChange();
  }

  draw() {
    const frame = this.frame;
    if (!frame) return;
    Object.assign(this, freshContext(this.canvas));
    this.#scale ||= Math.min(this.width, this.height) / 2.1 / this.#usualReach();
    if (this.follow) this.#centre = [frame.x, frame.y];
    const angle = this.headUp ? Math.PI / 2 - frame.heading : frame.overGround ? 0 : Math.PI / 2;
    this.#turn = [Math.cos(angle), Math.sin(angle)];
    this.#rings();
    this.#points();
    for (const object of frame.objects) this.#object(object);
    this.#labels();
    this.#ownBoat();
  }

  #usualReach() {
    const { objects, x, y } = this.frame;
    const ranges = objects.map(({ box }) => Math.hypot(box[0] - x, box[1] - y) + box[2] / 2);
    return clamp(ranges.sort((a, b) => a - b)[Math.floor(ranges.length * 0.7)] ?? 60, 35, 90);
  }

  #hold(place, at) {
    const now = this.toWorld(...at);
    this.#centre = this.#centre.map((value, axis) => value + place[axis] - now[axis]);
  }

  #rings() {
    const { context, frame } = this;
    const [left, top] = this.toScreen(frame.x, frame.y);
    const step = [1, 2, 5, 10, 25, 50, 100, 250].find((each) => each * this.#scale > 70) ?? 1000;
    context.strokeStyle = "#18293b";
    context.fillStyle = "#6a8198";
    for (let ring = 1; ring <= 16; ring++) {
      const radius = ring * step * this.#scale;
      context.beginPath();
      context.arc(left, top, radius, 0, 2 * Math.PI);
      context.stroke();
      context.fillText(`${ring * step} m`, left + radius + 4, top + 4);
    }
  }

  #points() {
    const { context, frame } = this;
    // On whole pixels, or smoothing would dim them.
    const snap = (value) => Math.round(value * devicePixelRatio) / devicePixelRatio;
    const size = snap(clamp(frame.cell * this.#scale, 1.5, 3));
    frame.shades.forEach((points, shade) => {
      context.fillStyle = SHADES[shade];
      for (let i = 0; i < points.length; i += 2) {
        const [left, top] = this.toScreen(frame.x + points[i], frame.y + points[i + 1]);
        context.fillRect(snap(left - size / 2), snap(top - size / 2), size, size);
      }
    });
  }

  #ownBoat() {
    const { context, frame } = this;
    const wake = [];
    for (let i = frameAt(frame.time - 5 * TRAIL_SECONDS); i <= frame.position; i++) {
      if (index.part[i] === index.part[frame.position]) wake.push(this.toScreen(index.x[i], index.y[i]));
    }
    stroke(context, wake, colour("text"), { alpha: 0.35, width: 1.5 });
    const size = 11 / this.#scale;
    const arrow = [[1, 0], [-0.7, 0.6], [-0.35, 0], [-0.7, -0.6]].map(([u, v]) => [u * size, v * size]);
    stroke(context, this.#placed(arrow, frame.x, frame.y, frame.heading), colour("water"), { closed: true, width: 3 });
    context.fillStyle = colour("text");
    context.fill();
  }

  #placed(corners, x, y, yaw) {
    const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
    return corners.map(([u, v]) => this.toScreen(x + cos * u - sin * v, y + sin * u + cos * v));
  }

  #outline({ box }, [length, width] = box.slice(2)) {
    const half = [length, width].map((side) => Math.max(side / 2, 2.5 / this.#scale));
    const corners = [[1, 1], [-1, 1], [-1, -1], [1, -1]].map(([u, v]) => [u * half[0], v * half[1]]);
    return this.#placed(corners, box[0], box[1], box[5]);
  }

  #object(object) {
    const { context, frame } = this;
    const { level, track, box: [x, y] } = object;
    const chosen = object === this.chosen;
    if (level) {
      const style = { closed: true, dash: DASHES[level], width: chosen ? 2.5 : 1.5 };
      stroke(context, this.#outline(object, object.envelope), colour(level), style);
      context.fillStyle = colour(level) + (chosen ? "44" : "14");
      context.fill();
    }
    const style = { closed: true, dash: level ? [] : [3, 3], width: chosen ? 2 : 1 };
    stroke(context, this.#outline(object), level ? "#fff" : colour("track"), style);
    if (!track) return;
    const here = this.toScreen(x, y);
    const since = chosen ? -1 : frame.time - TRAIL_SECONDS;
    const past = (this.#paths.get(track.id) ?? []).filter(([time]) => time > since && time < frame.time);
    const trail = [...past.map(([, ...place]) => this.toScreen(...place)), here];
    stroke(context, trail, colour("track"), { alpha: chosen ? 0.8 : 0.35, width: 1.5 });
    const [vx, vy] = track.velocity;
    const ahead = this.toScreen(x + vx * VECTOR_SECONDS, y + vy * VECTOR_SECONDS);
    stroke(context, [here, ahead], colour("track"), { width: 2 });
    if (chosen) stroke(context, [here, this.toScreen(frame.x, frame.y)], "#fff", { alpha: 0.4, dash: [2, 5] });
  }

  /** The chosen object first, then by score; a label that would cover another is left out. */
  #labels() {
    const { context, frame, chosen } = this;
    const taken = [];
    for (const object of new Set([chosen, ...(this.names ? frame.objects : [])])) {
      if (!object) continue;
      const text = (object.track ? `#${object.track.id} ` : "") + words(object.label).slice(0, 24);
      const width = context.measureText(text).width + 8;
      const left = this.toScreen(...object.box)[0] - width / 2;
      const top = Math.min(...this.#outline(object, object.envelope).map(([, y]) => y)) - 18;
      if (taken.some(([l, t, w]) => left < l + w && l < left + width && Math.abs(t - top) < 16)) continue;
      taken.push([left, top, width]);
      context.fillStyle = colour("water") + "d0";
      context.fillRect(left, top, width, 15);
      context.fillStyle = colour(object === chosen ? "text" : (object.level ?? "track"));
      context.fillText(text, left + 4, top + 11);
    }
  }

  #objectAt(at) {
    const [x, y] = this.toWorld(...at);
    let [found, least] = [null, 10 / this.#scale];
    for (const object of this.frame.objects) {
      const [cx, cy, length, width, , yaw] = object.box;
      const along = (x - cx) * Math.cos(yaw) + (y - cy) * Math.sin(yaw);
      const across = (y - cy) * Math.cos(yaw) - (x - cx) * Math.sin(yaw);
      const outside = Math.max(Math.abs(along) - length / 2, Math.abs(across) - width / 2);
      if (outside < least) [found, least] = [object, outside];
    }
    return found;
  }

  #listen(onChoose) {
    const canvas = this.canvas;
    const pointers = new Map();
    const at = (event) => [event.offsetX, event.offsetY];
    const apart = ([a, b]) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    let dragged = false;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, at(event));
      dragged = pointers.size > 1;
    };
    canvas.onpointermove = (event) => {
      if (!this.frame) return;
      const before = pointers.get(event.pointerId);
      if (!before) {
        canvas.style.cursor = this.#objectAt(at(event)) ? "pointer" : "";
      } else if (pointers.size > 1) {
        const spread = apart([...pointers.values()]);
        pointers.set(event.pointerId, at(event));
        this.zoom(apart([...pointers.values()]) / Math.max(spread, 1));
      } else if (dragged || apart([before, at(event)]) > 4) {
        [dragged, this.follow] = [true, false];
        pointers.set(event.pointerId, at(event));
        this.#hold(this.toWorld(...before), at(event));
        this.onChange();
      }
    };
    canvas.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && !dragged) onChoose(this.#objectAt(at(event)));
    };
    canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -300, 300) / 500), at(event));
    }, { passive: false });
  }
}
