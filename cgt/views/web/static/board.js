// The board and the list of moves: drawing them, and turning clicks and keys into a move.

import { byId, element } from "./dom.js";
import { markOf } from "./marks.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SOME_WIN = { kind: "win", sign: "(✓)" };

let turn = null;
let ratings = null;
let onMove = null;
let cells = new Map(); // buttons, by "row,column"
let buttons = []; // one for each move
let begun = null; // after a click that begins several moves: the cells clicked, and those moves
let cursor = "0,0"; // the board's one tab stop

/** Draw a turn, or nothing for null. `play` is called with the move chosen. */
export function draw(shown, play) {
  const focused = ["board", "moves"].find((id) => byId(id).contains(document.activeElement));
  [turn, onMove, ratings, begun, cells] = [shown, play, null, null, new Map()];
  buttons = turn?.moves.map(moveButton) ?? [];
  byId("moves").replaceChildren(...buttons);
  byId("board").replaceChildren(turn?.board ? grid(turn.board) : (turn?.position ?? ""));
  byId("caption").textContent = turn?.board?.caption ?? "";
  byId("more").hidden = !turn?.more_moves;
  const stop = cells.get(cursor) ?? [...cells.values()][0];
  if (stop) stop.tabIndex = 0;
  const successor = (focused === "board" && stop) || buttons[0] || byId("undo");
  if (focused) successor.focus({ preventScroll: true });
  refresh();
}

/** Show these ratings, or none for null. */
export function mark(found) {
  ratings = found;
  refresh();
}

export function cancel() {
  begun = null;
  refresh();
}

function grid({ cells: rows, row_labels: left, column_labels: above }) {
  const table = element("div", { className: "grid" });
  const columns = Math.max(1, above.length, ...rows.map((row) => row.length));
  table.style.setProperty("--columns", columns);
  const place = (node, row, column) => {
    node.style.gridArea = `${row + 2} / ${column + 2}`;
    table.append(node);
  };
  const label = (text, side) => element("span", { className: `label ${side}` }, text);
  above.forEach((text, column) => place(label(text, "above"), -1, column));
  left.forEach((text, row) => place(label(text, "left"), row, -1));
  rows.forEach((symbols, row) =>
    symbols.forEach((symbol, column) => place(cellButton(symbol, row, column), row, column)),
  );
  return table;
}

function cellButton(symbol, row, column) {
  const key = `${row},${column}`;
  const parts = ["piece", "badge"].map((className) => element("span", { className }));
  const button = element("button", { className: "cell", tabIndex: -1 }, ...parts);
  Object.assign(button.dataset, { cell: key, symbol });
  button.onclick = () => click(key);
  button.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    step(row, column, ...ARROWS[event.key]);
  };
  button.addEventListener("focus", () => {
    cursor = key;
    for (const other of cells.values()) other.tabIndex = other === button ? 0 : -1;
  });
  previews(button, () => movesAt(key));
  cells.set(key, button);
  return button;
}

function moveButton(move, index) {
  const button = element("button", { className: "move" }, move.name, element("span"));
  button.onclick = () => onMove(move);
  previews(button, () => [index]);
  return button;
}

function previews(button, moves) {
  button.onmouseenter = () => preview(moves());
  button.onfocus = () => button.matches(":focus-visible") && preview(moves());
  button.onmouseleave = button.onblur = () => preview([]);
}

/** Move the focus, over empty rows and to the end of a shorter one. */
function step(row, column, down, right) {
  const rows = turn.board.cells;
  do row += down;
  while (rows[row]?.length === 0);
  if (rows[row]) cells.get(`${row},${Math.min(column + right, rows[row].length - 1)}`)?.focus();
}

/** The begun moves that change a cell too. Clicking a cell again takes the smallest of them. */
function continued(key) {
  const { changes } = turn.board;
  const moves = begun?.moves.filter((move) => key in changes[move]) ?? [];
  const size = (move) => Object.keys(changes[move]).length;
  const least = Math.min(...moves.map(size));
  const done = begun?.cells.includes(key) || least === new Set(begun?.cells).add(key).size;
  return done ? moves.filter((move) => size(move) === least) : moves;
}

/** The moves, by index, that a click on a cell would leave to choose from. */
function movesAt(key) {
  const moves = continued(key);
  return moves.length ? moves : (turn.board.clicks[key] ?? []);
}

function click(key) {
  const moves = movesAt(key);
  if (moves.length === 1) return onMove(turn.moves[moves[0]]);
  const earlier = continued(key).length ? begun.cells : [];
  begun = moves.length && !earlier.includes(key) ? { cells: [...earlier, key], moves } : null;
  refresh();
}

/** Show what one move does, or where several reach. */
function preview(moves) {
  const changes = moves.map((move) => turn.board?.changes[move] ?? {});
  for (const [key, cell] of cells) {
    const touched = changes.some((change) => key in change);
    const after = touched && moves.length === 1 ? changes[0][key] : null;
    const taken = after === "" || after === ".";
    const symbol = after && !taken ? after : cell.dataset.symbol;
    cell.classList.toggle("touched", touched);
    cell.classList.toggle("taken", taken);
    cell.firstChild.dataset.piece = cell.firstChild.textContent = symbol;
  }
  buttons.forEach((button, move) => button.classList.toggle("touched", moves.includes(move)));
}

function refresh() {
  const marks = turn?.moves.map((move) => markOf(ratings, move)) ?? [];
  buttons.forEach((button, move) => {
    const { kind = "", label = "" } = marks[move] ?? {};
    button.dataset.mark = kind;
    button.lastChild.textContent = label && ` ${label}`;
    button.hidden = begun !== null && !begun.moves.includes(move);
  });
  for (const [key, cell] of cells) annotate(key, cell, marks);
  byId("prompt").textContent = begun
    ? "Several moves begin there. Click another cell of the move, or pick it below. Esc cancels."
    : "";
  preview([]);
}

/** A cell takes the mark on which all its moves agree, or else says whether one of them wins. */
function annotate(key, cell, marks) {
  const moves = movesAt(key);
  const own = begun ? continued(key) : moves.filter((move) => key in turn.board.changes[move]);
  const agreed = own.every((move) => marks[move]?.sign === marks[own[0]]?.sign) && marks[own[0]];
  const shown = agreed || (own.some((move) => marks[move]?.kind === "win") && SOME_WIN);
  cell.dataset.mark = shown ? shown.kind : "";
  cell.lastChild.textContent = shown ? shown.sign : "";
  cell.classList.toggle("playable", moves.length > 0);
  cell.classList.toggle("begun", begun?.cells.includes(key) ?? false);

  const [row, column] = key.split(",").map((index) => Number(index) + 1);
  const content = cell.dataset.symbol === "." ? "empty" : cell.dataset.symbol;
  const names = moves.map((move) => `; move ${turn.moves[move].name} ${marks[move]?.label ?? ""}`);
  cell.setAttribute("aria-label", `Row ${row}, column ${column}, ${content}${names.join("")}`);
}
