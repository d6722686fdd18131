import { readdirSync, readFileSync } from "node:fs";

import js from "@eslint/js";
import { parse } from "espree";
import globals from "globals";

const ISOLATED = "awg_env/browser/js/isolated";
const PAGE = "awg_env/browser/js/page";

// The files of a folder are joined into one scope, so each may use what the others declare.
function declaredIn(folder) {
  const names = {};
  for (const file of readdirSync(folder)) {
    for (const node of parse(readFileSync(`${folder}/${file}`, "utf8"), { ecmaVersion: "latest" }).body) {
      for (const { id } of node.declarations ?? [node]) {
        for (const name of id?.properties?.map(({ value }) => value.name) ?? [id?.name]) {
          if (name) names[name] = node.kind === "let" ? "writable" : "readonly";
        }
      }
    }
  }
  return names;
}

const bundle = (files, folder) => ({
  files,
  languageOptions: { sourceType: "script", globals: declaredIn(folder) },
  rules: {
    "no-redeclare": ["error", { builtinGlobals: false }],
    "no-unused-vars": ["error", { vars: "local" }],
  },
});

export default [
  {
    ignores: [
      ".venv/",
      "build/",
      "runs/",
      // These are exempt. Every other file is linted.
      `${ISOLATED}/{act,api,describe,dom,layers,operable,scroll,settle,snapshot,text,walk}.js`,
      `${PAGE}/{channel,clock,listeners,timers}.js`,
      "awg_env/browser/js/recorder.js",
      "awg_env/tasks/miniwob/episode.js",
      "awg_env/tasks/**/{loaded,member_role}.js",
      "awg_agents/data/**/destinations.js",
      "awg_agents/report/pages/viewer.js",
    ],
  },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: ["error", "smart"], "no-var": "error" } },
  bundle([`${ISOLATED}/*.js`], ISOLATED),
  bundle([`${PAGE}/*.js`, "awg_env/tasks/**/*.js"], PAGE),
  {
    files: ["**/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    // The rule does not count a component's use in a tag.
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]", argsIgnorePattern: "^[A-Z]" }] },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
