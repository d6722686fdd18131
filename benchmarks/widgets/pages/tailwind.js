import { compile } from "tailwindcss";
import { place, show } from "./shared/page.js";

// The rules are Tailwind's own, compiled for the classes that the markup uses.
const widget = (html) => () => {
  let pressed = null;
  const classes = [...place(`<div id="w">${html}</div>`).querySelectorAll("*")].flatMap((node) => [...node.classList]);
  for (const button of document.querySelectorAll("button")) button.onclick = () => (pressed = button.value);
  compile("@layer utilities { @tailwind utilities; }").then(({ build }) => {
    document.head.appendChild(document.createElement("style")).textContent = build(classes);
  });
  return () => pressed;
};
const row = (name) =>
  `<div class="group/row">Draft ${name} <button value="${name}" class="opacity-0 group-hover/row:opacity-100">Bin</button></div>`;

show({
  group: widget(row("one") + row("two")),
  peer: widget(
    '<div class="peer">Account</div><div class="hidden peer-hover:block hover:block"><button value="out">Log out</button></div>',
  ),
});
