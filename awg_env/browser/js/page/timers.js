// Counts the short timers and animation frames that an action has started, so that settling can
// wait for them. A timer that keeps rescheduling itself with no input between is a poll.
const MAX_DELAY = 1000;
const POLL_STREAK = 3;
const MAX_CALLBACKS_KNOWN = 2000;
const wallClock = Date.now;
const startedAt = newMap();
const streaks = newMap();
const slice = uncurry(String.prototype.slice);
let inputs = 0;

for (const type of ["pointerdown", "keydown", "wheel", "pointerover"]) {
  listen(window, type, () => inputs++, { capture: true, passive: true });
}

// Animation frames and very short timers come in long chains, as in an animation or a library's
// promises. A chain lasts until a frame finds nothing of it waiting. A very long one is a loop.
const CHAIN_DELAY = 20;
const LOOP_LENGTH = 90;
const chains = newMap();
const chainOfLink = newMap();

function endLink(link) {
  const chain = chainOfLink.get(link);
  if (chainOfLink.delete(link)) chain.waiting--;
}

function extendChain(kind, native, self, args) {
  const callback = args[0];
  const key = slice(sourceOf(callback), 0, 300);
  if (!chains.has(key)) chains.set(key, { began: wallClock(), length: 0, waiting: 0 });
  const chain = chains.get(key);
  const length = chain.length + 1;
  args[0] = function () {
    endLink(`${kind} ${id}`);
    if (length > chain.length) chain.length = length;
    return apply(callback, this, arguments);
  };
  const id = apply(native, self, args);
  chain.waiting++;
  chainOfLink.set(`${kind} ${id}`, chain);
  return id;
}

window.setTimeout = new Proxy(window.setTimeout, {
  apply(native, self, args) {
    const callback = args[0];
    if (typeof callback !== "function") return apply(native, self, args);
    if (args[1] > MAX_DELAY) {
      args[0] = (...values) => glimpse(args[1], () => apply(callback, window, values));
      return apply(native, self, args);
    }
    if (!(args[1] > CHAIN_DELAY)) return extendChain("timer", native, self, args);
    const key = `${args[1]} ${slice(sourceOf(callback), 0, 300)}`;
    if (streaks.size > MAX_CALLBACKS_KNOWN) streaks.clear();
    if (!streaks.has(key)) streaks.set(key, { length: 0, inputs, firedAt: 0 });
    const streak = streaks.get(key);
    if (streak.length >= POLL_STREAK) return apply(native, self, args);
    const scheduledAt = wallClock();
    args[0] = function () {
      startedAt.delete(id);
      // Timers that were set together, such as one for each row, are not a chain.
      if (streak.inputs !== inputs) streak.length = 1;
      else if (scheduledAt >= streak.firedAt) streak.length++;
      streak.inputs = inputs;
      streak.firedAt = wallClock();
      glimpse(args[1], () => apply(callback, this, arguments));
    };
    const id = apply(native, self, args);
    startedAt.set(id, scheduledAt);
    return id;
  },
});

for (const name of ["clearTimeout", "clearInterval"]) {
  window[name] = new Proxy(window[name], {
    apply(native, self, args) {
      startedAt.delete(args[0]);
      endLink(`timer ${args[0]}`);
      return apply(native, self, args);
    },
  });
}

window.requestAnimationFrame = new Proxy(window.requestAnimationFrame, {
  apply: (native, self, args) =>
    typeof args[0] === "function" ? extendChain("frame", native, self, args) : apply(native, self, args),
});

window.cancelAnimationFrame = new Proxy(window.cancelAnimationFrame, {
  apply(native, self, args) {
    endLink(`frame ${args[0]}`);
    return apply(native, self, args);
  },
});

serve("timers", (since) => {
  let pending = 0;
  startedAt.forEach((time) => time >= since && pending++);
  chains.forEach(({ began, length, waiting }, key) => {
    if (!waiting) chains.delete(key);
    else if (began >= since && length < LOOP_LENGTH) pending++;
  });
  return pending;
});
