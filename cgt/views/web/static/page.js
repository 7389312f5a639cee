// The game in progress, and the controls around it.

import * as address from "./address.js";
import * as board from "./board.js";
import { byId, element } from "./dom.js";
import { percent } from "./marks.js";
import { ask, games } from "./server.js";
import * as setup from "./setup.js";

const PAUSE = 400; // milliseconds in which to see one's own move before the machine's
const VERDICTS = {
  win: (name) => `${name} wins with best play.`,
  loss: (name) => `${name} loses against best play.`,
  draw: () => "With best play it is a draw.",
};

let partizan = false;
let now = null; // on show: the `question`, its `turn`, the moves `played`, and the `ratings`
let latest = 0; // numbers the tasks, so that a late answer to an old one is dropped
let loading = false;
let solving = Promise.resolve();

const nameOf = (player) => (partizan ? ["Left", "Right"] : ["Player 1", "Player 2"])[player];
const isMachine = (player) => byId("machine").value === String(player);

/** Run a task in place of any other. It is given a test of whether it is still the latest. */
async function run(task) {
  const ticket = ++latest;
  const current = () => ticket === latest;
  byId("trouble").hidden = true;
  try {
    await task(current);
  } catch (error) {
    if (!current()) return;
    loading = false;
    byId("error").textContent = error.message;
    byId("trouble").hidden = false;
    byId("retry").onclick = () => run(task);
    showRatings();
  }
}

/** Turn to another game. */
function open(question) {
  run(async (current) => {
    now = null;
    render();
    describe({ about: "", parameters: [], partizan: false }, {});
    const game = await ask("game", question);
    if (!current()) return;
    describe(game, question.settings);
    begin(question);
  });
}

/** Start afresh, without waiting for a solve that belongs to the old game. */
function begin(question) {
  solving = Promise.resolve();
  show(question, []);
}

function show(question, played) {
  run(async (current) => {
    loading = true;
    const turn = await ask("turn", question);
    if (!current()) return;
    const { position, player } = turn;
    now = { question: { ...question, position, player, throw: turn.throw }, turn, played };
    loading = false;
    render();
    run(advise);
  });
}

/** Make the machine's move, or rate the player's. */
async function advise(current) {
  const { question, turn } = now;
  const machine = isMachine(turn.player);
  showRatings();
  if (turn.over || (!machine && (now.ratings || !byId("marks").checked))) return;
  byId("verdict").textContent = machine ? "The machine is thinking…" : "Solving…";
  const pause = machine && new Promise((resolve) => setTimeout(resolve, PAUSE));
  // One solve at a time: the last one usually holds this position too.
  const asked = solving.then(() => current() && ask(machine ? "reply" : "ratings", question));
  solving = asked.catch(() => {});
  const [answer] = await Promise.all([asked, pause]);
  if (!current()) return;
  if (machine) return play(answer);
  now.ratings = answer;
  showRatings();
}

function play(move) {
  const next = { ...now.question, position: move.to, player: move.player, throw: null };
  show({ ...next, lead: move.lead ?? 0 }, [...now.played, { question: now.question, name: move.name }]);
}

function choose(move) {
  if (!loading && !isMachine(now.turn.player)) play(move);
}

/** Where in `played` a person last chose; -1 if nowhere. */
const lastChoice = () =>
  now?.played.findLastIndex(({ question }) => !isMachine(question.player)) ?? -1;

function undo() {
  const index = lastChoice();
  if (index >= 0) show(now.played[index].question, now.played.slice(0, index));
}

function describe(game, settings) {
  partizan = game.partizan;
  byId("about").textContent = game.about.replace(/(?<!\n)\n(?!\n)/g, " ");
  byId("swap").hidden = !partizan;
  setup.draw(game.parameters, settings);
  const [, first, second] = byId("machine").options;
  [first.textContent, second.textContent] = [nameOf(0), nameOf(1)];
}

function render() {
  const turn = now?.turn ?? null;
  byId("position").value = turn?.position ?? "";
  byId("throw").textContent = turn?.shown_throw ?? "";
  byId("thrown").hidden = !turn?.shown_throw;
  byId("played").replaceChildren(...(now?.played ?? []).map(record));
  renderControls();
  board.draw(turn, choose);
  showRatings();
}

function renderControls() {
  byId("status").textContent = now ? status(now.turn) : "";
  byId("undo").disabled = lastChoice() < 0;
  if (!now) return;
  document.title = `${now.question.game} · cgt`;
  address.write({ ...now.question, machine: byId("machine").value, marks: byId("marks").checked });
}

function status({ over, winner, player, lead }) {
  const who = (player) => nameOf(player) + (isMachine(player) ? " (machine)" : "");
  const margin = lead ? ` by ${Math.abs(lead)}` : "";
  if (over) return winner === null ? "The game is a draw" : `${who(winner)} has won${margin}`;
  return `${who(player)} to move${lead ? `, ${lead > 0 ? "ahead" : "behind"}${margin}` : ""}`;
}

function record({ question, name }) {
  const thrown = question.throw === null ? "" : ` threw ${question.throw}`;
  return element("li", {}, `${nameOf(question.player)}${thrown}: ${name}`);
}

function showRatings() {
  const ratings = (byId("marks").checked && now?.ratings) || null;
  board.mark(ratings);
  byId("verdict").textContent = ratings ? verdict(ratings, nameOf(now.turn.player)) : "";
}

function verdict({ outcome, value, exact, moves, scores, unlisted }, name) {
  const worth = value ? ` The value is ${value}.` : "";
  const beyond = unlisted ? ` One winning move, beyond those listed, is ${unlisted}.` : "";
  const margin = scores ? Math.abs(Math.max(...Object.values(scores))) : 0;
  const points = margin ? ` The final margin is ${margin}.` : "";
  if (outcome) return VERDICTS[outcome](name) + points + worth + beyond;
  const chance = percent(Math.max(...Object.values(moves)), exact);
  return `${name} has a ${chance} chance with the best move${exact ? "" : " (an estimate)"}.`;
}

function onSubmit(id, position) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    begin({ game: byId("game").value, settings: setup.settings(), position: position() });
  };
}

onSubmit("setup", () => null);
onSubmit("jump", () => byId("position").value.trim() || null);
byId("game").onchange = () => open({ game: byId("game").value, settings: {} });
byId("undo").onclick = undo;
byId("restart").onclick = () =>
  now && show({ ...(now.played[0] ?? now).question, throw: null }, []);
byId("swap").onclick = () =>
  now && show({ ...now.question, player: 1 - now.turn.player }, now.played);
byId("machine").onchange = byId("marks").onchange = () => {
  renderControls();
  if (now && !loading) run(advise);
};
document.onkeydown = (event) => {
  if (event.key === "Escape") board.cancel();
  const plain = !(event.ctrlKey || event.metaKey || event.altKey);
  if (event.key === "u" && plain && !event.target.matches("input:not([type=checkbox]), select")) undo();
};

run(async () => {
  const names = await games();
  const { machine, marks, ...question } = address.read();
  question.game ??= names[0];
  byId("game").replaceChildren(...names.map((name) => element("option", { value: name }, name)));
  byId("game").value = question.game;
  byId("machine").value = ["0", "1"].includes(machine) ? machine : "";
  byId("marks").checked = marks;
  open(question);
});
