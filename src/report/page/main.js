// Fills in the page, and draws it again whenever its address changes.

const NARROW = matchMedia("screen and (width < 800px)");
const MOST_APIS_IN_TITLE = 3;
const FAILED = DATA.assertions.filter((assertion) => assertion.result === "failed");

let isPrinting = false;
/** Whether the last step in the history was typed, so that one search is one step. */
let isTyping = false;

/** @type {(spec: {spec: string, title: ?string, version: ?string}) => string} */
function apiName(spec) {
  const name = spec.title ?? spec.spec;
  return spec.version === null ? name : `${name}, version ${spec.version}`;
}

function fillHeader() {
  const apis = DATA.specs.map(apiName);
  if (apis.length > MOST_APIS_IN_TITLE) {
    const all = element("details", "", element("summary", "", count(apis.length, "API")), codeList(apis));
    byId("question").before(all);
    document.title += `: ${count(apis.length, "API")}`;
  } else {
    byId("apis").textContent = apis.join(" · ");
    document.title += `: ${apis.join(" · ")}`;
  }

  if (DATA.question !== null) {
    byId("question").append(message(`This page has only the tools ${DATA.question}.`));
    byId("question").hidden = false;
  }
  if (FAILED.length > 0) {
    const text = `${FAILED.length} of ${count(DATA.assertions.length, "assertion")} failed`;
    byId("alarm").append(link(addressOf({ view: "assertions" }), text));
    byId("alarm").hidden = false;
  }
}

function fillControls() {
  for (const route of ROUTES) {
    FORM.elements.route.append(new Option(route.route, route.route));
  }
  const labels = [...new Set(TOOLS.flatMap((tool) => tool.labels))].sort();
  for (const label of labels) {
    FORM.elements.label.append(new Option(label, label));
  }
  FORM.elements.label.parentElement.hidden = labels.length === 0;

  for (const [state, { meaning }] of Object.entries(STATES)) {
    byId("legend").append(element("li", "", badge(state), ` ${meaning}`));
  }
  const freeWrite = element("li", "", badge("never", "never free-write"), " the same, for a tool that writes");
  byId("legend").firstChild.after(freeWrite);
  byId("legend").append(element("li", "", "Select a cell to read its note in full."));

  const sizes = {
    tools: "Tools",
    scopes: `Scopes (${SCOPES.size})`,
    routes: `Routes (${ROUTES.length})`,
    assertions: `Assertions (${DATA.assertions.length})`,
  };
  byId("views").append(...VIEWS.map((view) => link("#", sizes[view])));
}

function fillSections() {
  for (const route of ROUTES) {
    byId("routes").append(element("article", "", ...explainRoute(route)));
  }
  const others = DATA.assertions.filter((assertion) => !FAILED.includes(assertion));
  for (const assertion of [...FAILED, ...others]) {
    byId("assertions").append(element("article", "", ...explainAssertion(assertion)));
  }
  if (DATA.assertions.length === 0) {
    const text = "This project asserts nothing. Under `assert` in `reach.yaml`, say what must stay true.";
    byId("assertions").append(element("p", "soft", message(text)));
  }
}

/** @type {(filters: Filters) => void} */
function showView(filters) {
  for (const [index, view] of VIEWS.entries()) {
    const tab = byId("views").children[index];
    tab.href = addressOf({ ...filters, view });
    tab.ariaCurrent = view === filters.view ? "page" : null;
  }

  const hasTable = filters.view in ROW_KINDS;
  for (const id of ["controls", "scroller", "explanation"]) {
    byId(id).hidden = !hasTable;
  }
  // A printed table is followed by the assertions and the routes, as paper has no tabs.
  for (const id of ["assertions", "routes"]) {
    byId(id).hidden = filters.view !== id && !(hasTable && isPrinting);
  }
}

/** @type {(selection: Selection, layout: "grid" | "list") => void} */
function showStatus(selection, layout) {
  const { filters, tools, asked, matching } = selection;
  let status = `${tools.length.toLocaleString("en")} of ${count(TOOLS.length, "operation")}`;
  if (isFiltered(filters)) {
    status += ` (${describeFilters(filters)})`;
  }
  if (filters.view === "scopes") {
    status += `, in ${count(scopesOf(selection).length, "scope")}.`;
    status += " A row is about the whole scope, and a cell shows its most exposed tool.";
  }
  byId("count").textContent = status;

  const others = count(asked.length - matching.length, "route");
  const showsAll = filters.columns === "all";
  byId("columns").hidden = layout === "list" || matching.length === asked.length;
  byId("columns").textContent = `${showsAll ? "Hide" : "Show"} ${others} with no match`;
  byId("columns").href = addressOf({ ...filters, columns: showsAll ? "" : "all" });
  byId("clear").hidden = !isFiltered(filters);
  byId("clear").href = addressOf({ view: filters.view });
  byId("link").href = addressOf(filters);
  byId("export").onclick = () => download(selection);
}

function draw() {
  const filters = filtersInAddress();
  const dropped = applyToControls(filters);
  byId("ignored").hidden = dropped.length === 0;
  byId("ignored").textContent = `This page has no ${dropped.join(" and no ")}, so that filter is off.`;
  showView(filters);
  if (!(filters.view in ROW_KINDS)) {
    return;
  }

  const selection = select(filters);
  const layout = isPrinting || NARROW.matches ? "list" : "grid";
  showStatus(selection, layout);
  fillTable(selection, layout);
  if (isPrinting) {
    addRows(Infinity);
  }
  resetSelection();
}

/** @type {(event: Event) => void} */
function onControl(event) {
  const filters = filtersInAddress();
  for (const name of CONTROLS) {
    filters[name] = FORM.elements[name].value;
  }
  const isSearch = event.target.name === "q";
  if (isSearch && isTyping) {
    history.replaceState(null, "", addressOf(filters));
  } else {
    history.pushState(null, "", addressOf(filters));
  }
  isTyping = isSearch;
  draw();
}

function onNavigation() {
  isTyping = false;
  draw();
}

/** @type {(value: boolean) => void} */
function setPrinting(value) {
  isPrinting = value;
  for (const folded of byId("assertions").querySelectorAll("details")) {
    folded.open = isPrinting;
  }
  draw();
}

/** Where the browser lets it, a click copies the link. It is in the address bar either way. */
async function copyLink() {
  const anchor = byId("link");
  await navigator.clipboard.writeText(anchor.href);
  anchor.textContent = "Link copied";
  setTimeout(() => anchor.replaceChildren("Link to this view"), 2000);
}

fillHeader();
fillControls();
fillSections();
draw();

FORM.addEventListener("input", onControl);
FORM.addEventListener("submit", (event) => event.preventDefault());
TABLE.addEventListener("focusin", onFocus);
TABLE.addEventListener("keydown", onKey);
byId("link").addEventListener("click", () => copyLink().catch(() => {}));
byId("more").addEventListener("click", () => addRows(BATCH));
addEventListener("hashchange", onNavigation);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
NARROW.addEventListener("change", () => {
  if (!isPrinting) {
    draw();
  }
});

const watcher = new IntersectionObserver((entries) => {
  if (entries.some((entry) => entry.isIntersecting)) {
    addRows(BATCH);
  }
});
watcher.observe(byId("more"));
