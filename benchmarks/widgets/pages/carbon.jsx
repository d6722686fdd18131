import "@carbon/styles/css/styles.css";
import { Dropdown, Toggle } from "@carbon/react";
import { CITIES } from "./shared/page.js";
import { show, useJudged } from "./shared/react.jsx";

show({
  toggle() {
    const [isOn, setOn] = useJudged(false);
    return <Toggle id="w" labelText="Alerts" toggled={isOn} onToggle={setOn} />;
  },
  dropdown() {
    const [, setCity] = useJudged(null);
    const choose = ({ selectedItem }) => setCity(selectedItem);
    return <Dropdown id="w" titleText="City" label="Choose a city" items={CITIES} onChange={choose} />;
  },
});
