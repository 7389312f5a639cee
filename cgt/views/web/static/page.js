// The controls. Each makes a new match and goes to it; all that is shown follows from the match.

import * as address from "./address.js";
import * as board from "./board.js";
import { byId, element } from "./dom.js";
import * as gallery from "./gallery.js";
import * as matches from "./match.js";
import * as panels from "./panels.js";
import { ask, catalogue } from "./server.js";
import * as setup from "./setup.js";

// In milliseconds.
const PAUSE = 500; // in which to see one's own move before the machine's
const PAUSE_FOR_THROW = 1100;
const WATCH = 1500; // between looks at whether a game's file has been edited

let match = null;
let view = null; // what the server has said of it: the `game`, the `turn`, and then the `ratings`
let latest = 0; // numbers the tasks, so that a late answer to an old one is dropped
let solving = Promise.resolve();

const choices = () => ({ machine: byId("machine").value, marks: byId("marks").checked });
const isMachine = (player) => byId("machine").value === String(player);

/** Run a task in place of any other. It is given a test of whether it is still the latest. */
async function run(task) {
  const ticket = ++latest;
  const isCurrent = () => ticket === latest;
  try {
    await task(isCurrent);
  } catch (error) {
    if (!isCurrent()) return;
    panels.say("");
    panels.complain(error.message, () => {
      panels.dismiss();
      run(task);
    });
  }
}

// Going to a match

/** Make a match the one in progress. `isNew` gives it an entry in the browser's history. */
function go(next, isNew = true) {
  const before = match;
  const isSameGame = before?.game === next.game;
  if (!isSameGame || !next.past.length) solving = Promise.resolve(); // the old solve is of no use
  match = next;
  address.write(match, choices(), isNew);
  board.freeze();
  drawButtons();
  run(async (isCurrent) => {
    if (!isSameGame) clear();
    const { edition } = await ask("edition", { game: next.game });
    if (!isCurrent()) return;
    if (next.edition !== null && edition !== next.edition) return follow(before ?? next, edition);
    const isKnown = view?.match.game === next.game && view.match.edition === edition;
    const game = isKnown ? view.game : await ask("game", { game: next.game });
    if (!isCurrent()) return;
    describe(game, next);
    const turn = await ask("turn", matches.question(next));
    if (!isCurrent()) return;
    match = matches.settled({ ...next, edition }, turn);
    view = { game, match, turn, isMachine, ratings: null };
    address.write(match, choices(), false);
    draw();
  });
}

/** Go to a match that a person has typed, if the game takes it. If not, play goes on. */
async function propose(next) {
  panels.dismiss();
  try {
    const turn = await ask("turn", matches.question(next));
    setup.drawPosition(turn.position, true);
    byId("unapplied").hidden = true;
    go({ ...next, edition: null });
  } catch (error) {
    panels.complain(error.message);
  }
}

/** The game's file has been edited. The moves so far were made by other rules, and are dropped. */
function follow(old, edition) {
  go(matches.continued(old, { edition }), false);
  panels.complain("The game's file has been edited. Play goes on by the new rules.");
}

async function watchFile() {
  const watched = match;
  if (!watched?.edition || document.hidden) return;
  const { edition } = await ask("edition", { game: watched.game }).catch(() => watched);
  if (watched === match && edition !== watched.edition) follow(watched, edition);
}

// Drawing it

function clear() {
  view = null;
  byId("game").value = match.game;
  for (const id of ["status", "about", "told", "played", "line"]) byId(id).replaceChildren();
  panels.say("");
  board.draw(match, null, null);
  setup.drawParameters([], {});
  setup.drawPosition("", true);
}

function describe(game, { settings }) {
  document.title = `${byId("game").selectedOptions[0]?.textContent ?? ""} · cgt`;
  byId("about").textContent = game.about.replace(/(?<!\n)\n(?!\n)/g, " ");
  byId("swap").hidden = !game.partizan;
  setup.drawParameters(game.parameters, settings);
  const [, ...sides] = byId("machine").options;
  sides.forEach((option, player) => (option.textContent = panels.seatOf(game, player)));
}

function draw() {
  const { turn } = view;
  setup.drawPosition(turn.position, false);
  panels.draw(view);
  board.draw(match, turn, isMachine(turn.player) ? null : play);
  drawButtons();
  drawRatings();
  if (!turn.over) run(isMachine(turn.player) ? reply : rate);
}

function drawButtons() {
  byId("undo").disabled = lastChoice() < 0;
  byId("swap").disabled = view?.match === match && view.turn.over;
}

function drawRatings() {
  const ratings = byId("marks").checked ? view.ratings : null;
  board.mark(ratings);
  panels.drawRatings(view, ratings);
}

// Solving it

/** One solve at a time, as the last one usually holds this position too. */
function solve(topic, isCurrent, patient = false) {
  const question = { ...matches.question(match), patient };
  const asked = solving.then(() => isCurrent() && ask(topic, question));
  // A long one is not waited for: the server gives it up when it is asked again.
  solving = Promise.race([asked.catch(() => {}), pause(2000)]);
  return asked;
}

const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

async function rate(isCurrent, patient = false) {
  if (!byId("marks").checked || view.ratings) return;
  panels.say("Solving… You can play meanwhile.", true);
  try {
    const ratings = await solve("ratings", isCurrent, patient);
    if (!isCurrent()) return;
    view.ratings = ratings;
  } catch (error) {
    if (!(error.isLimit && isCurrent())) throw error;
    panels.say("This is too large to solve here. You can play on by hand.");
    byId("verdict").title = error.message;
    byId("longer").hidden = false;
    return;
  }
  drawRatings();
  const depths = await solve("depths", isCurrent).catch(() => null);
  if (!isCurrent()) return;
  Object.assign(view.ratings, depths);
  drawRatings();
}

async function reply(isCurrent) {
  panels.say("The machine is thinking…", true);
  const seen = pause(view.turn.throw === null ? PAUSE : PAUSE_FOR_THROW);
  const [move] = await Promise.all([solve("reply", isCurrent), seen]);
  // In place of the turn before, so that Back goes to one in which a person is to move.
  if (isCurrent()) go(matches.after(match, move, ...board.traceOf(move)), false);
}

// The controls

function play(move, cells, clicked) {
  panels.dismiss();
  setup.drawPosition(move.to, true);
  go(matches.after(match, move, cells, clicked));
}

/** Where in the past a person last chose; -1 if nowhere. */
const lastChoice = () => match?.past.findLastIndex(({ player }) => !isMachine(player)) ?? -1;

function jump(next, isNew = true) {
  panels.dismiss();
  setup.drawPosition(byId("position").value, true); // what was typed is given up
  go(next, isNew);
}

function undo() {
  if (lastChoice() >= 0) jump(matches.rewound(match, lastChoice()));
}

function onSubmit(id, act) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

function connect() {
  onSubmit("setup", () => propose(matches.begin({ game: match.game, settings: setup.settings() })));
  onSubmit("jump", () => {
    const position = byId("position").value.trim() || null;
    if (view && position === match.now.position) return panels.dismiss();
    propose(matches.begin(match, position ? { position, player: match.now.player } : {}));
  });
  byId("parameters").oninput = ({ target }) => {
    if (target.type !== "checkbox") byId("unapplied").hidden = false;
    else propose(matches.continued(match, { settings: setup.withSwitch(match.settings, target.name) }));
  };
  byId("game").onchange = () => jump(matches.begin({ game: byId("game").value }));
  byId("undo").onclick = undo;
  byId("restart").onclick = () => jump(matches.restarted(match));
  byId("swap").onclick = () => jump(matches.swapped(match));
  byId("longer").onclick = () => run((isCurrent) => rate(isCurrent, true));
  byId("machine").onchange = byId("marks").onchange = () => {
    address.write(match, choices(), false);
    if (view?.match !== match) return;
    latest++; // whatever was under way was for the other choice
    draw();
  };
  document.onkeydown = (event) => {
    if (event.key === "Escape") board.cancel();
    const plain = !(event.ctrlKey || event.metaKey || event.altKey);
    if (event.key === "u" && plain && !event.target.matches("input:not([type=checkbox]), select")) undo();
  };
  addEventListener("popstate", ({ state }) => (state ? jump(state, false) : location.reload()));
  setInterval(watchFile, WATCH);
}

byId("dismiss").onclick = panels.dismiss;

run(async () => {
  const { titles, opening } = await catalogue();
  const named = address.read(location.search || opening);
  if (!named.match) return gallery.draw(titles);
  byId("game").replaceChildren(...titles.map(([value, title]) => element("option", { value }, title)));
  byId("machine").value = named.machine;
  byId("marks").checked = named.marks;
  byId("choices").hidden = document.querySelector("main").hidden = false;
  connect();
  go(history.state ?? named.match, false);
});
