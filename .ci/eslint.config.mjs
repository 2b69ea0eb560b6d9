import js from "@eslint/js";
import globals from "globals";

const PAGE = "host/cli/review/page/**";
// The review page shows an agent's text, so it never parses any as markup.
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment", "write"];

export default [
  js.configs.recommended,
  { ignores: [PAGE], languageOptions: { globals: globals.node } },
  {
    files: [`${PAGE}/*.js`],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))] },
  },
];
