// Sets a page's calendar to the sites' own day, so that a date picker looks the same in every run.
// Time still runs from there, since pages measure delays with Date.
function startCalendarAt(milliseconds) {
  const RealDate = Date;
  const offset = milliseconds - RealDate.now();
  const now = () => RealDate.now() + offset;
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, values, kind) =>
      Reflect.construct(target, values.length ? values : [now()], kind),
    get: (target, name) => (name === "now" ? now : target[name]),
  });
}
