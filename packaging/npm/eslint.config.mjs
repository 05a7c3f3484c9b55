import js from "@eslint/js";

export default [
  js.configs.recommended,
  { languageOptions: { globals: { __dirname: "readonly", console: "readonly", process: "readonly" } } },
];
