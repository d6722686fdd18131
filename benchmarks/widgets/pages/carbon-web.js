import "@carbon/web-components/es/components/toggle/index.js";
import { place, show } from "./shared/page.js";

show({
  toggle() {
    const toggle = place('<cds-toggle id="w" label-text="Alerts" label-a="On" label-b="Off"></cds-toggle>');
    return () => toggle.toggled;
  },
});
