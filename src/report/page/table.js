// The table. A grid has a column for each route. A list names the routes in each row instead, and
// so loses none on a phone or on paper.

/** Rows are made this many at a time, as a grid may have 100,000 cells. */
const BATCH = 100;
const TABLE = byId("matrix");

/** For each cell that can be selected, what makes its explanation. @type {WeakMap<Element, () => Node[]>} */
const EXPLANATIONS = new WeakMap();

/** What makes each row that is not yet on the page. @type {(() => HTMLElement)[]} */
let rowsToCome = [];

/** @type {(cell: HTMLElement, explain: () => Node[]) => HTMLElement} */
function selectable(cell, explain) {
  cell.tabIndex = -1;
  EXPLANATIONS.set(cell, explain);
  return cell;
}

/** @type {(direction: "row" | "col", ...children: (Node | string)[]) => HTMLElement} */
function heading(direction, ...children) {
  const cell = element("th", "", ...children);
  cell.scope = direction;
  return cell;
}

/** @type {(tool: Tool, route: Route) => HTMLElement} */
function toolCell(tool, route) {
  const cell = cellOf(tool, route);
  const state = stateOf(cell);
  const note = cell.visible ? notesOn(cell) : cell.codes.join(", ");
  const node = element("td", lookOf(state, [tool], route), STATES[state].label, element("small", "", note));
  node.title = note;
  return selectable(node, () => explainCell(tool, route));
}

/** @type {(tool: Tool, routes: Route[]) => HTMLElement} */
function toolInGrid(tool, routes) {
  const name = heading("row", tool.name, endpoint(tool));
  const facts = element("td", "", tags([tool], tool.risk), scopeLine(tool));
  return element(
    "tr",
    "",
    selectable(name, () => explainTool(tool)),
    selectable(facts, () => explainTool(tool)),
    ...routes.map((route) => toolCell(tool, route)),
  );
}

/** @type {(tool: Tool, routes: Route[]) => HTMLElement} */
function toolInList(tool, routes) {
  const name = heading("row", tool.name, endpoint(tool), scopeLine(tool), tags([tool], tool.risk));
  const seen = element("td", "", ...routesThatSee(tool, routes), ...routesThatHide(tool, routes));
  return element("tr", "", name, seen);
}

/** @type {(scope: Scope, route: Route) => HTMLElement} */
function scopeCell(scope, route) {
  const state = stateOfScope(scope, route);
  const share = state === "hidden" ? "" : `${shareOf(scope, route)} visible`;
  const look = lookOf(state, scope.members, route);
  const node = element("td", look, STATES[state].label, element("small", "", share));
  return selectable(node, () => explainScopeOnRoute(scope, route));
}

/** @type {(scope: Scope) => HTMLElement} */
function scopeHeading(scope) {
  return heading("row", scope.scope, element("small", "soft", count(scope.tools, "tool")));
}

/** @type {(scope: Scope, routes: Route[]) => HTMLElement} */
function scopeInGrid(scope, routes) {
  const facts = element("td", "", tags(scope.members, scope.risk));
  return element(
    "tr",
    "",
    selectable(scopeHeading(scope), () => explainScope(scope)),
    selectable(facts, () => explainScope(scope)),
    ...routes.map((route) => scopeCell(scope, route)),
  );
}

/** @type {(scope: Scope, routes: Route[]) => HTMLElement} */
function scopeInList(scope, routes) {
  const name = scopeHeading(scope);
  name.append(tags(scope.members, scope.risk));
  return element("tr", "", name, element("td", "", ...routesThatSeeScope(scope, routes)));
}

/** @type {(route: Route) => HTMLElement} */
function routeHeading(route) {
  const cell = heading("col", route.route, element("small", "soft", count(route.tools, "tool")));
  return selectable(cell, () => explainRoute(route));
}

const ROW_KINDS = {
  tools: {
    name: "Tool",
    facts: "Effect, risk, labels and scope",
    itemsOf: (selection) => selection.tools,
    grid: toolInGrid,
    list: toolInList,
  },
  scopes: {
    name: "Scope",
    facts: "Effect, highest risk and labels",
    itemsOf: scopesOf,
    grid: scopeInGrid,
    list: scopeInList,
  },
};

/** @type {(selection: Selection, layout: "grid" | "list") => void} */
function fillTable(selection, layout) {
  const kind = ROW_KINDS[selection.filters.view];
  const wantsAll = layout === "list" || selection.filters.columns === "all";
  const routes = wantsAll ? selection.asked : selection.matching;

  const headings = [heading("col", kind.name)];
  if (layout === "grid") {
    headings.push(heading("col", kind.facts), ...routes.map(routeHeading));
    TABLE.setAttribute("role", "grid");
  } else {
    headings.push(heading("col", "Routes"));
    TABLE.removeAttribute("role");
  }
  TABLE.className = layout;
  TABLE.tHead.replaceChildren(element("tr", "", ...headings));
  TABLE.tBodies[0].replaceChildren();

  rowsToCome = kind.itemsOf(selection).map((item) => () => kind[layout](item, routes));
  TABLE.hidden = rowsToCome.length === 0;
  byId("empty").hidden = rowsToCome.length > 0;
  addRows(BATCH);
}

/** @type {(most: number) => void} */
function addRows(most) {
  for (const makeRow of rowsToCome.splice(0, most)) {
    TABLE.tBodies[0].append(makeRow());
  }
  byId("more").hidden = rowsToCome.length === 0;
  byId("more").textContent = `Show more (${count(rowsToCome.length, "row")} to come)`;
}
