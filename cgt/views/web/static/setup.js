// The forms: a game's parameters, and a position.

import { byId, element } from "./dom.js";

const TRUE = /^(true|yes|on|1)$/i;

let fields = [];
let drawn = null; // what the parameters' form was last drawn from
let shownPosition = "";

/** What is being typed stays, unless the game or its parameters have changed. */
export function drawParameters(parameters, settings) {
  const wanted = JSON.stringify([parameters, settings]);
  if (wanted === drawn) return;
  drawn = wanted;
  const focused = byId("parameters").contains(document.activeElement) && document.activeElement.name;
  fields = parameters.map((parameter) => {
    const value = settings[parameter.name] ?? parameter.default;
    const state = parameter.switch ? { type: "checkbox", checked: TRUE.test(value.trim()) } : { value };
    return { ...parameter, input: element("input", { name: parameter.name, ...state }) };
  });
  const labels = fields.map(({ name, input, switch: isSwitch }) => {
    const words = name === "misere" ? "misère" : name.replaceAll("_", " ");
    return isSwitch
      ? element("label", { className: "switch" }, input, words)
      : element("label", {}, words, input);
  });
  byId("parameters").replaceChildren(...labels);
  byId("setup").hidden = !fields.length;
  byId("unapplied").hidden = true;
  fields.find(({ name }) => name === focused)?.input.focus();
}

const typed = (field) => (field.switch ? String(field.input.checked) : field.input.value);

/** The values that differ from their defaults, as text. */
export function settings() {
  const changed = fields.filter((field) => typed(field) !== field.default);
  return Object.fromEntries(changed.map((field) => [field.name, typed(field)]));
}

/** Whether a parameter has been typed that is not among these settings. */
export const hasTyped = (settings) =>
  fields.some((field) => !field.switch && typed(field) !== (settings[field.name] ?? field.default));

/** A position that a person is typing is not overwritten. */
export function drawPosition(position) {
  const input = byId("position");
  if (input.value === shownPosition) input.value = position;
  shownPosition = position;
}

export function forgetTyping() {
  shownPosition = byId("position").value;
}
