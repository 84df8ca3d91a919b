// Small pieces of the page. Text only ever goes in as text.

/** @type {(id: string) => HTMLElement} */
function byId(id) {
  return document.getElementById(id);
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className !== "") {
    node.className = className;
  }
  node.append(...children);
  return node;
}

/** @type {(address: string, text: string) => HTMLElement} */
function link(address, text) {
  const node = element("a", "", text);
  node.href = address;
  return node;
}

/** One of reach's messages, with the parts in backticks as code. @type {(text: string) => Node} */
function message(text) {
  const parts = text.split("`");
  const nodes = parts.map((part, index) => (index % 2 === 1 ? element("code", "", part) : part));
  return element("span", "", ...nodes);
}

/** @type {(lines: string[]) => HTMLElement} */
function codeList(lines) {
  return element("ul", "", ...lines.map((line) => element("li", "", element("code", "", line))));
}

/** @type {(state: State, look?: string) => HTMLElement} */
function badge(state, look = state) {
  return element("span", `badge ${look}`, STATES[state].label);
}

/** @type {(tools: Tool[], risk: ?string) => HTMLElement} */
function tags(tools, risk) {
  const all = element("div", "tags");
  if (tools.some((tool) => tool.writes)) {
    all.append(element("span", "tag writes", "writes"));
  } else if (tools.some((tool) => tool.writes === false)) {
    all.append(element("span", "tag", "reads"));
  }
  if (risk !== null) {
    all.append(element("span", `tag ${risk}`, `${risk} risk`));
  }
  for (const label of new Set(tools.flatMap((tool) => tool.labels))) {
    all.append(element("span", "tag label", label));
  }
  if (tools.length === 1) {
    all.append(...tools[0].safeguards.map((words) => element("span", "tag", words)));
  }
  return all;
}

/** @type {(tool: Tool) => HTMLElement} */
function endpoint(tool) {
  return element("small", "soft", `${tool.method} ${tool.path}`);
}

/** @type {(tool: Tool) => HTMLElement} */
function scopeLine(tool) {
  return element("small", "soft", tool.scope ?? "no scope");
}

/** What limits a visible tool, in a few words. @type {(cell: Cell) => string} */
function notesOn(cell) {
  const notes = [];
  if (cell.approval !== null && cell.approval !== "always") {
    notes.push(cell.approval);
  }
  if (cell.approval === null && !cell.unapproved) {
    notes.push("in fact, every call is denied");
  }
  if (cell.needsSubject) {
    notes.push("only with a subject");
  }
  if (cell.isLimited) {
    notes.push("limited by rules");
  }
  if (cell.renamedTo !== null) {
    notes.push(`named ${cell.renamedTo}`);
  }
  return notes.join("; ");
}
