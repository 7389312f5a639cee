// All that is said in words: whose move it is, who will win, and what has been played.

import { byId, element } from "./dom.js";
import { percent } from "./marks.js";
import { leadOf } from "./match.js";

const MOST_IN_LINE = 30; // moves
const MOST_LAST_MOVES = 3;
const VERDICTS = {
  win: (name) => `${name} wins with best play.`,
  loss: (name) => `${name} loses against best play.`,
  draw: () => "With best play it is a draw.",
};

export const seatOf = (game, player) =>
  (game.partizan ? ["Left", "Right"] : ["Player 1", "Player 2"])[player];

/** `view` has the `game`, the `match`, its `turn`, and `isMachine(player)`. */
export function draw(view) {
  const { match, turn } = view;
  byId("status").replaceChildren(...status(view));
  byId("reversal").textContent = turn.reversal;
  byId("thrown").hidden = turn.throw === null && !match.past.some((each) => each.throw !== null);
  byId("throw").replaceChildren(...thrown(turn));
  const records = match.past.map((each) => record(view, each));
  byId("played").replaceChildren(...records.map((text) => element("li", {}, text)));
  byId("played").scrollTop = byId("played").scrollHeight;
  // A person's last move stays beside all that the machine has done since.
  const own = match.past.findLastIndex(({ player }) => !view.isMachine(player));
  const lastMoves = records.slice(Math.max(own, 0)).slice(-MOST_LAST_MOVES);
  byId("last-moves").replaceChildren(...lastMoves.map((text) => element("p", {}, text)));
}

function nameOf({ game, turn, isMachine }, player) {
  const notes = [turn.board?.colours?.[player], isMachine(player) && "machine"].filter(Boolean);
  return seatOf(game, player) + (notes.length ? ` (${notes.join(", ")})` : "");
}

function status(view) {
  const { over, score, player, has_points: hasPoints, board } = view.turn;
  const lead = leadOf(view.match.now) + (over ? score : 0);
  if (over && lead === 0) return ["The game is a draw"];
  const who = over && lead < 0 ? 1 - player : player;
  const swatch = element("span", { className: "swatch" });
  swatch.dataset.colour = board?.colours?.[who] ?? "";
  const margin = hasPoints ? ` by ${Math.abs(lead)}` : "";
  const standing = lead ? `, ${lead > 0 ? "ahead" : "behind"}${margin}` : "";
  return [swatch, nameOf(view, who) + (over ? ` has won${margin}` : ` to move${standing}`)];
}

function thrown({ throw: count, shown_throw: shown, board }) {
  if (count === null) return [];
  if (!board?.sticks) return [element("pre", {}, shown)];
  const stick = (_, index) => element("span", { className: `stick ${index < count ? "white" : ""}` });
  return [...Array.from({ length: board.sticks }, stick), element("b", {}, count)];
}

function record({ game }, { player, throw: count, move }) {
  const remarks = [move.remark, move.isUnproved && "not proved"];
  const said = [move.name, ...remarks.filter(Boolean)].join(" – ");
  return `${seatOf(game, player)}${count === null ? "" : ` threw ${count}`}: ${said}`;
}

/** What the ratings come to, or nothing for null. */
export function drawRatings({ game, turn }, ratings) {
  if (!ratings) say("");
  else say(turn.over ? valueOf(ratings) : verdict(ratings, seatOf(game, turn.player)));
  const line = ratings?.line ?? [];
  const more = line.length > MOST_IN_LINE ? " …" : "";
  const heading = ratings?.is_best_play ? "Best play" : "A line that keeps the outcome";
  byId("line").textContent = line.length ? `${heading}: ${line.slice(0, MOST_IN_LINE).join(" → ")}${more}` : "";
}

let timer = null;

/** Words in place of the verdict. If they are of work under way, they count its seconds. */
export function say(words, isWork = false) {
  const [verdict, began] = [byId("verdict"), Date.now()];
  clearInterval(timer);
  verdict.textContent = verdict.title = words;
  verdict.classList.toggle("working", isWork);
  byId("longer").hidden = true;
  const count = () => (verdict.textContent = `${words} ${Math.round((Date.now() - began) / 1000)} s`);
  if (isWork) timer = setInterval(count, 1000);
}

export function sayTooLarge(reason) {
  say("This is too large to solve here. You can play on by hand.");
  byId("verdict").title = reason;
  byId("longer").hidden = false;
}

const valueOf = ({ value }) => (value ? `The value is ${value}.` : "");

function verdict(ratings, name) {
  const { outcome, score, exact, moves, unlisted } = ratings;
  const margin = score ? `The final margin is ${Math.abs(score)}.` : "";
  const further = unlisted && `One best move, beyond those listed, is ${unlisted}.`;
  if (outcome) return [VERDICTS[outcome](name), margin, valueOf(ratings), further].filter(Boolean).join(" ");
  const chance = percent(Math.max(...Object.values(moves)), exact);
  return `${name} has a ${chance} chance with the best move${exact ? "" : " (an estimate)"}.`;
}

/** The rules: their first paragraph is always in view. */
export function drawRules(about) {
  const [first, ...rest] = about.split("\n\n").map((paragraph) => paragraph.replaceAll("\n", " "));
  byId("summary").textContent = first;
  byId("about").textContent = rest.join("\n");
}

/** An error, where it is always in view. `retry` is offered if it is given. */
export function complain(message, retry = null) {
  byId("error").textContent = message;
  byId("retry").hidden = !retry;
  byId("retry").onclick = retry;
  byId("trouble").hidden = false;
}

export function dismiss() {
  byId("trouble").hidden = true;
}
