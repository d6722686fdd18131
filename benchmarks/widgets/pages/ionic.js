import "@ionic/core/css/core.css";
import { initialize } from "@ionic/core/components";
import { defineCustomElement as defineInput } from "@ionic/core/components/ion-input.js";
import { defineCustomElement as defineOption } from "@ionic/core/components/ion-select-option.js";
import { defineCustomElement as defineSelect } from "@ionic/core/components/ion-select.js";
import { defineCustomElement as defineToggle } from "@ionic/core/components/ion-toggle.js";
import { CITIES, place, show } from "./shared/page.js";

initialize();
for (const define of [defineInput, defineOption, defineSelect, defineToggle]) define();
const widget = (html, property) => () => {
  const element = place(html);
  return () => element[property];
};
const options = CITIES.slice(0, 4).map((name) => `<ion-select-option>${name}</ion-select-option>`);

show({
  select: widget(`<ion-select id="w" label="City" placeholder="Choose">${options.join("")}</ion-select>`, "value"),
  toggle: widget('<ion-toggle id="w">Alerts</ion-toggle>', "checked"),
  input: widget('<ion-input id="w" label="Name" value="Ann"></ion-input>', "value"),
});
