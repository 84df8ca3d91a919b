// The filtered view as a CSV file, with one row for each tool and route that matches.

const CSV_COLUMNS = {
  route: (tool, route) => route.route,
  tool: (tool) => tool.name,
  method: (tool) => tool.method,
  path: (tool) => tool.path,
  scope: (tool) => tool.scope,
  risk: (tool) => tool.risk,
  writes: (tool) => tool.writes,
  labels: (tool) => tool.labels.join(" "),
  visible: (tool, route) => cellOf(tool, route).visible,
  unapproved: (tool, route) => cellOf(tool, route).unapproved,
  only_with_subject: (tool, route) => cellOf(tool, route).needsSubject,
  approval: (tool, route) => cellOf(tool, route).approval,
  rules: (tool, route) => cellOf(tool, route).rules.join("; "),
  hidden_because: (tool, route) => cellOf(tool, route).codes.join(" "),
};

/** A field that no spreadsheet takes for a formula. @type {(value: unknown) => string} */
function csvField(value) {
  let text = String(value ?? "");
  if (/^\s*[=+\-@]/.test(text)) {
    text = `'${text}`;
  }
  return `"${text.replaceAll('"', '""')}"`;
}

/** @type {(selection: Selection) => string} */
function csvOf(selection) {
  const rows = [Object.keys(CSV_COLUMNS)];
  for (const tool of selection.tools) {
    for (const route of selection.asked) {
      if (isShown(cellOf(tool, route), selection.filters.show)) {
        rows.push(Object.values(CSV_COLUMNS).map((read) => read(tool, route)));
      }
    }
  }
  return rows.map((row) => `${row.map(csvField).join(",")}\r\n`).join("");
}

/** @type {(selection: Selection) => void} */
function download(selection) {
  const file = new Blob([csvOf(selection)], { type: "text/csv;charset=utf-8" });
  const anchor = link(URL.createObjectURL(file), "");
  anchor.download = "exposure.csv";
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}
