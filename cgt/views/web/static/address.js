// The state of the page, kept in its URL.

const SETTING = "set.";

export function read() {
  const query = new URLSearchParams(location.search);
  const settings = [...query]
    .filter(([key]) => key.startsWith(SETTING))
    .map(([key, value]) => [key.slice(SETTING.length), value]);
  return {
    game: query.get("game"),
    settings: Object.fromEntries(settings),
    position: query.get("position"),
    player: query.get("player") === "1" ? 1 : 0,
    throw: query.get("throw"),
    lead: Number.parseInt(query.get("lead")) || 0,
    machine: query.get("machine"),
    marks: query.get("marks") !== "off",
  };
}

export function write({ game, settings, position, player, throw: thrown, lead, machine, marks }) {
  const entries = [
    ["game", game],
    ...Object.entries(settings).map(([name, value]) => [SETTING + name, value]),
    ["position", position],
    ["player", player || null],
    ["throw", thrown],
    ["lead", lead || null],
    ["machine", machine || null],
    ["marks", marks ? null : "off"],
  ];
  const query = String(new URLSearchParams(entries.filter(([, value]) => value !== null)));
  history.replaceState(null, "", `?${query.replace(/%2C|%2F/g, decodeURIComponent)}`);
}
