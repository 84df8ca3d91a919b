// What is shown. The address alone says so, and the controls only edit the address. That makes
// each view a link, and keeps the controls and the table in step after Back.

/**
 * @typedef {object} Filters An empty text means "any".
 * @property {string} view
 * @property {string} q
 * @property {string} show
 * @property {string} route
 * @property {string} risk
 * @property {string} effect
 * @property {string} label
 * @property {string} columns `all` also shows the routes that have none of the listed tools.
 *
 * @typedef {object} Selection What the filters leave.
 * @property {Filters} filters
 * @property {Tool[]} tools
 * @property {Route[]} asked The routes that are asked about.
 * @property {Route[]} matching Those of them that have a listed tool in the way that is asked.
 */

const FORM = document.getElementById("filters");
const CONTROLS = ["q", "show", "route", "risk", "effect", "label"];
const VIEWS = ["tools", "scopes", "routes", "assertions"];

/** @type {() => Filters} */
function filtersInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = given.get("view");
  const filters = { view: VIEWS.includes(view) ? view : "tools", columns: given.get("columns") ?? "" };
  for (const name of CONTROLS) {
    filters[name] = given.get(name) ?? "";
  }
  return filters;
}

/** @type {(filters: Partial<Filters>) => string} */
function addressOf(filters) {
  const given = Object.entries(filters).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(given)}`;
}

/**
 * Sets the controls, and drops each filter that they do not offer, as in a link to an older page.
 * @type {(filters: Filters) => string[]} Gives back those that were dropped, in words.
 */
function applyToControls(filters) {
  const dropped = [];
  for (const name of CONTROLS) {
    const control = FORM.elements[name];
    if (control.value !== filters[name]) {
      control.value = filters[name];
    }
    if (control.value !== filters[name]) {
      dropped.push(`${name} “${filters[name]}”`);
      control.value = "";
      filters[name] = "";
    }
  }
  return dropped;
}

/** @type {(filters: Filters) => boolean} */
function isFiltered(filters) {
  return CONTROLS.some((name) => filters[name] !== "");
}

/** The filters in words, for a printed page. @type {(filters: Filters) => string} */
function describeFilters(filters) {
  const used = CONTROLS.filter((name) => filters[name] !== "");
  const words = used.map((name) => {
    if (name === "q") {
      return `search “${filters.q}”`;
    }
    const chosen = FORM.elements[name].selectedOptions[0].text;
    return name === "show" ? chosen.toLowerCase() : `${name} ${chosen}`;
  });
  return words.join(", ");
}

/** Whether a cell is what `show` asks for. @type {(cell: Cell, show: string) => boolean} */
function isShown(cell, show) {
  if (show === "") {
    return true;
  }
  if (show === "visible") {
    return cell.visible;
  }
  if (show === "unapproved") {
    return cell.unapproved;
  }
  return stateOf(cell) === show;
}

/** @type {(tool: Tool, words: string[]) => boolean} */
function hasWords(tool, words) {
  const otherNames = tool.cells.map((index) => DATA.cells[index].renamedTo ?? "");
  const parts = [tool.name, tool.scope, tool.method, tool.path, tool.summary, ...tool.labels];
  const text = [...parts, ...otherNames].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

/** @type {(tool: Tool, filters: Filters, routes: Route[]) => boolean} */
function passes(tool, filters, routes) {
  if (filters.risk !== "" && tool.risk !== filters.risk) {
    return false;
  }
  if (filters.effect !== "" && tool.writes !== (filters.effect === "writes")) {
    return false;
  }
  if (filters.label !== "" && !tool.labels.includes(filters.label)) {
    return false;
  }
  const isShownOn = (route) => isShown(cellOf(tool, route), filters.show);
  // One route that sees a tool exposes it, but only all of them together hide it.
  return filters.show === "hidden" ? routes.every(isShownOn) : routes.some(isShownOn);
}

/** @type {(filters: Filters) => Selection} */
function select(filters) {
  const asked = ROUTES.filter((route) => filters.route === "" || route.route === filters.route);
  const words = filters.q.toLowerCase().split(/\s+/).filter((word) => word !== "");
  const tools = TOOLS.filter((tool) => passes(tool, filters, asked) && hasWords(tool, words));

  let matching = asked;
  if (isFiltered(filters)) {
    const show = filters.show === "" ? "visible" : filters.show;
    matching = asked.filter((route) => tools.some((tool) => isShown(cellOf(tool, route), show)));
  }
  return { filters, tools, asked, matching: matching.length > 0 ? matching : asked };
}

/** The scopes that have a listed tool. @type {(selection: Selection) => Scope[]} */
function scopesOf(selection) {
  const names = new Set(selection.tools.map((tool) => tool.scope));
  return [...SCOPES.values()].filter((scope) => names.has(scope.scope));
}
