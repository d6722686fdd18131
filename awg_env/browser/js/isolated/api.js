// What Python calls. Every call names the frame's place on the screen, and answers in JSON.

const frameElement = (key) => frameElements[key]?.deref();

function frameView(key) {
  const frame = frameElement(key);
  if (!frame?.isConnected) throw new Refusal("The frame of that element is no longer on the page.");
  forgetLayers();
  return viewOfFrame(frame, view.clip, layersInView());
}

function observe(request) {
  // Null asks Python to look for closed shadow roots first.
  if (request.mayDefer && ask("markup")) return null;
  for (const entry of Object.entries(request.sheets)) hoverSelectorsOfSheet.set(...entry);
  return {
    ...snapshot(request),
    sheets: [...hoverSelectorsOfSheet].filter(([key]) => !(key in request.sheets)),
    pdfs: pdfsInView(request.wholePage),
    report: ask("report"),
  };
}

const methods = {
  observe, settle, advanceClock, frameView, locate, locateOption, beginTyping, focusForTyping,
  beginSelecting, finishSelecting, planScroll, finishScroll,
  offerPaste, readBack, keepsFocus, readSlider, reveal, turnsLeft, fetchFile,
};

async function call(name, outer, args) {
  try {
    setView(outer);
    return JSON.stringify({ value: await methods[name](...args) });
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ refusal: error.message });
    throw error;
  }
}

// For other scripts of ours in this world, such as the recorder's.
const idOf = (element) => idOfElement.get(element) ?? null;
const addClosedRoot = (root) => void closedRoots.set(root.host, root);
const parsedDocument = () => (document.readyState === "loading" ? null : document);
const api = { call, frameElement, idOf, addClosedRoot, parsedDocument };
