// Makes tables interactive: sorting, sticky key columns, filtering and CSV export.

function makeSortable(table) {
  for (const header of table.querySelectorAll("th")) {
    pressable(header, () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of header.parentNode.children) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const compare = (first, second) => {
        const [a, b] = [first, second].map((row) => row.cells[header.cellIndex]);
        const [x, y] = [a, b].map((cell) => Number(cell.dataset.number));
        // Cells without a number go last, in either sort direction.
        if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
        return sign * (isNaN(x) ? a.textContent.localeCompare(b.textContent, "en", { numeric: true }) : x - y);
      };
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
    });
  }
}

/** Makes the key columns sticky, as long as they leave room for the others. */
function pinKeys(table) {
  let left = 0;
  for (const header of table.querySelectorAll("th.key")) {
    const width = header.getBoundingClientRect().width;
    const fits = left + width < 0.75 * table.parentNode.clientWidth;
    for (const row of table.rows) {
      const cell = row.cells[header.cellIndex];
      cell.classList.toggle("loose", !fits);
      cell.style.left = fits ? left + "px" : "auto";
    }
    left += width;
  }
}

/** Returns the CSV records. A column with simulated fallbacks is followed by one marking them. */
function tableRecords(headings, all, shown) {
  const isFallback = (cell) => !cell.matches(".key") && "number" in cell.dataset && cell.textContent.endsWith("*");
  const value = (cell) => {
    const number = Number(cell.dataset.number);
    if (isNaN(number)) return cell.textContent === "–" ? null : cell.textContent;
    if (number !== Number.MAX_VALUE) return number;
    return cell.textContent.startsWith("cut short") ? "cut short" : "inf";
  };
  const isMarked = headings.map((_, column) => all.some((row) => isFallback(row.cells[column])));
  return [
    headings.flatMap((heading, column) => (isMarked[column] ? [heading, `${heading} is simulated`] : [heading])),
    ...shown.map((row) => [...row.cells].flatMap((cell, column) => (isMarked[column] ? [value(cell), isFallback(cell)] : [value(cell)]))),
  ];
}

function addTableTools(frame) {
  const table = frame.querySelector("table");
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  const all = [...table.tBodies[0].rows];
  const shown = () => [...table.tBodies[0].rows].filter((row) => !row.hidden);
  const count = make("span", { role: "status" });
  const printedFilter = make("p", { className: "note printed-filter" });
  const input = make("input", { type: "search", placeholder: `words, or ${headings[0]}=${table.rows[1]?.cells[0].textContent}` });
  input.oninput = () => {
    let [test, reason] = [() => false, ""];
    try {
      test = rowTest(input.value, headings, all);
    } catch (error) {
      if (!(error instanceof FilterError)) throw error;
      reason = error.message;
    }
    for (const row of all) row.hidden = !test(row);
    const tally = shown().length ? `${shown().length} of ${all.length} rows` : "No row meets this filter.";
    count.textContent = input.value && (reason || tally);
    printedFilter.textContent = input.value && `Filter “${input.value}”: ${count.textContent}`;
    pinKeys(table);
  };
  const saveShown = () => saveCsv("table", tableRecords(headings, all, shown()));
  frame.before(make("div", { className: "tools" }, make("label", {}, "Filter", input), count, button("Save as CSV", saveShown)), printedFilter);

  // A wide table is printed from copies, which must match its current filter and order.
  const positions = new Map(all.map((row, position) => [row, position]));
  for (const block of document.querySelectorAll(".printed tbody")) {
    const copies = [...block.rows];
    addEventListener("beforeprint", () => block.replaceChildren(...shown().map((row) => copies[positions.get(row)])));
  }
}
