// A match is the one model of the game in progress. It is plain data, and is never changed in place.
//
//   game, settings   which game, with the parameters that differ from their defaults
//   edition          of the game's file, if it has one
//   past             the turns played, each with its `move`
//   now              the turn at hand: position, player, throw, and each player's `points` so far
//
// A position of null is the start, and a throw of null is yet to be made. Once the server has filled
// those in, a turn also has the `size` of its board, and `isStart`.

const START = { position: null, player: 0, throw: null, points: [0, 0] };

export const begin = ({ game, settings = {}, edition = null }, now = {}) => ({
  game,
  settings,
  edition,
  past: [],
  now: { ...START, ...now },
});

/** The lead in points so far, of the player to move. */
export const leadOf = ({ player, points }) => points[player] - points[1 - player];

/** What the server is asked about. */
export const question = ({ game, settings, past, now }) => {
  const { position, player, throw: thrown } = now;
  const repeats = past.filter((turn) => turn.position === position && turn.player === player).length;
  return { game, settings, position, player, throw: thrown, lead: leadOf(now), repeats };
};

/** The room that a board needs, if there is one. */
export function sizeOf(board) {
  const rows = board?.cells ?? [];
  return {
    filled: rows.length,
    rows: Math.max(1, rows.length, board?.room ?? 0),
    columns: Math.max(1, board?.column_labels.length ?? 0, ...rows.map((row) => row.length)),
    letters: Math.max(0, ...(board?.row_labels ?? []).map((label) => label.length)),
  };
}

/** The same match, with what the server has filled in, and the room that its board needs. */
export function settled(match, turn) {
  const size = sizeOf(turn.board);
  const isStart = match.now.position === null || Boolean(match.now.isStart);
  const { position, player, throw: thrown } = turn;
  return { ...match, now: { ...match.now, position, player, throw: thrown, size, isStart } };
}

/** The most rows, columns and letters of a row's label so far, so that the board keeps its size. */
export function frame({ past, now }) {
  const most = (name) => Math.max(...[...past, now].map((turn) => turn.size?.[name] ?? 0));
  return { rows: most("rows"), columns: most("columns"), letters: most("letters") };
}

/** `cells` are those that the move changes, and `clicked` the one that stood for it. */
export function after(match, { name, to, player, points: gain = 0, remark, is_proved }, cells, clicked) {
  const move = { name, remark, isUnproved: is_proved === false, cells, clicked };
  const points = match.now.points.map((sum, each) => (each === match.now.player ? sum + gain : sum));
  const now = { position: to, player, throw: null, points };
  return { ...match, past: [...match.past, { ...match.now, move }], now };
}

/** The match as it was at an earlier turn. */
export function rewound(match, index) {
  const { move, ...now } = match.past[index];
  return { ...match, past: match.past.slice(0, index), now };
}

/** From where the moves began or, if none has been made, from the game's start. */
export const restarted = (match) =>
  begin(match, match.past.length ? { ...rewound(match, 0).now, throw: null } : {});

/** The same turn, as the first of a match. One that was the start is the new start. */
export const rebased = (match, changes) =>
  begin({ ...match, ...changes }, match.now.isStart && !match.past.length ? {} : { ...match.now, isStart: false });

/** Misère play has the same moves, so those played are kept. Any other switch may change them. */
export function switched(match, name, settings) {
  if (name !== "misere") return rebased(match, { settings });
  const negated = (turn) => ({ ...turn, points: turn.points.map((sum) => 0 - sum) }); // as it counts every point against
  return { ...match, settings, past: match.past.map(negated), now: negated(match.now) };
}

export const swapped = (match) => ({
  ...match,
  now: { ...match.now, player: 1 - match.now.player, isStart: false, isSwapped: !match.now.isSwapped },
});

/** Whether the player to move is the one whom the last move gave the turn to. */
export const followsMove = ({ past, now }) => past.length > 0 && !now.isSwapped;
