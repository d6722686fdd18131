// The document's HTTP status, once it has loaded or the time is up.
async (milliseconds) => {
  if (document.readyState !== "complete") {
    await new Promise((resolve) => {
      addEventListener("load", resolve);
      setTimeout(resolve, milliseconds);
    });
  }
  return performance.getEntriesByType("navigation")[0]?.responseStatus;
}
