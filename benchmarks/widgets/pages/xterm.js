import "@xterm/xterm/css/xterm.css";
import { Terminal } from "@xterm/xterm";
import { place, show } from "./shared/page.js";

const ECHO = { "\r": "\r\n$ ", "\x7f": "\b \b" };

show({
  shell() {
    const terminal = new Terminal({ rows: 8 });
    let received = "";
    terminal.open(place('<div id="w"></div>'));
    terminal.write("$ ");
    terminal.onData((data) => {
      received += data;
      terminal.write(ECHO[data] ?? data);
    });
    return () => received;
  },
});
