// The controls. Each makes a new match and goes to it; all that is shown follows from the match.

import * as address from "./address.js";
import * as board from "./board.js";
import { byId, element } from "./dom.js";
import * as gallery from "./gallery.js";
import { withLead } from "./marks.js";
import * as matches from "./match.js";
import * as panels from "./panels.js";
import { ask, catalogue } from "./server.js";
import * as setup from "./setup.js";
import * as solving from "./solving.js";

// In milliseconds.
const PAUSE = 500; // in which to see one's own move before the machine's
const PAUSE_FOR_THROW = 1100;
const WATCH = 1500; // between looks at whether a game's file has been edited

let match = null;
let view = null; // what the server has said of a match: its `game`, `turn`, `ratings` and `depths`
let latest = 0; // numbers the tasks, so that a late answer to an old one is dropped
let acts = 0; // numbers what a person does, for the same reason

const choices = () => ({ machine: byId("machine").value, marks: byId("marks").checked });
const isMachine = (player) => byId("machine").value === String(player);
const isShown = () => view?.match === match;

/** Do whatever the match needs next, in place of anything under way. It is safe to call at any time. */
async function advance(isPatient = false) {
  const ticket = ++latest;
  const isCurrent = () => ticket === latest;
  panels.say("");
  try {
    if (!isShown()) await load(isCurrent);
    if (!isCurrent()) return;
    draw();
    const { over, player } = view.turn;
    if (!over && isMachine(player)) await reply(isCurrent);
    // A partizan position has a value even if the mover has no move.
    else if (byId("marks").checked && (!over || view.game.partizan)) await rate(isCurrent, isPatient);
  } catch (error) {
    if (!isCurrent()) return;
    panels.say("");
    panels.complain(error.message, () => act(advance));
  }
}

// Going to a match

/** Make a match the one in progress. `isNew` gives it an entry in the browser's history. */
function go(next, isNew = true) {
  if (match?.game !== next.game || !next.past.length) solving.forget();
  match = next;
  address.write(match, choices(), isNew);
  board.freeze();
  drawButtons();
  advance();
}

async function load(isCurrent) {
  if (view?.match.game !== match.game) clear();
  const { edition } = await ask("edition", { game: match.game });
  if (!isCurrent()) return;
  if (match.edition !== null && match.edition !== edition) return follow(edition);
  match = { ...match, edition }; // now, so that a file that fails to load is watched too
  const game = view?.match.edition === edition ? view.game : await ask("game", { game: match.game });
  if (!isCurrent()) return;
  describe(game, match);
  const turn = await ask("turn", matches.question(match));
  if (!isCurrent()) return;
  match = matches.settled(match, turn);
  view = { game, match, turn, isMachine, ratings: null, depths: null };
  address.write(match, choices(), false);
}

/** Go to a match that a person has asked for, if the game takes it. If not, play goes on. */
async function propose(next, onRefusal = () => {}) {
  const ticket = acts;
  try {
    const turn = await ask("turn", matches.question(next));
    if (ticket !== acts) return;
    if (next.now.position && hasOtherMover(turn)) next = matches.swapped(next);
    byId("unapplied").hidden = true;
    jump({ ...next, edition: null });
  } catch (error) {
    onRefusal();
    if (ticket === acts) panels.complain(error.message);
  }
}

/** Whether a position says that the other colour is to move. Each player then keeps their own. */
function hasOtherMover({ board }) {
  const [colours, earlier] = [board?.colours, view?.turn.board?.colours];
  return Boolean(colours && earlier) && colours[0] === earlier[1] && !view.game.partizan;
}

/** The game's file has been edited. The moves so far were made by other rules, and are dropped. */
function follow(edition) {
  const isNewMove = view?.match.edition === match.edition && match.past.length > view.match.past.length;
  const next = matches.rebased(isNewMove ? view.match : match, { edition });
  clear(); // as the marks are of the old rules, and the new ones may fail to load
  act(() => go(next, false));
  byId("notice").textContent = "The game's file has been edited.";
}

async function watchFile() {
  const watched = match;
  if (!watched?.edition || document.hidden) return;
  const { edition } = await ask("edition", { game: watched.game }).catch(() => watched);
  if (watched === match && edition !== watched.edition) follow(edition);
}

// Drawing it

function clear() {
  view = null;
  byId("game").value = match.game;
  for (const id of ["status", "summary", "about", "last-moves", "played", "line"]) byId(id).replaceChildren();
  board.draw(match, null, null);
  setup.drawParameters([], {});
  setup.forgetTyping();
  setup.drawPosition("");
}

function describe(game, { settings }) {
  document.title = `${byId("game").selectedOptions[0]?.textContent ?? ""} · cgt`;
  panels.drawRules(game.about);
  byId("swap").hidden = !game.partizan;
  setup.drawParameters(game.parameters, settings);
  const [, ...sides] = byId("machine").options;
  sides.forEach((option, player) => (option.textContent = panels.seatOf(game, player)));
}

function draw() {
  const { turn } = view;
  setup.drawPosition(turn.position);
  panels.draw(view);
  board.draw(match, turn, isMachine(turn.player) ? null : play);
  drawButtons();
  drawRatings();
}

function drawButtons() {
  byId("undo").disabled = lastChoice() < 0;
  byId("swap").disabled = !isShown() || (view.turn.over && matches.followsMove(match));
}

function drawRatings() {
  const isRated = byId("marks").checked && view.ratings;
  const ratings = isRated ? { ...withLead(view.ratings, matches.leadOf(view.match.now)), ...view.depths } : null;
  board.mark(ratings);
  panels.drawRatings(view, ratings);
}

// Solving it

async function rate(isCurrent, isPatient) {
  const rated = view;
  if (!rated.ratings) {
    panels.say(rated.turn.over ? "Solving…" : "Solving… You can play meanwhile.", true);
    try {
      rated.ratings = await solving.solve("ratings", match, isCurrent, isPatient);
    } catch (error) {
      if (!error.limit) throw error;
      if (isCurrent()) panels.sayTooLarge(error.message);
      return;
    }
    if (!isCurrent()) return;
    drawRatings();
  }
  if (!rated.turn.over) rated.depths ??= await solving.solve("depths", match, isCurrent).catch(() => null);
  if (isCurrent()) drawRatings();
}

async function reply(isCurrent) {
  panels.say("The machine is thinking…", true);
  const question = matches.question(match);
  const chosen = solving.solve("reply", match, isCurrent).catch((error) => {
    if (!error.limit) throw error;
    return ask("guess", question);
  });
  const [move] = await Promise.all([chosen, solving.pause(view.turn.throw === null ? PAUSE : PAUSE_FOR_THROW)]);
  // In place of the turn before, so that Back goes to one in which a person is to move.
  if (isCurrent()) go(matches.after(match, move, ...board.traceOf(move)), false);
}

// The controls

/** Whatever a person does outdates an error, and anything that they have asked for before. */
function act(action) {
  acts++;
  panels.dismiss();
  byId("notice").textContent = "";
  action();
}

function jump(next, isNew = true) {
  setup.forgetTyping();
  go(next, isNew);
}

const play = (move, cells, clicked) => act(() => jump(matches.after(match, move, cells, clicked)));

/** Where in the past a person last chose; -1 if nowhere. */
const lastChoice = () => match?.past.findLastIndex(({ player }) => !isMachine(player)) ?? -1;

function undo() {
  if (lastChoice() >= 0) jump(matches.rewound(match, lastChoice()));
}

function enterPosition() {
  const position = byId("position").value.trim() || null;
  if (isShown() && position === match.now.position) return;
  propose(matches.begin(match, position ? { position, player: match.now.player } : {}));
}

const withSettings = () => matches.begin({ game: match.game, settings: setup.settings() });

/** A switch takes effect at once. So, with it, do parameters that have been typed. */
function flip(box) {
  const next = setup.hasTyped(match.settings) ? withSettings() : matches.switched(match, box.name, setup.settings());
  propose(next, () => (box.checked = !box.checked));
}

function choose() {
  address.write(match, choices(), false);
  advance();
}

function connect() {
  const on = (id, type, action) =>
    byId(id).addEventListener(type, (event) => {
      if (type === "submit") event.preventDefault();
      act(action);
    });
  on("setup", "submit", () => propose(withSettings()));
  on("jump", "submit", enterPosition);
  on("game", "change", () => jump(matches.begin({ game: byId("game").value })));
  on("machine", "change", choose);
  on("marks", "change", choose);
  on("undo", "click", undo);
  on("restart", "click", () => jump(matches.restarted(match)));
  on("swap", "click", () => jump(matches.swapped(match)));
  on("longer", "click", () => advance(true));
  byId("parameters").oninput = ({ target }) => {
    if (target.type === "checkbox") act(() => flip(target));
    else byId("unapplied").hidden = false;
  };
  document.onkeydown = (event) => {
    if (event.key === "Escape") board.cancel();
    const plain = !(event.ctrlKey || event.metaKey || event.altKey);
    const isTyping = event.target.matches("input:not([type=checkbox]), select");
    if (event.key === "u" && plain && !isTyping) act(undo);
  };
  addEventListener("popstate", ({ state }) => (state ? act(() => jump(state, false)) : location.reload()));
  setInterval(watchFile, WATCH);
}

async function open() {
  const { titles, opening } = await catalogue();
  const named = address.read(location.search || opening, titles.length === 1 ? titles[0][0] : null);
  if (!named.match) return gallery.draw(titles);
  byId("game").replaceChildren(...titles.map(([value, title]) => element("option", { value }, title)));
  byId("machine").value = named.machine;
  byId("marks").checked = named.marks;
  byId("choices").hidden = document.querySelector("main").hidden = false;
  byId("rules").open = matchMedia("(width > 50rem)").matches;
  connect();
  go(history.state ?? named.match, false);
}

byId("dismiss").onclick = panels.dismiss;
open().catch((error) => panels.complain(error.message, () => location.reload()));
