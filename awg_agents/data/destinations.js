// Where a page's links and forms lead. Boxes are given only for what is in view.
() => {
  const boxOf = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight && right > left ? [left, top, right, bottom] : null;
  };
  const destinations = [];
  for (const link of document.links) {
    destinations.push({ url: link.href, link: true, posts: false, box: boxOf(link) });
  }
  for (const control of document.querySelectorAll("input, button")) {
    if (!control.form || ["checkbox", "radio", "hidden"].includes(control.type)) continue;
    // Not form.action: a field named "action" hides that property.
    const setting = (name) =>
      control.getAttribute(`form${name}`) || control.form.getAttribute(name) || "";
    destinations.push({
      url: URL.parse(setting("action"), document.baseURI)?.href ?? "",
      link: false,
      posts: setting("method").toLowerCase() === "post",
      box: boxOf(control),
    });
  }
  return {
    status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
    type: document.contentType,
    language: document.documentElement?.lang ?? "",
    destinations,
  };
}
