// Says in full how routes have a tool or a scope, and lays out the routes and the assertions.

/**
 * @template Item, Key
 * @type {(items: Item[], keyOf: (item: Item) => Key) => Map<Key, Item[]>}
 */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) {
      groups.set(key, []);
    }
    groups.get(key).push(item);
  }
  return groups;
}

/** @type {(routes: Route[]) => string} */
function routeNames(routes) {
  return routes.map((route) => route.route).join(", ");
}

/** The routes that see a tool, with those that treat it alike together. */
function routesThatSee(/** @type {Tool} */ tool, /** @type {Route[]} */ routes) {
  const groups = [];
  for (const state of ["never", "sometimes", "always"]) {
    const inState = routes.filter((route) => stateOf(cellOf(tool, route)) === state);
    const byNotes = grouped(inState, (route) => notesOn(cellOf(tool, route)));
    for (const [notes, alike] of byNotes) {
      const look = lookOf(state, [tool], alike[0]);
      const group = element("div", "group", badge(state, look), routeNames(alike));
      if (notes !== "") {
        group.append(element("p", "soft", notes));
      }
      groups.push(group);
    }
  }
  return groups;
}

/** The other routes, folded away with their reasons. */
function routesThatHide(/** @type {Tool} */ tool, /** @type {Route[]} */ routes) {
  const hiding = routes.filter((route) => !cellOf(tool, route).visible);
  if (hiding.length === 0) {
    return [];
  }
  const others = hiding.length === routes.length ? "route" : "other route";
  const title = routes.length === 1 ? routeNames(hiding) : count(hiding.length, others);
  const folded = element("details", "group", element("summary", "", `Hidden from ${title}`));
  for (const [why, alike] of grouped(hiding, (route) => cellOf(tool, route).why)) {
    folded.append(element("p", "", element("b", "", routeNames(alike)), ": ", message(why)));
  }
  return [folded];
}

/** @type {(tool: Tool) => Node[]} */
function introduce(tool) {
  return [
    element("h2", "", tool.name),
    element("p", "", tool.summary ?? ""),
    endpoint(tool),
    scopeLine(tool),
    element("div", "group", tags([tool], tool.risk)),
  ];
}

/** @type {(tool: Tool) => Node[]} */
function explainTool(tool) {
  return [...introduce(tool), ...routesThatSee(tool, ROUTES), ...routesThatHide(tool, ROUTES)];
}

/** @type {(tool: Tool, route: Route) => Node[]} */
function explainCell(tool, route) {
  const cell = cellOf(tool, route);
  const state = stateOf(cell);
  const nodes = introduce(tool);
  nodes.push(element("h3", "", `On ${route.route}: `, badge(state, lookOf(state, [tool], route))));
  nodes.push(element("p", "", cell.visible ? "Visible, as " : "Hidden, as ", message(cell.why), "."));

  if (cell.approval === "always") {
    nodes.push(element("p", "", "A person must approve every call."));
  } else if (cell.approval !== null) {
    nodes.push(element("p", "", "A person must approve a call ", element("code", "", cell.approval), "."));
  }
  if (state === "sometimes") {
    nodes.push(element("p", "", "Any other valid call runs without approval."));
  } else if (state === "always" && cell.approval !== "always") {
    nodes.push(element("p", "", "No valid call gets past its limits without approval."));
  }
  if (cell.needsSubject) {
    nodes.push(element("p", "", "Only a caller with a subject, such as a signed-in user, sees it."));
  }
  if (cell.rules.length > 0) {
    nodes.push(element("p", "", "These rules of the route apply:"), codeList(cell.rules));
  }
  return nodes;
}

/** @type {(scope: Scope) => Node[]} */
function introduceScope(scope) {
  return [element("h2", "", scope.scope), element("div", "group", tags(scope.members, scope.risk))];
}

/** @type {(scope: Scope, route: Route) => string} */
function shareOf(scope, route) {
  return `${scope.routes[route.index]} of ${scope.tools}`;
}

/** @type {(scope: Scope, routes: Route[]) => Node[]} */
function routesThatSeeScope(scope, routes) {
  const groups = [];
  for (const state of ["never", "sometimes", "always"]) {
    const inState = routes.filter((route) => stateOfScope(scope, route) === state);
    if (inState.length > 0) {
      const shares = inState.map((route) => `${route.route} (${shareOf(scope, route)})`);
      groups.push(element("div", "group", badge(state), shares.join(", ")));
    }
  }
  return groups.length > 0 ? groups : [element("p", "soft", "Hidden")];
}

/** @type {(scope: Scope) => Node[]} */
function explainScope(scope) {
  const names = scope.members.map((tool) => tool.name);
  return [
    ...introduceScope(scope),
    ...routesThatSeeScope(scope, ROUTES),
    element("h3", "", count(names.length, "tool")),
    codeList(names),
  ];
}

/** @type {(scope: Scope, route: Route) => Node[]} */
function explainScopeOnRoute(scope, route) {
  const nodes = introduceScope(scope);
  nodes.push(element("h3", "", `On ${route.route}: ${shareOf(scope, route)} visible`));
  for (const state of Object.keys(STATES)) {
    const inState = scope.members.filter((tool) => stateOf(cellOf(tool, route)) === state);
    const reasonOf = (tool) => (state === "hidden" ? cellOf(tool, route).why : "");
    for (const [why, alike] of grouped(inState, reasonOf)) {
      const names = codeList(alike.map((tool) => tool.name));
      nodes.push(element("div", "group", badge(state), message(why), names));
    }
  }
  return nodes;
}

/** @type {(route: Route) => Node[]} */
function explainRoute(route) {
  const tools = addressOf({ route: route.route, show: "visible" });
  const nodes = [
    element("h3", "", route.route),
    element("p", "", route.description ?? ""),
    element("p", "", "It sees ", link(tools, count(route.tools, "tool")), "."),
    codeList([`subject: ${route.subject}`, ...route.settings]),
  ];
  if (route.rules.length > 0) {
    nodes.push(element("p", "", "Rules:"), codeList(route.rules));
  }
  return nodes;
}

/** More would push the next assertion out of sight. */
const FAILURES_IN_SIGHT = 5;

const RESULTS = {
  proved: "✓ Proved",
  failed: "✗ Failed",
  skipped: "Skipped, as some specs were not read",
};

/** A proof is only as good as what its selectors pick. */
function explainPicks(/** @type {{selector: string, tools: string[]}} */ { selector, tools }) {
  const written = element("code", "", selector);
  if (tools.length === 0) {
    return element("p", "notice", written, " picks no operation.");
  }
  const title = element("summary", "", written, ` picks ${count(tools.length, "operation")}`);
  return element("details", "", title, element("p", "", tools.join(", ")));
}

/** @type {(assertion: Assertion) => Node[]} */
function explainAssertion(assertion) {
  const result = element("span", `badge ${assertion.result}`, RESULTS[assertion.result]);
  const failures = assertion.failures.map((failure) => element("li", "", message(failure)));
  const nodes = [
    element("h3", "", result, " ", assertion.name),
    element("p", "soft", element("code", "", assertion.claim)),
    ...assertion.selectors.map(explainPicks),
    element("ul", "", ...failures.slice(0, FAILURES_IN_SIGHT)),
  ];
  const rest = failures.slice(FAILURES_IN_SIGHT);
  if (rest.length > 0) {
    const title = element("summary", "", count(rest.length, "more failure"));
    nodes.push(element("details", "", title, element("ul", "", ...rest)));
  }
  return nodes;
}
