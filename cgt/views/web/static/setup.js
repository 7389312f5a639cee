// The form of a game's parameters.

import { byId, element } from "./dom.js";

const TRUE = /^(true|yes|on|1)$/i;

let fields = [];

export function draw(parameters, settings) {
  fields = parameters.map((parameter) => {
    const value = settings[parameter.name] ?? parameter.default;
    const checked = TRUE.test(value.trim());
    const state = parameter.switch ? { type: "checkbox", checked } : { value };
    return { ...parameter, input: element("input", { name: parameter.name, ...state }) };
  });
  const labels = fields.map(({ name, input, switch: isSwitch }) =>
    isSwitch
      ? element("label", { className: "switch" }, input, name)
      : element("label", {}, name, input),
  );
  byId("parameters").replaceChildren(...labels);
}

/** The values that differ from their defaults, as text. */
export function settings() {
  const typed = (field) => (field.switch ? String(field.input.checked) : field.input.value);
  const changed = fields.filter((field) => typed(field) !== field.default);
  return Object.fromEntries(changed.map((field) => [field.name, typed(field)]));
}
