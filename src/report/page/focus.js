// The selected cell of the grid. The grid is one tab stop, and the arrow keys move inside it.

const SCROLLER = byId("scroller");
const ROWS_IN_A_PAGE = 10;

/** @type {(cell: ?HTMLElement) => void} */
function makeTabStop(cell) {
  for (const former of TABLE.querySelectorAll('[tabindex="0"]')) {
    former.tabIndex = -1;
    former.classList.remove("selected");
  }
  if (cell !== null) {
    cell.tabIndex = 0;
  }
}

/** For a table that is new. Nothing that was said of the old one may stay. */
function resetSelection() {
  makeTabStop(TABLE.querySelector("tbody [tabindex]"));
  const hint = "Select a cell to see why, a tool for all of its routes, or a route for its rules.";
  byId("explanation").replaceChildren(
    element("p", "soft", hint),
    element("p", "soft", "The arrow keys move between cells."),
  );
  SCROLLER.scrollTo(0, 0);
}

/** Scrolls a cell clear of the pinned column and headings. @type {(cell: HTMLElement) => void} */
function reveal(cell) {
  const corner = TABLE.rows[0].cells[0].getBoundingClientRect();
  const frame = SCROLLER.getBoundingClientRect();
  const box = cell.getBoundingClientRect();

  if (cell.cellIndex === 0) {
    SCROLLER.scrollLeft = 0;
  } else if (box.left < corner.right) {
    SCROLLER.scrollLeft -= Math.ceil(corner.right - box.left);
  } else {
    SCROLLER.scrollLeft += Math.max(0, box.right - frame.left - SCROLLER.clientWidth);
  }

  if (cell.parentElement.rowIndex === 0) {
    return;
  }
  if (box.top < corner.bottom) {
    SCROLLER.scrollTop -= Math.ceil(corner.bottom - box.top);
  } else {
    SCROLLER.scrollTop += Math.max(0, box.bottom - frame.top - SCROLLER.clientHeight);
  }
}

/** @type {(event: FocusEvent) => void} */
function onFocus(event) {
  const cell = event.target;
  const explain = EXPLANATIONS.get(cell);
  if (explain === undefined) {
    return;
  }
  makeTabStop(cell);
  cell.classList.add("selected");
  byId("explanation").replaceChildren(...explain());
  byId("explanation").scrollTo(0, 0);
  reveal(cell);
}

/** Where a key leads from a cell, perhaps past the edge; null for any other key. */
function destination(/** @type {KeyboardEvent} */ event, /** @type {HTMLElement} */ cell) {
  const row = cell.parentElement.rowIndex;
  const column = cell.cellIndex;
  const places = {
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    PageUp: { row: Math.max(1, row - ROWS_IN_A_PAGE), column },
    PageDown: { row: row + ROWS_IN_A_PAGE, column },
    Home: { row: event.ctrlKey ? 1 : row, column: 0 },
    End: { row: event.ctrlKey ? Infinity : row, column: Infinity },
  };
  return places[event.key] ?? null;
}

/** @type {(number: number, items: ArrayLike<unknown>) => number} */
function clampToIndex(number, items) {
  return Math.max(0, Math.min(number, items.length - 1));
}

/** @type {(event: KeyboardEvent) => void} */
function onKey(event) {
  // With Alt or Meta, an arrow key is the browser's Back or Forward.
  if (!EXPLANATIONS.has(event.target) || event.altKey || event.metaKey) {
    return;
  }
  const place = destination(event, event.target);
  if (place === null) {
    return;
  }
  event.preventDefault();

  if (place.row >= TABLE.rows.length) {
    addRows(Math.max(BATCH, place.row - TABLE.rows.length + 1));
  }
  const row = TABLE.rows[clampToIndex(place.row, TABLE.rows)];
  const cell = row.cells[clampToIndex(place.column, row.cells)];
  if (EXPLANATIONS.has(cell)) {
    cell.focus({ preventScroll: true });
  }
}
