// lint-style.js FILE...: checks style sheets for bad syntax, unknown properties and values, and
// variables that are never set. Debian has no stylelint, but has the parser that it is built on.
"use strict";
/* eslint-env node */
const fs = require("fs");
const css = require("css-tree");

function problemsOf(text) {
  const problems = [];
  const onParseError = (error) => problems.push(`${error.line}: ${error.message}`);
  const tree = css.parse(text, {positions: true, onParseError});
  const declarations = css.findAll(tree, (node) => node.type === "Declaration");

  for (const {property, value, loc} of declarations.filter((each) => !each.property.startsWith("--"))) {
    const variables = css.findAll(value, (node) => node.type === "Function" && node.name === "var")
      .map((node) => node.children.first.name);
    const unset = variables.filter((name) => !declarations.some((each) => each.property === name));
    // The lexer cannot match a value that has variables.
    const error = variables.length ?
      css.lexer.checkPropertyName(property) : css.lexer.matchProperty(property, value).error;

    if (error) problems.push(`${loc.start.line}: ${property}: ${error.message.split("\n")[0]}`);
    problems.push(...unset.map((name) => `${loc.start.line}: ${name} is never set`));
  }
  return problems;
}

for (const file of process.argv.slice(2)) {
  for (const problem of problemsOf(fs.readFileSync(file, "utf8"))) {
    console.error(`${file}:${problem}`);
    process.exitCode = 1;
  }
}
