// Holds back a person's input and reports it, so that the page is observed before it takes effect.
// Runs in our isolated world, in every frame. recorder.py decides what each report becomes.
(() => {
  if (globalThis.awgRecorder) return;

  const WHEEL_PIXELS = 50;
  const WHEEL_PAUSE_MS = 250;
  const PRESENCE_MS = 300;
  const SCROLL_KEYS = { PageDown: 1, " ": 1, ArrowDown: 1, End: 1, PageUp: -1, ArrowUp: -1, Home: -1 };
  const NOT_TYPED = /^(checkbox|radio|submit|button|reset|image|file)$/;

  let busy = false; // Python is behind: keys wait their turn.
  let held = 0;
  let admitted = {}; // The input that Python is about to send: one `press`, or one `key`.
  let native = false; // The present press goes to the page as it is.
  const presses = new Map(); // Where each held press landed, by its number.
  let passedOver = [];
  let wheel = { turned: 0, at: 0, spent: false };
  let presentAt = 0;

  const tell = (report) => globalThis.awgReport?.(JSON.stringify(report));
  const hold = (report) => {
    busy = true;
    tell({ ...report, number: ++held });
  };
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const on = (types, listener) => {
    for (const type of types.split(" ")) {
      const trusted = (event) => event.isTrusted && listener(event, event.composedPath()[0]);
      addEventListener(type, trusted, { capture: true, passive: false });
    }
  };

  const pathOf = (event) => event.composedPath().filter((node) => node instanceof Element);
  // Innermost first. A label stands for its field.
  const idsOf = (path) =>
    path
      .flatMap((node) => [node, node.control])
      .map((node) => node && globalThis.awgApi?.idOf(node))
      .filter(Boolean);
  const takesText = (node) =>
    node.isContentEditable ||
    node.localName === "textarea" ||
    (node.localName === "input" && !NOT_TYPED.test(node.type));
  const hasOwnList = (node) => node.localName === "select" && !node.multiple && node.size < 2;

  const root = () => document.scrollingElement ?? document.documentElement;
  const isPane = (node) =>
    node.scrollHeight > node.clientHeight + 4 && /auto|scroll/.test(getComputedStyle(node).overflowY);
  function scroll(path, sign) {
    const pane = path.find((node) => node !== document.body && isPane(node)) ?? root();
    const room = sign < 0 ? pane.scrollTop : pane.scrollHeight - pane.clientHeight - pane.scrollTop;
    const over = pane === root() ? [] : idsOf(path);
    if (room >= 1) hold({ type: "scroll", direction: sign < 0 ? "up" : "down", over });
  }

  // The mouse

  on("pointerdown", (event, target) => {
    const editing = takesText(target) && target.matches(":focus, :focus *");
    native = Boolean(admitted.press || (editing && !busy) || event.button === 2);
    if (admitted.press) admitted = { clicks: true };
    if (native) return;
    swallow(event);
    presses.set(held + 1, pathOf(event));
    const inNewTab = event.button === 1 || event.ctrlKey || event.metaKey;
    hold({
      type: "press",
      field: Boolean(takesText(target)),
      list: hasOwnList(target),
      option: target.localName === "option" ? awgApi.nameOfOption(target) : null,
      url: inNewTab ? pathOf(event).find((node) => node.localName === "a")?.href : null,
      over: passedOver,
    });
  });

  on("mousedown pointerup mouseup click auxclick dblclick", (event) => {
    const byKeyboard = event.type === "click" && !event.detail && !event.pointerType;
    if (byKeyboard ? admitted.clicks : native) return;
    swallow(event);
    if (!byKeyboard) return;
    presses.set(held + 1, pathOf(event));
    hold({ type: "press", over: [] });
  });

  on("mouseover", (event) => {
    const [id] = idsOf(pathOf(event));
    if (id && !busy) passedOver = [id, ...passedOver.filter((other) => other !== id)].slice(0, 20);
  });

  on("mousemove", (event) => {
    if (busy || event.timeStamp - presentAt < PRESENCE_MS) return;
    presentAt = event.timeStamp;
    tell({ type: "present" });
  });

  // One turn of the wheel, however long, is one screen: the only distance that an agent has.
  on("wheel", (event) => {
    swallow(event);
    if (event.timeStamp - wheel.at > WHEEL_PAUSE_MS) wheel = { turned: 0, spent: false };
    if (busy && !wheel.spent) return;
    wheel.at = event.timeStamp;
    wheel.turned += event.deltaY;
    if (wheel.spent || Math.abs(wheel.turned) < WHEEL_PIXELS) return;
    wheel.spent = true;
    scroll(pathOf(event), Math.sign(wheel.turned));
  });

  // The keyboard

  on("keydown", (event, target) => {
    const shortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (shortcut || event.isComposing || event.key === "Shift") return;
    const key = event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key;
    const submits = key === "Enter" && target.localName === "input" && takesText(target);
    // Should the person's own key use up the admission, Python's equal one waits in its place.
    const isOurs = admitted.key === key;
    if (isOurs) admitted = { clicks: admitted.clicks, text: key };
    if (!isOurs && (busy || submits || event.key === "Tab")) {
      swallow(event);
      hold({ type: "key", key });
    } else if (key in SCROLL_KEYS && target.matches("html, body, a")) {
      swallow(event);
      scroll(pathOf(event), SCROLL_KEYS[key]);
    }
  });

  // Pasted text, and that of some input methods, comes with no keys.
  on("beforeinput", (event) => {
    if (admitted.text === event.data) return void delete admitted.text;
    if (!busy || !event.cancelable || !event.data) return;
    swallow(event);
    for (const key of event.data) hold({ type: "key", key });
  });

  on("input", (event, target) => {
    const ids = idsOf(pathOf(event));
    if (hasOwnList(target)) {
      hold({ type: "choice", ids, option: target.selectedOptions[0] ? awgApi.nameOfOption(target.selectedOptions[0]) : "" });
    } else if (takesText(target)) {
      // A password never leaves the page.
      const secret = target.type === "password" || /password|one-time|cc-/.test(target.autocomplete);
      tell({ type: "edit", ids, text: secret ? null : (target.value ?? target.innerText) });
    }
  });

  globalThis.awgRecorder = {
    admit: (input) => void (admitted = input),
    pressed: (number) => idsOf(presses.get(number) ?? []),
    pause() {
      busy = true;
      passedOver = [];
    },
    resume(handled) {
      busy = handled < held;
      if (!busy) presses.clear();
    },
  };
})();
