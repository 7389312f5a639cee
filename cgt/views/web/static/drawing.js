// The cells of a board, laid out as a grid, a graph, a cgt.Layout or a sum of those. It knows nothing of clicks.

import { element } from "./dom.js";
import { frame, sizeOf } from "./match.js";

const SVG = "http://www.w3.org/2000/svg";
const SIDES = { up: [-1, 0], down: [1, 0], left: [0, -1], right: [0, 1] };
const polygon = (count, radius) =>
  Array.from({ length: count }, (_, corner) => {
    const angle = (Math.PI * (2 * corner + 1)) / count;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
const CORNERS = { square: polygon(4, Math.SQRT1_2), hexagon: polygon(6, 1 / Math.sqrt(3)) };

const boardOf = new WeakMap(); // by cell

export const placeOf = (key) => key.split(",").map(Number);
const shifted = (key, down) => `${placeOf(key)[0] + down},${placeOf(key)[1]}`;

/** The element that shows a board, and its cells by "row,column". */
export function drawing(match, board) {
  if (board.terms) return sum(match, board);
  const cells = new Map();
  board.cells.forEach((symbols, row) =>
    symbols.forEach((symbol, column) => {
      const key = `${row},${column}`;
      cells.set(key, cell(key, symbol, board.numbers?.[row][column]));
      boardOf.set(cells.get(key), board);
    }),
  );
  const arrange = board.strokes ? strokes : board.layout ? layout : board.places ? graph : grid;
  const whole = arrange(board, cells, frame(match));
  whole.className += ` ${board.look}`;
  for (const key of board.highlight) cells.get(key).classList.add("highlight");
  showPast(match, board, cells, whole);
  return { whole: board.stores ? withStores(whole, board, match) : whole, cells };
}

/** The boards of a sum's games side by side. Each has some of the rows, from its `first_row`. */
function sum({ past }, board) {
  const whole = element("div", { className: "sum" });
  const cells = new Map();
  for (const { title, text, first_row: first, board: own } of board.terms) {
    const panel = element("div", { className: "panel" }, text);
    whole.append(element("section", { className: "term" }, element("p", {}, `${title}\n${own?.caption ?? ""}`.trim()), panel));
    if (!own) continue;
    const isOwn = (key) => placeOf(key)[0] >= first && placeOf(key)[0] < first + own.cells.length;
    const local = (keys) => keys.filter((key) => key && isOwn(key)).map((key) => shifted(key, -first));
    // Heaps that split move the rows below, and have no cell left to mark.
    const moves = own.look === "heaps" ? [] : past;
    const seen = moves.map(({ player, move }) => ({
      player,
      move: { cells: local(move.cells), clicked: local([move.clicked])[0] },
    }));
    const drawn = drawing({ past: seen, now: { size: sizeOf(own) } }, own);
    panel.replaceChildren(drawn.whole);
    for (const [key, button] of drawn.cells) {
      const [row, column] = placeOf(key).map((index) => index + 1);
      button.dataset.name = `${title}, ${button.dataset.name ?? `row ${row}, column ${column}`}`;
      button.dataset.cell = shifted(key, first);
      cells.set(button.dataset.cell, button);
    }
  }
  return { whole, cells };
}

function cell(key, symbol, number = "") {
  const parts = ["piece", "number", "badge"].map((className) => element("span", { className }));
  parts[1].textContent = number;
  const button = element("button", { className: "cell", tabIndex: -1 }, ...parts);
  Object.assign(button.dataset, { cell: key, symbol });
  return button;
}

/** Show a cell's piece, and what a `player`'s move would leave there: `after`, or null for no change. */
export function paint(cell, after, player) {
  const { paints, colours } = boardOf.get(cell);
  const { symbol, owner = "" } = cell.dataset;
  const isTaken = after === "" || after === ".";
  // Text that is replaced, such as a count of seeds, stays in view beside what it would become.
  const isRewritten = Boolean(after) && !isTaken && !paints && /\d/.test(symbol);
  const shown = after && !isTaken && !isRewritten ? after : symbol;
  cell.classList.toggle("taken", isTaken);
  cell.classList.toggle("ghost", shown !== symbol);
  cell.dataset.becomes = isRewritten ? after : "";
  cell.dataset.colour = shown === symbol ? owner : (colours?.[player] ?? "");
  const [colour, text] = paints ? (paints[shown] ?? ["", ""]) : [null, shown];
  const piece = cell.firstChild;
  piece.dataset.piece = shown;
  piece.textContent = text;
  if (paints) piece.dataset.colour = colour;
}

/** Pits between their stores. Each holds a player's points, and the seeds that the last sweep adds. */
function withStores(pits, { stores, cells: [row] }, { now }) {
  const [left, right] = stores.map(({ name, player, swept }) => {
    const seeds = Math.abs(now.points[player]) + swept; // misère play counts the points against
    return element("div", { className: "store" }, element("span", {}, name), element("b", {}, seeds));
  });
  const whole = element("div", { className: "stores" }, left, pits, right);
  whole.style.setProperty("--columns", row.length);
  return whole;
}

/** Show what each store would hold after the move with this index, which may be null. */
export function paintStores(stores, move) {
  document.querySelectorAll(".store").forEach((store, side) => {
    const gain = stores[side].gains[move];
    store.dataset.becomes = gain ? Number(store.lastChild.textContent) + gain : "";
  });
}

function place(whole, node, row, column) {
  node.style.gridArea = `${row + 2} / ${column + 2}`;
  whole.append(node);
}

function grid({ row_labels: left, column_labels: above }, cells, sizes) {
  const whole = element("div", { className: "grid" });
  for (const [name, size] of Object.entries(sizes)) whole.style.setProperty(`--${name}`, size);
  const label = (text, side) => element("span", { className: `label ${side}` }, text);
  above.forEach((text, column) => place(whole, label(text, "above"), -1, column));
  left.forEach((text, row) => place(whole, label(text, "left"), row, -1));
  for (const [key, button] of cells) {
    const [row, column] = placeOf(key);
    button.dataset.parity = `${row % 2}${column % 2}`;
    place(whole, button, row, column);
  }
  return whole;
}

function graph({ places, edges, cells: [symbols], numbers: [names], look }, cells) {
  const whole = element("div");
  const lines = document.createElementNS(SVG, "svg");
  const percent = (share) => `${100 * share}%`;
  for (const ends of edges) {
    const line = document.createElementNS(SVG, "line");
    ends.forEach((node, end) => {
      line.setAttribute(`x${end + 1}`, percent(places[node][0]));
      line.setAttribute(`y${end + 1}`, percent(places[node][1]));
    });
    line.classList.toggle("gone", look === "graph" && ends.some((node) => symbols[node] === "."));
    lines.append(line);
  }
  whole.append(lines, ...cells.values());
  [...cells.values()].forEach((button, node) => {
    [button.style.left, button.style.top] = places[node].map(percent);
    button.dataset.name = `Node ${names[node]}`;
  });
  const apart = places.flatMap(([x, y], node) =>
    places.slice(0, node).map(([u, v]) => Math.hypot(x - u, y - v)),
  );
  whole.style.setProperty("--apart", Math.min(1, ...apart));
  return whole;
}

/** Squares, hexagons, or points and lines, each at the place that the server gives. */
function layout({ look, layout: { places, names, edges, labels, size } }, cells) {
  const whole = element("div");
  const hasLabels = (axis) => labels.some(([place]) => place[axis] < 0);
  const [left, top] = [0, 1].map((axis) => (hasLabels(axis) ? 1.15 : 0.7));
  const after = labels.length ? 0.7 : 0.8;
  const [across, down] = [left + size[0] + after, top + size[1] + after];
  whole.style.setProperty("--across", across);
  whole.style.setProperty("--down", down);

  const lines = document.createElementNS(SVG, "svg");
  lines.setAttribute("viewBox", `${-left} ${-top} ${across} ${down}`);
  const corners = CORNERS[look.split(" ")[1]];
  const tiles = corners ? Object.values(places).map(([x, y]) => corners.map(([u, v]) => [x + u, y + v])) : [];
  for (const outline of [...tiles, ...edges.map((ends) => ends.map((key) => places[key]))]) {
    const shape = document.createElementNS(SVG, "polygon");
    shape.setAttribute("points", outline.join(" "));
    lines.append(shape);
  }
  whole.append(lines);

  const put = (node, [x, y]) => {
    node.style.left = `${(100 * (x + left)) / across}%`;
    node.style.top = `${(100 * (y + top)) / down}%`;
    whole.append(node);
  };
  for (const [[x, y], text] of labels) {
    // A label is given a whole unit from its row or column, and needs less.
    put(element("span", { className: "label" }, text), y < 0 ? [x, y + 0.2] : [x + 0.2, y]);
  }
  for (const [key, button] of cells) {
    if (key in names) button.dataset.name = names[key];
    if (!labels.length) button.querySelector(".number").textContent = names[key];
    put(button, places[key]);
  }
  return whole;
}

/** Edges that stand on the ground. Each is a button at its middle, which holds the whole stroke. */
function strokes({ strokes: paths, layout: { places, names, size } }, cells) {
  const whole = element("div");
  whole.style.setProperty("--across", size[0]);
  whole.style.setProperty("--down", size[1]);
  for (const [key, button] of cells) {
    const [x, y] = places[key];
    const lines = document.createElementNS(SVG, "svg");
    lines.setAttribute("viewBox", `${x - 0.5} ${y - 0.5} 1 1`);
    const { path, ends } = paths[placeOf(key)[1]];
    const dots = ends.map((end) => `M ${end.join(" ")} h 0`).join(" ");
    for (const [className, outline] of Object.entries({ reach: path, stroke: path, ends: dots })) {
      const shape = document.createElementNS(SVG, "path");
      shape.setAttribute("class", className);
      shape.setAttribute("d", outline);
      lines.append(shape);
    }
    button.firstChild.after(lines);
    button.dataset.name = names[key];
    [button.style.left, button.style.top] = [x / size[0], y / size[1]].map((share) => `${100 * share}%`);
    whole.append(button);
  }
  return whole;
}

/** Mark the last move, and who has played where: a position alone does not tell. */
function showPast({ past }, board, cells, whole) {
  for (const { player, move } of past) {
    const owned = board.places ? [move.clicked] : move.cells;
    for (const key of owned.filter((each) => cells.has(each))) {
      const [row, column] = placeOf(key);
      const joins = ([, [down, right]]) => move.cells.includes(`${row + down},${column + right}`);
      cells.get(key).dataset.owner = board.colours?.[player] ?? "";
      cells.get(key).dataset.joins = Object.entries(SIDES).find(joins)?.[0] ?? "";
    }
  }
  if (board.look === "heaps") return markPieces(past.at(-1), board, whole);
  for (const key of past.at(-1)?.move.cells ?? []) {
    if (cells.has(key)) cells.get(key).classList.add("last");
    else if (!board.places) place(whole, element("span", { className: "last" }), ...placeOf(key));
  }
}

/** The counters that were taken have no place left, so mark the sizes of the heaps that remain. */
function markPieces(turn, board, whole) {
  if (!turn?.move.cells.length) return;
  const [first] = placeOf(turn.move.cells[0]);
  const pieces = 1 + board.cells.length - (turn.size?.filled ?? 0);
  const labels = [...whole.querySelectorAll(".label.left")];
  for (const label of labels.slice(first, first + pieces)) label.classList.add("last");
}
