// The text: the survey's totals, the chosen boat's figures and the table of encounters.

const degrees = (radians) => (radians * 180) / Math.PI;
const percent = (share) => `${Math.round(share * 100)}%`;
const speed = (value) => `${value.toFixed(1)} m/s`;
const entry = ([name, value, title = ""]) => [element("dt", { title }, name), element("dd", {}, value)];

function showSummary() {
  const names = survey.parts.map((part) => part.name);
  const topics = new Set(survey.parts.flatMap((part) => part.topics));
  document.title = byId("title").textContent = names.join(", ");
  const thinned = survey.stride > 1 ? [`one sweep in ${survey.stride} is drawn; figures count all`] : [];
  const made = [`model ${survey.model}`, `umpcd_ros ${survey.version}`];
  byId("subtitle").textContent = [...topics, ...made, ...thinned].join(" · ");
  const detections = sum(index.levels.map(sum));
  const totals = [
    ["Duration", clock(survey.duration)],
    ["Sweeps", number(sum(index.sweeps))],
    ["Tracks", number(survey.tracks)],
    ["Closest", survey.encounters.length ? `${survey.encounters[0].closest.toFixed(1)} m` : "–"],
    ["High uncertainty", detections ? percent(sum(index.levels.map(([, , high]) => high)) / detections) : "–", "Share of all detections"],
  ];
  byId("totals").append(...totals.map((total) => element("div", {}, ...entry(total))));
  const failed = sum(index.failed) ? [`${number(sum(index.failed))} of the sweeps could not be looked at.`] : [];
  byId("warnings").append(...[...survey.warnings, ...failed].map((line) => element("p", {}, line)));
  byId("notes").hidden = !survey.notes.length;
  byId("notes").firstChild.textContent = `Notes on this recording (${survey.notes.length})`;
  byId("notes").lastChild.append(...survey.notes.map((line) => element("li", {}, line)));
}

function showCaption(frame) {
  const source = typeof frame.source === "number" ? `Sweep ${frame.source}` : frame.source;
  // Smaller stamps count from a sensor's start, and are no date.
  const date = frame.stamp > 1e9 ? [new Date(frame.stamp * 1000).toISOString().slice(0, 19).replace("T", " ") + " UTC"] : [];
  const motion = frame.overGround ? "over the ground" : "relative to the own boat";
  const first = [source, ...date, `${number(frame.points)} points`].join(" · ");
  byId("caption").textContent = `${first}\nFrame ${frame.frame}: motion is ${motion}`;
  byId("status").hidden = frame.status === "ok";
  byId("status").textContent = `This sweep was not looked at: ${frame.status}`;
  byId("clock").value = `${clock(frame.time, 1)} / ${clock(survey.duration, 1)}`;
}

function figures({ box: [x, y, length, width, height, yaw], sigma, track, ...object }, frame) {
  const within = (value, axis) => value.toFixed(1) + (sigma ? ` ± ${sigma[axis].toFixed(1)}` : "");
  const offBow = (angle, turn) => ((degrees(frame.heading - angle) % turn) + turn * 1.5) % turn - turn / 2;
  const side = (angle) => `${Math.abs(angle).toFixed(0)}° to ${angle < 0 ? "port" : "starboard"}`;
  const bearing = offBow(Math.atan2(y - frame.y, x - frame.x), 360);
  const rows = [
    ["Range", `${Math.hypot(x - frame.x, y - frame.y).toFixed(1)} m, ${side(bearing)}`],
    ["Length × width", `${within(length, 3)} × ${within(width, 4)} m`],
    ["Height", `${within(height, 5)} m`],
    ["Lies", side(offBow(yaw, 180)) + (sigma ? ` ± ${degrees(sigma[6]).toFixed(0)}°` : ""), "Its length against the own boat's; its bow is not known"],
  ];
  if (track) {
    const [cpa, cpaSigma, tcpa] = track.cpa;
    const pace = Math.hypot(...track.velocity);
    rows.push(
      [frame.overGround ? "Speed" : "Relative speed", `${speed(pace)} (${(pace * 3600 / 1852).toFixed(1)} kn)`],
      ["Closest approach", tcpa > 0 ? `${cpa.toFixed(1)} ± ${cpaSigma.toFixed(1)} m in ${tcpa.toFixed(0)} s` : "not closing", "Predicted from this sweep"],
    );
  }
  if (!sigma) return [...rows, ["Last seen", `${track.unseen.toFixed(1)} s ago`]];
  const [se, ae, mi, etv, atv] = object.measures.map((value) => value.toFixed(3));
  const classes = Object.entries(object.classes).sort((a, b) => b[1] - a[1]).filter(([, share]) => share >= 0.05);
  return [
    ["Score", percent(object.score), "The probability that a real object is there"],
    ["Class", classes.map(([name, share]) => `${words(name)} ${percent(share)}`).join(", ")],
    ...rows,
    ["Position", `± ${sigma[0].toFixed(2)} m along, ± ${sigma[1].toFixed(2)} across`, "Standard deviations"],
    ["SE, AE, MI", `${se}, ${ae}, ${mi}`, "Class uncertainty: total, from the data, and from the model"],
    ["ETV, ATV", `${etv}, ${atv}`, "Box variance: from the model, and from the data"],
  ];
}

function showBoat(object, frame, trackId) {
  if (!object) {
    const hint = trackId === null
      ? "Click a boat or an encounter for its figures. Drag to pan, scroll to zoom; space plays and the arrows step."
      : `Track #${trackId} is not in this sweep.`;
    byId("boat").replaceChildren(element("p", { className: "hint" }, hint));
    return;
  }
  const name = (object.track ? `#${object.track.id} ` : "") + words(object.label);
  const state = object.level ? `${object.level} uncertainty` : "not seen";
  byId("boat").replaceChildren(
    element("h2", {}, name, element("span", { className: `badge ${object.level ?? "track"}` }, state)),
    element("dl", {}, ...figures(object, frame).flatMap(entry)),
  );
}

class EncounterTable {
  #rows = new Map();
  #chosen = null;

  constructor(onChoose) {
    const listed = survey.encounters.length;
    byId("listed").textContent = listed < survey.tracks ? `the closest ${number(listed)} of ${number(survey.tracks)}` : listed || "none";
    for (const encounter of survey.encounters) {
      const { id, label, closest, time, level, length } = encounter;
      const cells = [id, words(label), `${closest.toFixed(1)} m`, clock(time), speed(encounter.speed)];
      const title = `${length} m long, seen from ${clock(encounter.first)} to ${clock(encounter.last)}; ${level} uncertainty at its closest`;
      const onclick = () => onChoose(encounter);
      const onkeydown = (event) => event.key === "Enter" && onclick();
      const properties = { className: level, tabIndex: 0, title, onclick, onkeydown };
      this.#rows.set(id, element("tr", properties, ...cells.map((text) => element("td", {}, text))));
    }
    document.querySelector("tbody").append(...this.#rows.values());
    for (const button of document.querySelectorAll("th button")) button.onclick = () => this.#sort(button);
  }

  choose(trackId) {
    const row = this.#rows.get(trackId);
    if (row === this.#chosen) return;
    this.#chosen?.classList.remove("chosen");
    this.#chosen = row;
    row?.classList.add("chosen");
    row?.scrollIntoView({ block: "nearest" });
  }

  #sort({ dataset: { key }, parentElement: heading }) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    document.querySelector("th[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const natural = new Intl.Collator("en", { numeric: true }).compare;
    const order = (a, b) => sign * (typeof a[key] === "number" ? a[key] - b[key] : natural(a[key], b[key]));
    document.querySelector("tbody").append(...[...survey.encounters].sort(order).map(({ id }) => this.#rows.get(id)));
  }
}
