// Choosing a move, on the board or in the list, by mouse, touch or keys.
//
// A way is one way to make a move on the board. It has the `move` that it plays, the cells that it
// would `change`, the `path` along which those are clicked and, where the move has several, a `name`.
// The board's `clicks` are the ways that each cell begins.

import { byId, element } from "./dom.js";
import { drawing, paint, paintStores, placeOf } from "./drawing.js";
import { markOf } from "./marks.js";
import { completed, progress } from "./paths.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const MOST_CHOICES = 12; // below the board; the list of moves has them all
const SOME_WIN = { kind: "win", sign: "(✓)" };

let turn = null;
let ratings = null;
let onMove = null; // null while no person is to move
let cells = new Map(); // buttons, by "row,column"
let allWays = []; // those of the board, and one for each move that it does not offer
let buttons = new Map(); // by way: one for each name of each move
let begun = null; // until a move is made: the cells clicked, and the ways that they are on
let cursor = null; // the board's one tab stop
let pointer = null; // where a mouse rests
let hasJustMoved = false; // by the last click, so that a double click makes one move

/** Draw a turn, or nothing for null. `play(move, cells, clicked)` is called with the move chosen. */
export function draw(match, shown, play) {
  const focused = ["board", "moves"].find((id) => byId(id).contains(document.activeElement));
  [turn, onMove, ratings, begun] = [shown, play, null, null];
  const drawn = turn?.board ? drawing(match, turn.board) : { whole: turn?.position ?? "", cells: new Map() };
  cells = drawn.cells;
  allWays = turn ? waysOf(turn) : [];
  buttons = new Map(onePer(nameKey, [...allWays.keys()]).map((way) => [way, moveButton(way)]));
  byId("moves").replaceChildren(...buttons.values());
  byId("board").replaceChildren(drawn.whole);
  byId("caption").textContent = turn?.board?.caption ?? "";
  byId("more").hidden = !turn?.more_moves;
  for (const [key, cell] of cells) listen(key, cell);
  const stop = cells.get(nearest(cursor ?? "0,0"));
  if (stop) stop.tabIndex = 0;
  const successor = (focused === "board" && stop) || byId("moves").firstChild || byId("undo");
  if (focused) successor.focus({ preventScroll: true });
  refresh();
}

/** Take no move until the next turn is drawn. */
export function freeze() {
  onMove = null;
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

/** What a move changes, and the cell that stands for it. */
export function traceOf(move, way = allWays.findIndex((each) => turn.moves[each.move].to === move.to)) {
  return [Object.keys(allWays[way]?.change ?? {}), allWays[way]?.path[0]?.cells[0] ?? null];
}

// Ways, each of which is known by its index

function waysOf({ board, moves }) {
  const offered = new Set(board?.ways.map(({ move }) => move));
  const others = [...moves.keys()].filter((move) => !offered.has(move));
  return [...(board?.ways ?? []), ...others.map((move) => ({ move, change: {}, path: [] }))];
}

const changeOf = (way) => allWays[way].change;
const moveOf = (way) => turn.moves[allWays[way].move];
const nameOf = (way) => allWays[way].name ?? moveOf(way).name;
const nameKey = (way) => `${allWays[way].move} ${nameOf(way)}`;
const labelOf = (way) => `${nameOf(way)} ${markOf(ratings, moveOf(way))?.label ?? ""}`.trim();

/** The first of some ways for each key, in the order of the moves. */
function onePer(keyOf, ways) {
  const firsts = new Map(ways.toReversed().map((way) => [keyOf(way), way]));
  return [...firsts.values()].sort((a, b) => allWays[a].move - allWays[b].move || a - b);
}

function play(way, event) {
  if (!onMove || (event.detail > 1 && hasJustMoved)) return;
  hasJustMoved = true;
  onMove({ ...moveOf(way), name: nameOf(way) }, ...traceOf(moveOf(way), way));
}

function moveButton(way) {
  const button = element("button", { className: "move" }, nameOf(way), element("span"));
  button.dataset.way = way;
  button.onclick = (event) => play(begun?.ways.find((each) => nameKey(each) === nameKey(way)) ?? way, event);
  button.onfocus = button.onblur = () => preview();
  return button;
}

// Keys

function listen(key, cell) {
  cell.onclick = (event) => click(key, event);
  cell.onkeydown = (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    if (turn.board.layout) stepOnLayout(key, ...ARROWS[event.key]);
    else step(...placeOf(key), ...ARROWS[event.key]);
  };
  cell.onfocus = () => {
    cursor = key;
    for (const other of cells.values()) other.tabIndex = other === cell ? 0 : -1;
    preview();
  };
  cell.onblur = () => preview();
}

/** The cell that is closest to one that may have gone. */
function nearest(key) {
  const [row, column] = placeOf(key);
  const distance = (other) => Math.hypot(placeOf(other)[0] - row, placeOf(other)[1] - column);
  return [...cells.keys()].sort((a, b) => distance(a) - distance(b))[0];
}

/** Move the focus, over empty rows and to the end of a shorter one. */
function step(row, column, down, right) {
  const rows = turn.board.cells;
  do row += down;
  while (rows[row]?.length === 0);
  if (rows[row]) cells.get(`${row},${Math.min(column + right, rows[row].length - 1)}`)?.focus();
}

/** Move the focus to the nearest cell that lies that way, preferring one straight ahead. */
function stepOnLayout(key, down, right) {
  const { places } = turn.board.layout;
  const ahead = Object.entries(places).flatMap(([other, [x, y]]) => {
    const [across, below] = [x - places[key][0], y - places[key][1]];
    const [forward, aside] = [across * right + below * down, Math.abs(across * down - below * right)];
    // Of two as near, the first in reading order going back and the last going on: so, a way back.
    return forward > 0.01 ? [{ other, cost: forward + 2 * aside - 0.001 * (across + below) * (down + right) }] : [];
  });
  cells.get(ahead.sort((a, b) => a.cost - b.cost)[0]?.other)?.focus();
}

// Clicks

/** The begun ways that the clicks so far are enough for, one for each move. */
const ready = () => onePer(nameKey, completed(allWays, begun));

/** Whether the clicks so far leave nothing to choose. */
const isSettled = () => onePer(nameKey, begun.ways).length === 1 && ready().length === 1;

/** The begun ways that go on to a cell. */
function narrowed(key) {
  if (!begun || isSettled()) return [];
  return begun.ways.filter((way) => progress(allWays[way].path, [...begun.cells, key]));
}

/** The ways that a click on a cell would leave to choose from. */
function waysAt(key) {
  const ways = narrowed(key);
  return ways.length ? ways : (turn.board.clicks[key] ?? []);
}

function click(key, event) {
  if (!onMove || (event.detail > 1 && hasJustMoved && !isTouch(event))) return;
  hasJustMoved = false;
  const goesOn = narrowed(key).length > 0;
  if (!goesOn && begun?.cells.at(-1) === key) {
    // The same cell again makes the move that ends there, or else lets go.
    return ready().length === 1 ? play(ready()[0], event) : cancel();
  }
  const ways = waysAt(key);
  if (!ways.length) return;
  // A first tap only shows a move. So does a click that leaves a begun one, as it may be a slip.
  const isSeen = goesOn || !(isTouch(event) || begun);
  begun = { cells: [...(goesOn ? begun.cells : []), key], ways };
  if (isSettled() && isSeen) return play(ready()[0], event);
  refresh();
}

// Not every browser says of a click what made it.
let lastPress = "";
const isTouch = (event) => event.detail > 0 && lastPress === "touch";
addEventListener("pointerdown", (event) => (lastPress = event.pointerType));
addEventListener("pointermove", (event) => {
  pointer = event.pointerType === "touch" ? null : [event.clientX, event.clientY];
  preview();
});
addEventListener("keydown", () => (pointer = null));
document.documentElement.addEventListener("pointerleave", () => {
  pointer = null;
  preview();
});

// What is shown

/** The ways that the pointer or the focus is on, or else that the clicks so far would play. */
function aimedAt() {
  if (!onMove) return [];
  const focus = document.activeElement?.matches(":focus-visible") ? document.activeElement : null;
  const under = pointer && document.elementFromPoint(...pointer)?.closest(".cell, .move");
  const target = under ?? focus;
  if (target?.dataset.way) return [Number(target.dataset.way)];
  const key = target?.dataset.cell;
  if (!begun) return cells.has(key) ? waysAt(key) : [];
  const following = cells.has(key) ? narrowed(key) : [];
  return following.length ? following : ready();
}

let previewed = null;

/** Show what one way does, or where several reach. */
function preview(force = false) {
  const ways = aimedAt();
  if (!force && String(ways) === previewed) return;
  previewed = String(ways);
  const changes = ways.map(changeOf);
  for (const [key, cell] of cells) {
    const touched = changes.some((change) => key in change);
    cell.classList.toggle("touched", touched);
    paint(cell, touched && ways.length === 1 ? changes[0][key] : null, turn.player);
  }
  if (turn?.board?.stores) paintStores(turn.board.stores, ways.length === 1 ? allWays[ways[0]].move : null);
  const names = new Set(ways.map(nameKey));
  for (const [way, button] of buttons) button.classList.toggle("touched", names.has(nameKey(way)));
}

function refresh() {
  const offered = begun && new Set(begun.ways.map(nameKey));
  for (const [way, button] of buttons) {
    const { kind = "", label = "" } = markOf(ratings, moveOf(way)) ?? {};
    button.dataset.mark = kind;
    button.lastChild.textContent = label && ` ${label}`;
    button.hidden = Boolean(offered) && !offered.has(nameKey(way));
  }
  for (const [key, cell] of cells) annotate(key, cell);
  byId("prompt").replaceChildren(...prompt());
  preview(true);
}

/** Ask for the next cell of a path. Moves that need no more clicks get a button each. */
function prompt() {
  if (!begun) return buttons.size === 1 && onMove ? [`The only move is ${turn.moves[0].name}.`] : [];
  const choices = ready();
  if (isSettled()) return [`The same cell again plays ${labelOf(choices[0])}`];
  const asked = new Set(begun.ways.map((way) => progress(allWays[way].path, begun.cells).asksFor));
  asked.delete(undefined);
  const pick = asked.size ? `Pick ${[...asked].join(", or ")}.` : "";
  if (choices.length === 0) return [pick];
  if (choices.length === 1) return [`${pick} The same cell again plays ${labelOf(choices[0])}`];
  const choose = (way) => element("button", { onclick: (event) => play(way, event) }, labelOf(way));
  return [pick ? `${pick} Or play:` : "Which move?", ...choices.slice(0, MOST_CHOICES).map(choose)];
}

/** A cell takes the mark on which all its moves agree, or else says whether one of them wins. */
function annotate(key, cell) {
  const [ways, following] = [waysAt(key), narrowed(key)];
  // Of the cells that begin a move, those that it changes bear its mark, if any does.
  const bears = (way) => key in changeOf(way) || !allWays[way].path[0].cells.some((other) => other in changeOf(way));
  const marked = begun && !isSettled() ? following : ways.filter(bears);
  const marks = marked.map((way) => markOf(ratings, moveOf(way)));
  const agreed = marks.every((each) => each?.sign === marks[0]?.sign) && marks[0];
  const shown = agreed || (marks.some((each) => each?.kind === "win") && SOME_WIN);
  const count = agreed && marks.every((each) => each.count === agreed.count) && agreed.count;
  cell.dataset.mark = shown ? shown.kind : "";
  cell.lastChild.textContent = shown ? shown.sign : "";
  cell.lastChild.dataset.count = count || "";
  cell.classList.toggle("playable", ways.length > 0 && onMove !== null);
  cell.classList.toggle("next", following.length > 0);
  cell.classList.toggle("begun", begun?.cells.includes(key) ?? false);

  const [row, column] = placeOf(key).map((index) => index + 1);
  const where = cell.dataset.name ?? `Row ${row}, column ${column}`;
  const content = cell.dataset.symbol === "." ? "empty" : cell.dataset.symbol;
  cell.setAttribute("aria-label", [`${where}, ${content}`, ...ways.map((way) => `move ${labelOf(way)}`)].join("; "));
}
