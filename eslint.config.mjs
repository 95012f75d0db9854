import js from "@eslint/js";

export default [
  { ignores: ["target/", "output/", "demo-output*/", "runs/", "tests/fixtures/", "benchmark_data/*", "!benchmark_data/demo/"] },
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // These are plain scripts that share their top-level names. tsc sees them together, and finds a missing one.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
