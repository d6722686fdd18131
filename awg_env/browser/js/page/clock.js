// A virtual clock: time stands still until `advance`, which runs the timers that fall due.
let epoch = Date.UTC(2024, 0, 15, 12); // A task's script may set another.
// Nobody sees the frames between two observations, and animations go by the time, not the count.
const FRAME = 250;
const MAX_CALLBACKS = 10000;
const NativeDate = Date;
const timers = new Map();
let now = 0;
let lastTimer = 0;

function schedule(callback, delay, args, repeats) {
  const wait = Math.max(Number(delay) || 0, 1);
  const run = typeof callback === "function" ? callback : new Function(callback);
  timers.set(++lastTimer, { run, args, wait, due: now + wait, period: repeats ? Math.max(wait, 4) : 0 });
  return lastTimer;
}

window.setTimeout = (callback, delay, ...args) => schedule(callback, delay, args, false);
window.setInterval = (callback, delay, ...args) => schedule(callback, delay, args, true);
window.requestAnimationFrame = window.webkitRequestAnimationFrame = (callback) =>
  schedule(() => callback(now), FRAME - (now % FRAME), [], false);
window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = (id) =>
  void timers.delete(id);

NativeDate.now = () => epoch + now;
window.Date = new Proxy(NativeDate, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length ? args : [epoch + now], newTarget),
  apply: () => new NativeDate(epoch + now).toString(),
});
performance.now = () => now;
Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });

function advance(duration) {
  const end = now + duration;
  let calls = 0;
  for (; calls < MAX_CALLBACKS; calls++) {
    let next = null;
    for (const entry of timers) {
      if (entry[1].due <= end && (!next || entry[1].due < next[1].due)) next = entry;
    }
    if (!next) break;
    const [id, timer] = next;
    now = Math.max(now, timer.due);
    if (timer.period) timer.due += timer.period;
    else timers.delete(id);
    try {
      glimpse(timer.wait, () => apply(timer.run, window, timer.args));
    } catch (error) {
      reportError(error);
    }
  }
  now = end;
  return calls;
}

function rewind() {
  timers.clear();
  now = lastTimer = 0;
}

serve("advance", advance);
