import "vuetify/styles";
import { createApp, h, ref } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import { CITIES, PRODUCTS, show } from "./shared/page.js";

const widget = (name, initial, props) => () => {
  const value = ref(initial);
  const model = () => ({ modelValue: value.value, "onUpdate:modelValue": (next) => (value.value = next) });
  createApp({ render: () => h(components[name], { ...props, ...model() }) })
    .use(createVuetify({ icons: { defaultSet: "mdi", aliases, sets: { mdi } } }))
    .mount("main");
  return () => (value.value instanceof Date ? value.value.toDateString() : value.value);
};

show({
  select: widget("VSelect", null, { label: "City", items: CITIES }),
  search: widget("VAutocomplete", "Cairo", { label: "City", items: CITIES }),
  toggle: widget("VSwitch", false, { label: "Alerts" }),
  slider: widget("VSlider", 10, { label: "Volume", step: 1 }),
  code: widget("VOtpInput", "", { length: 4 }),
  date: widget("VDatePicker", null, { year: 2024, month: 2 }),
  table: widget("VDataTable", [], { items: PRODUCTS, showSelect: true }),
});
