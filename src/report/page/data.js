// The data that reach wrote into the page, and what follows from it directly.

/**
 * @typedef {object} Cell How one route has one tool.
 * @property {boolean} visible
 * @property {boolean} unapproved Whether a call can run without approval.
 * @property {boolean} needsSubject
 * @property {?string} approval When a call needs approval, in words.
 * @property {boolean} isLimited Whether a rule limits what a call may give or read.
 * @property {?string} renamedTo
 * @property {string[]} rules
 * @property {string[]} codes The reasons that hide it, as `reach explain` names them.
 * @property {string} why
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {?string} summary
 * @property {string} method
 * @property {string} path
 * @property {?string} scope
 * @property {?string} risk
 * @property {?boolean} writes
 * @property {string[]} labels
 * @property {string[]} safeguards Sensitivity, a required subject and a rate limit, in words.
 * @property {number[]} cells For each route, an index into `DATA.cells`.
 *
 * @typedef {object} Route As in `reach matrix --format json`.
 * @property {number} index
 * @property {string} route
 * @property {?string} description
 * @property {string} subject
 * @property {number} tools
 * @property {string[]} settings
 * @property {string[]} rules
 *
 * @typedef {object} Scope As in `reach matrix --format json`. No filter changes its figures.
 * @property {string} scope
 * @property {number} tools
 * @property {?string} risk
 * @property {number[]} routes
 * @property {Tool[]} members
 *
 * @typedef {object} Assertion As in `reach matrix --format json`.
 * @property {string} name
 * @property {string} claim
 * @property {string} result
 * @property {string[]} failures
 * @property {{selector: string, tools: string[]}[]} selectors
 *
 * @typedef {"never" | "sometimes" | "always" | "hidden"} State
 */

const DATA = JSON.parse(document.getElementById("data").textContent);

/** @type {Tool[]} */
const TOOLS = DATA.tools;

/** @type {Route[]} */
const ROUTES = DATA.routes.map((route, index) => ({ ...route, index }));

/** @type {Map<string, Scope>} */
const SCOPES = new Map(DATA.scopes.map((scope) => [scope.scope, { ...scope, members: [] }]));
for (const tool of TOOLS) {
  SCOPES.get(tool.scope)?.members.push(tool);
}

/** The most exposed comes first. */
const STATES = {
  never: { label: "● Never held", meaning: "every valid call runs" },
  sometimes: { label: "◐ Sometimes held", meaning: "some calls run without approval" },
  always: { label: "■ Always held", meaning: "no call runs without approval" },
  hidden: { label: "Hidden", meaning: "the route does not see the tool" },
};

/** @type {(tool: Tool, route: Route) => Cell} */
function cellOf(tool, route) {
  return DATA.cells[tool.cells[route.index]];
}

/** @type {(cell: Cell) => State} */
function stateOf(cell) {
  if (!cell.visible) {
    return "hidden";
  }
  if (!cell.unapproved) {
    return "always";
  }
  return cell.approval === null ? "never" : "sometimes";
}

/** A scope is as exposed as its most exposed tool. @type {(scope: Scope, route: Route) => State} */
function stateOfScope(scope, route) {
  const states = scope.members.map((tool) => stateOf(cellOf(tool, route)));
  return Object.keys(STATES).find((state) => states.includes(state));
}

/** The classes that colour a state. A write that nobody approves must not look safe. */
function lookOf(/** @type {State} */ state, /** @type {Tool[]} */ tools, /** @type {Route} */ route) {
  const isFreeWrite = (tool) => tool.writes && stateOf(cellOf(tool, route)) === "never";
  return tools.some(isFreeWrite) ? `${state} free-write` : state;
}

/** "1 tool", "1,234 tools". @type {(number: number, noun: string) => string} */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
