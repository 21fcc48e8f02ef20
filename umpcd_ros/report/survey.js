// The survey's data, and what every part of the page shares. Text from it is only ever set as text.
"use strict";

const byId = (id) => document.getElementById(id);
const survey = JSON.parse(byId("survey").textContent);
const index = survey.index;
const packed = byId("frames").textContent.trimEnd().split("\n");
byId("frames").remove();

const LEVELS = ["low", "moderate", "high"];
const GRID = 8192; // cells a side, as in frames.py
const theme = getComputedStyle(document.documentElement);
const colour = (name) => theme.getPropertyValue(`--${name}`);
const FONT = "11px system-ui, sans-serif";

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const words = (label) => label.replaceAll("_", " ");
const number = (value) => value.toLocaleString("en");

function clock(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const time = Math.floor(seconds * scale + 1e-6) / scale;
  const rest = (time % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  const minutes = String(Math.floor(time / 60) % 60);
  if (time < 3600) return `${minutes}:${rest}`;
  return `${Math.floor(time / 3600)}:${minutes.padStart(2, "0")}:${rest}`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The position of the frame nearest to a time. */
function frameAt(time) {
  let [first, last] = [0, index.time.length - 1];
  while (first < last) {
    const middle = (first + last) >> 1;
    if ((index.time[middle] + index.time[middle + 1]) / 2 < time) first = middle + 1;
    else last = middle;
  }
  return first;
}

/** Undoes `pack_frame`. Points are x, y pairs about the own boat, in a list for each shade. */
async function unpack(position) {
  const deflated = Uint8Array.from(atob(packed[position]), (letter) => letter.charCodeAt(0));
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const planes = new Uint8Array(buffer, 4 + length);
  const count = planes.length / 5;
  const shades = Array.from({ length: 8 }, () => []);
  const metres = (cells) => (cells + 0.5 - GRID / 2) * frame.cell;
  for (let i = 0, cell = 0; i < count; i++) {
    for (let byte = 0; byte < 4; byte++) cell += planes[byte * count + i] << (8 * byte);
    shades[planes[4 * count + i]].push(metres(cell % GRID), metres(Math.floor(cell / GRID)));
  }
  const [time, x, y] = [index.time[position], index.x[position], index.y[position]];
  return { ...frame, shades, position, time, x, y };
}

/** Sizes a canvas to its place on the page, and gives a clean context in CSS pixels. */
function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  return { context, width, height };
}

function stroke(context, points, style, { width = 1, dash = [], closed = false, alpha = 1 } = {}) {
  context.save();
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  if (closed) context.closePath();
  Object.assign(context, { strokeStyle: style, lineWidth: width, globalAlpha: alpha });
  context.lineJoin = "round";
  context.setLineDash(dash);
  context.stroke();
  context.restore();
}
