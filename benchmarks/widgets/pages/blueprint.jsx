import "@blueprintjs/core/lib/css/blueprint.css";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import "@blueprintjs/table/lib/css/table.css";
import { Button, EditableText, MenuItem, NumericInput, Slider, Switch, TagInput } from "@blueprintjs/core";
import { Select } from "@blueprintjs/select";
import { Column, EditableCell, Table } from "@blueprintjs/table";
import { CITIES, PRODUCTS } from "./shared/page.js";
import { show, useJudged } from "./shared/react.jsx";

show({
  select() {
    const [city, setCity] = useJudged(null);
    const item = (name, { handleClick }) => <MenuItem key={name} text={name} onClick={handleClick} />;
    const fits = (query, name) => name.startsWith(query);
    return (
      <Select items={CITIES} itemRenderer={item} itemPredicate={fits} onItemSelect={setCity}>
        <Button text={city ?? "Choose a city"} />
      </Select>
    );
  },
  toggle() {
    const [isOn, setOn] = useJudged(false);
    return <Switch label="Alerts" checked={isOn} onChange={() => setOn(!isOn)} />;
  },
  number() {
    const [guests, setGuests] = useJudged(2);
    return <NumericInput aria-label="Guests" value={guests} min={1} onValueChange={setGuests} />;
  },
  slider() {
    const [level, setLevel] = useJudged(2);
    return <Slider value={level} onChange={setLevel} handleHtmlProps={{ "aria-label": "Level" }} />;
  },
  title() {
    const [, setTitle] = useJudged("Old title");
    return <EditableText defaultValue="Old title" onConfirm={setTitle} />;
  },
  tags() {
    const [tags, setTags] = useJudged(["red"]);
    return <TagInput values={tags} onChange={setTags} inputProps={{ "aria-label": "Tags" }} />;
  },
  cell() {
    const [, setName] = useJudged(null);
    const cell = (row) => <EditableCell value={PRODUCTS[row].name} onConfirm={setName} />;
    return (
      <Table numRows={PRODUCTS.length} enableFocusedCell>
        <Column name="Name" cellRenderer={cell} />
      </Table>
    );
  },
});
