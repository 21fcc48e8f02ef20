// Time, the choice of a boat, and the controls.

class Player {
  time = 0;
  playing = false;
  #trackId = null; // a chosen track stays chosen from sweep to sweep
  #loading = null;

  constructor() {
    this.chart = new Chart(byId("chart"), (object) => this.#choose(object), () => this.#show());
    this.timeline = new Timeline(byId("timeline"), (time) => this.seek(time));
    this.table = new EncounterTable((encounter) => this.#visit(encounter));
    this.#listen();
  }

  /** Frames asked for while one is being unpacked are passed over, all but the last. */
  seek(time) {
    this.time = clamp(time, 0, survey.duration);
    this.#loading ??= this.#load().finally(() => (this.#loading = null));
    return this.#loading;
  }

  play(playing) {
    this.playing = playing;
    byId("play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    if (!playing) return;
    if (frameAt(this.time) === packed.length - 1) this.time = 0;
    let before = null;
    const tick = (now) => {
      this.seek(this.time + (Math.min(now - (before ?? now), 250) / 1000) * byId("speed").value);
      before = now;
      if (this.time >= survey.duration) this.play(false);
      else this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  step(frames) {
    this.play(false);
    this.seek(index.time[clamp(frameAt(this.time) + frames, 0, packed.length - 1)]);
  }

  async #load() {
    while (frameAt(this.time) !== this.chart.frame?.position) {
      this.chart.frame = await unpack(frameAt(this.time));
      this.chart.chosen = this.#followed();
      this.#show();
    }
  }

  #followed() {
    return this.chart.frame.objects.find(({ track }) => track?.id === this.#trackId) ?? null;
  }

  #choose(object) {
    [this.chart.chosen, this.#trackId] = [object, object?.track?.id ?? null];
    this.#show();
  }

  /** Goes to the frame nearest its closest approach, of those within the time it was seen. */
  async #visit({ id, time, first, last }) {
    this.play(false);
    const nearest = frameAt(time);
    const within = (position) => index.time[position] >= first && index.time[position] <= last;
    this.#trackId = id;
    await this.seek(index.time[[nearest, nearest - 1, nearest + 1].find(within) ?? nearest]);
    this.chart.chosen = this.#followed();
    if (this.chart.chosen) this.chart.reveal(this.chart.chosen);
    else this.#show();
  }

  #show() {
    const { chart } = this;
    if (!chart.frame) return;
    chart.draw();
    showCaption(chart.frame);
    showBoat(chart.chosen, chart.frame, this.#trackId);
    this.table.choose(this.#trackId);
    this.timeline.show(chart.frame.time, survey.encounters.find(({ id }) => id === this.#trackId));
    for (const [id, name] of Object.entries(SWITCHES)) byId(id).setAttribute("aria-pressed", chart[name]);
  }

  #listen() {
    const actions = {
      play: () => this.play(!this.playing),
      back: () => this.step(-1),
      forward: () => this.step(1),
      "zoom-in": () => this.chart.zoom(1.4),
      "zoom-out": () => this.chart.zoom(1 / 1.4),
    };
    for (const [id, name] of Object.entries(SWITCHES)) {
      actions[id] = () => {
        this.chart[name] = !this.chart[name];
        this.#show();
      };
    }
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    const keys = {
      " ": actions.play,
      arrowleft: (event) => this.step(event.shiftKey ? -10 : -1),
      arrowright: (event) => this.step(event.shiftKey ? 10 : 1),
      home: () => this.step(-Infinity),
      end: () => this.step(Infinity),
      "+": actions["zoom-in"],
      "=": actions["zoom-in"],
      "-": actions["zoom-out"],
      f: actions.follow,
      h: actions["head-up"],
      l: actions.names,
      escape: () => this.#choose(null),
    };
    document.onkeydown = (event) => {
      const action = keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action(event);
    };
  }
}

const SWITCHES = { follow: "follow", "head-up": "headUp", names: "names" };
showSummary();
const player = new Player();
player.seek(0);
