// All contexts of a browser share its clipboard. So pages get the episode's, which Python keeps:
// a text for each media type. `exchange` stores what it is given, and resolves to what is held.
const exchange = window.awgClipboard;
delete window.awgClipboard;
const PLAIN = "text/plain";
let offered = null;
let clipboardReads = 0;

function onCopy(event) {
  if (!event.isTrusted) return;
  const selected = String(getSelection());
  const written = {};
  event.clipboardData.setData = new Proxy(event.clipboardData.setData, {
    apply(native, self, [type, text]) {
      written[/^text$/i.test(type) ? PLAIN : type] = String(text);
      return apply(native, self, [type, text]);
    },
  });
  // What a page writes counts only if it then cancels the browser's own copy.
  const store = () => {
    if (event.defaultPrevented ? Object.keys(written).length : selected) {
      exchange(event.defaultPrevented ? written : { [PLAIN]: selected });
    }
  };
  scheduler.postTask(store, { priority: "user-blocking" });
}

function onPaste(event) {
  if (!event.isTrusted || !offered) return; // Before any key of the agent's, it is a person's.
  event.preventDefault();
  event.stopImmediatePropagation();
  const clipboardData = new DataTransfer();
  for (const type in offered) clipboardData.setData(type, offered[type]);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  const allowed = dispatch(event.composedPath()[0], new ClipboardEvent("paste", options));
  if (allowed && offered[PLAIN]) document.execCommand("insertText", false, offered[PLAIN]);
}

// Called again before each use, since `document.open()` drops the window's listeners.
function watchClipboard() {
  for (const type of ["copy", "cut"]) listen(window, type, onCopy, true);
  listen(window, "paste", onPaste, true);
}
watchClipboard();

Document.prototype.execCommand = new Proxy(Document.prototype.execCommand, {
  apply(native, self, args) {
    watchClipboard();
    return apply(native, self, args);
  },
});

function readClipboard() {
  clipboardReads++;
  return exchange().finally(() => clipboardReads--);
}

const clipboard = Object.assign(new EventTarget(), {
  writeText: async (text) => void exchange({ [PLAIN]: String(text) }),
  readText: async () => (await readClipboard())[PLAIN] ?? "",
  async write([item]) {
    const entry = async (type) => [type, await (await item.getType(type)).text()];
    exchange(Object.fromEntries(await Promise.all(item.types.map(entry))));
  },
  async read() {
    const held = await readClipboard();
    const getType = async (type) => new Blob([held[type]], { type });
    return [{ types: Object.keys(held), getType }];
  },
});
Object.defineProperty(Navigator.prototype, "clipboard", { get: () => clipboard });

// A paste cannot wait for an answer, so Python sends what it holds ahead of the keys.
serve("clipboard", (held) => {
  offered = held;
  watchClipboard();
});
serve("clipboardReads", () => clipboardReads);
