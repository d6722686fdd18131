import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { place, show } from "./shared/page.js";

show({
  editor() {
    const editor = createEditor();
    editor.setRootElement(place('<div id="w" contenteditable="true"></div>'));
    registerRichText(editor);
    editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Draft"))));
    return () => editor.read(() => $getRoot().getTextContent().split(/\n+/));
  },
});
