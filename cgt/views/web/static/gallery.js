// The first page: a card for each game.

import { byId, element } from "./dom.js";
import { ask } from "./server.js";

export function draw(titles) {
  byId("gallery").replaceChildren(...titles.map(card));
  byId("gallery").hidden = false;
}

function card([game, title]) {
  const summary = element("p");
  ask("game", { game }).then(
    ({ about }) => (summary.textContent = about.split("\n\n")[0]),
    (error) => (summary.textContent = error.message),
  );
  const href = `?${new URLSearchParams({ game })}`;
  return element("a", { href }, element("h2", {}, title), summary);
}
