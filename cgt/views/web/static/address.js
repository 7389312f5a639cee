// The browser's history holds each match whole. The URL holds its turn at hand, for a bookmark.

import { begin, leadOf } from "./match.js";

const SETTING = "set.";

/** The match and the choices that a query names. The match is null for the page of all games. */
export function read(search, onlyGame) {
  const query = new URLSearchParams(search);
  const settings = [...query]
    .filter(([key]) => key.startsWith(SETTING))
    .map(([key, value]) => [key.slice(SETTING.length), value]);
  const player = query.get("player") === "1" ? 1 : 0;
  // The points so far are the mover's lead, over what the other has scored.
  const [lead, scored] = ["lead", "scored"].map((key) => Number.parseInt(query.get(key)) || 0);
  const points = player ? [scored, scored + lead] : [scored + lead, scored];
  const now = { position: query.get("position"), player, throw: query.get("throw"), points };
  const game = query.get("game") ?? onlyGame;
  const machine = query.get("machine");
  return {
    match: game && begin({ game, settings: Object.fromEntries(settings) }, now),
    machine: ["0", "1"].includes(machine) ? machine : "",
    marks: query.get("marks") !== "off",
  };
}

/** `isNew` makes an entry, so that Back returns to the one before. */
export function write(match, { machine, marks }, isNew) {
  const { position, player, throw: thrown, points } = match.now;
  const entries = [
    ["game", match.game],
    ...Object.entries(match.settings).map(([name, value]) => [SETTING + name, value]),
    ["position", position],
    ["player", player || null],
    ["throw", thrown],
    ["lead", leadOf(match.now) || null],
    ["scored", points[1 - player] || null],
    ["machine", machine || null],
    ["marks", marks ? null : "off"],
  ];
  const query = String(new URLSearchParams(entries.filter(([, value]) => value !== null)));
  const url = `?${query.replace(/%2C|%2F/g, decodeURIComponent)}`;
  if (isNew) history.pushState(match, "", url);
  else history.replaceState(match, "", url);
}
