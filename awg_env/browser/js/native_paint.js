// Draws a popup's cells, of which the first is its frame, and returns a PNG in Base64.
([cells, scale]) => {
  const [left, top, ...size] = cells[0].box.map(Math.round);
  const canvas = Object.assign(document.createElement("canvas"), { width: size[0], height: size[1] });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.translate(-left, -top);
  pen.textBaseline = "middle";
  for (const { box, text, indent, fill, ink, edge, bold } of cells) {
    const [x, y, width, height] = box.map(Math.round);
    Object.assign(pen, { fillStyle: fill, strokeStyle: edge });
    pen.fillRect(x, y, width, height);
    pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
    const font = `${bold ? "bold " : ""}${13 * scale}px Arial, sans-serif`;
    Object.assign(pen, { fillStyle: ink, font, textAlign: indent === null ? "center" : "left" });
    pen.fillText(text, x + (indent ?? width / 2), y + height / 2 + 1, width - (indent ?? 0));
  }
  return canvas.toDataURL().split(",")[1];
};
