import * as Fluent from "@fluentui/react-components";
import { CITIES } from "./shared/page.js";
import { show, useJudged } from "./shared/react.jsx";

const options = CITIES.map((name) => <Fluent.Option key={name}>{name}</Fluent.Option>);

// Every component reports its new state under a name of its own.
const widget = (Component, event, key, props) => () => {
  const [, setState] = useJudged(null);
  return <Component {...props} {...{ [event]: (_, data) => setState(data[key]) }} />;
};
const tabs = ["Open", "Paid"].map((name) => (
  <Fluent.Tab key={name} value={name}>
    {name}
  </Fluent.Tab>
));
const choosing = { placeholder: "Choose a city", children: options };

show(
  {
    dropdown: widget(Fluent.Dropdown, "onOptionSelect", "optionText", choosing),
    combobox: widget(Fluent.Combobox, "onOptionSelect", "optionText", choosing),
    toggle: widget(Fluent.Switch, "onChange", "checked", { label: "Alerts" }),
    slider: widget(Fluent.Slider, "onChange", "value", { "aria-label": "Volume" }),
    number: widget(Fluent.SpinButton, "onChange", "displayValue", { "aria-label": "Guests", defaultValue: 2 }),
    rating: widget(Fluent.Rating, "onChange", "value", { itemLabel: (count) => `${count} stars` }),
    tabs: widget(Fluent.TabList, "onTabSelect", "value", { children: tabs, defaultSelectedValue: "Open" }),
  },
  ({ children }) => <Fluent.FluentProvider theme={Fluent.webLightTheme}>{children}</Fluent.FluentProvider>,
);
