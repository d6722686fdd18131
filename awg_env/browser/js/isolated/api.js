// What Python calls. Every call names the frame's place on the screen, and answers in JSON.

const frameElement = (key) => frameElements[key]?.deref();

function frameView(key) {
  const frame = frameElement(key);
  if (!frame?.isConnected) throw new Refusal("The frame of that element is no longer on the page.");
  return viewOfFrame(frame, view.clip, layersInView(true));
}

function observe(request) {
  endTyping();
  recallSheets(request.sheets);
  if (request.mayDefer) {
    // Only Python can find closed shadow roots, and read other origins' style sheets.
    const needs = { roots: ask("markup"), sheets: unreadSheets() };
    if (needs.roots || needs.sheets.length) return { needs };
  }
  return {
    ...snapshot(request),
    sheets: [...findingsByAddress].filter(([key, found]) => found !== request.sheets[key]),
    pdfs: pdfsInView(request.wholePage),
    report: ask("report"),
  };
}

// PDFs that a frame shows or embeds. The browser draws them outside the DOM, or not at all.
const MAX_PDFS = 3;
const PDF_ADDRESS = /^data:application\/pdf|^[^?#]*\.pdf($|[?#])/i;

function pdfsInView(wholePage) {
  if (document.contentType === "application/pdf") return [location.href];
  const found = [];
  for (const tag of ["embed", "object", "iframe"]) {
    for (const element of document.getElementsByTagName(tag)) {
      const url = element.src ?? element.data;
      const isPdf = url && (element.type === "application/pdf" || PDF_ADDRESS.test(url));
      if (!isPdf || !element.checkVisibility({ visibilityProperty: true })) continue;
      if (wholePage || overlaps(element.getBoundingClientRect(), view.clip)) {
        found.push(url.split("#")[0]);
      }
    }
  }
  return found.slice(0, MAX_PDFS);
}

// The file's first bytes in Base64, or null if this page may not read it.
async function fetchFile(url, maxBytes, milliseconds) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(milliseconds) });
    if (!response.ok) return null;
    const reader = new FileReader();
    reader.readAsDataURL((await response.blob()).slice(0, maxBytes));
    await new Promise((resolve) => (reader.onloadend = resolve));
    return reader.result.split(",")[1];
  } catch {
    return null;
  }
}

const methods = {
  ...nativeMethods,
  observe, settle, advanceClock, frameView, locate, locateOption, beginTyping, takeFocus,
  beginSelecting, finishSelecting, planScroll, finishScroll, wheelTurned, focusedReceiver,
  offerPaste, readBack, overwrite, endTyping, takesSecret, readSlider, reveal, turnsLeft, fetchFile, learnSheet,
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
const nameOfOption = (option) => namesOfOptions(option.closest("select")).get(option);
const api = { call, nameOfOption, frameElement, idOf, addClosedRoot, parsedDocument };
