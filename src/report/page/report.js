"use strict";

// Users' text reaches the page only through textContent. Markup is only ever a picture that
// boardsweep drew, in which that text is escaped already.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function button(text, onclick) {
  return make("button", { type: "button", onclick }, text);
}

/** Lets an element that is not a button be pressed, by pointer or by key. */
function pressable(element, action) {
  element.setAttribute("tabindex", "0");
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      action();
    }
  });
}

function chooser(names, chosen, onchange) {
  const select = make("select", { onchange: () => onchange(select.selectedIndex) });
  select.append(...names.map((name) => new Option(name)));
  select.selectedIndex = chosen;
  return make("label", {}, "For", select);
}

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function save(name, blob) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
function csvField(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? "'" + value : value;
  return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(name, rows) {
  const text = rows.map((row) => row.map(csvField).join(",") + "\n").join("");
  save(name + ".csv", new Blob([text], { type: "text/csv" }));
}

function readable(value) {
  if (typeof value !== "number") return value === "inf" ? "infinite" : String(value);
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16)) return value.toExponential(3);
  const digits = Math.abs(value) >= 1e4 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 5 };
  return value.toLocaleString("en", digits);
}

class Plot {
  constructor(figure, { usual, views }) {
    Object.assign(this, { figure, views, usual, hidden: new Set(), current: -1 });
    this.stage = figure.querySelector(".stage");
    this.frames = { wide: figure.querySelector(".large"), narrow: figure.querySelector(".small") };
    for (const size in this.frames) views[usual][size] = this.frames[size].innerHTML;
    this.tip = make("div", { className: "tip", role: "status" });
    this.marker = make("span", { className: "marker", tabIndex: 0, role: "application" });
    this.marker.ariaLabel = "The plot's marks. The arrow keys move between them.";
    this.stage.append(this.marker, this.tip);

    const tools = make("div", { className: "tools" });
    if (views.length > 1) tools.append(chooser(views.map((view) => view.choice), usual, (index) => this.show(index)));
    const saving = make("span", { className: "saving" }, "Save as");
    saving.append(
      button("SVG", () => save(this.name + ".svg", this.picture())),
      button("PNG", () => this.savePng()),
      button("CSV", () => saveCsv(this.name, [this.view.headings, ...this.readings().map((it) => it.values)])),
    );
    tools.append(saving);
    figure.append(tools);

    this.stage.addEventListener("pointermove", (event) => this.point(event));
    this.stage.addEventListener("click", (event) => this.point(event));
    this.stage.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.read(-1));
    this.marker.addEventListener("focus", () => this.read(Math.max(this.current, 0)));
    this.marker.addEventListener("blur", () => this.read(-1));
    this.marker.addEventListener("keydown", (event) => this.step(event));
    addEventListener("resize", () => this.read(-1));
    this.show(usual);
  }

  get size() {
    return this.frames.wide.offsetParent ? "wide" : "narrow";
  }

  get svg() {
    return this.frames[this.size].firstElementChild;
  }

  show(index) {
    this.view = this.views[index];
    const choice = index === this.usual ? "" : "-" + this.view.choice.replace(/[^\p{L}\p{N}.]+/gu, "-");
    this.name = this.figure.dataset.stem + choice;
    this.hidden.clear();
    this.read(-1);
    for (const size in this.frames) this.frames[size].innerHTML = this.view[size];
    for (const entry of this.stage.querySelectorAll("[data-legend]")) {
      entry.setAttribute("role", "button");
      entry.setAttribute("aria-pressed", "true");
      pressable(entry, () => this.toggle(Number(entry.dataset.legend)));
    }
  }

  toggle(series) {
    const isShown = this.hidden.delete(series);
    if (!isShown) this.hidden.add(series);
    for (const group of this.stage.querySelectorAll(`[data-series="${series}"]`)) {
      group.style.display = isShown ? "" : "none";
    }
    for (const entry of this.stage.querySelectorAll(`[data-legend="${series}"]`)) {
      entry.setAttribute("aria-pressed", isShown);
    }
    this.read(-1);
  }

  readings() {
    return this.view.readings.filter((reading) => !this.hidden.has(reading.series));
  }

  /** The readings that have a mark in sight, each with its place on the stage. */
  marks() {
    const [size, box, stage] = [this.size, this.svg.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    const place = (reading) => ({
      reading,
      x: box.left - stage.left + (reading[size][0] * box.width) / 1000,
      y: box.top - stage.top + (reading[size][1] * box.height) / 1000,
    });
    return this.readings().filter((reading) => reading[size]).map(place);
  }

  point(event) {
    const stage = this.stage.getBoundingClientRect();
    let [nearest, least] = [-1, event.target.closest("[data-legend]") ? 0 : 60];
    for (const [index, { x, y }] of this.marks().entries()) {
      const distance = Math.hypot(event.clientX - stage.left - x, event.clientY - stage.top - y);
      if (distance < least) [nearest, least] = [index, distance];
    }
    this.read(nearest);
  }

  step(event) {
    const last = this.marks().length - 1;
    const [before, after] = [Math.max(this.current - 1, 0), Math.min(this.current + 1, last)];
    const keys = { ArrowLeft: before, ArrowUp: before, ArrowRight: after, ArrowDown: after, Home: 0, End: last, Escape: -1 };
    if (event.key in keys) {
      event.preventDefault();
      this.read(keys[event.key]);
    }
  }

  /** Shows the values of one mark, or with -1 of none. */
  read(index) {
    const mark = index < 0 ? undefined : this.marks()[index];
    this.current = index;
    this.marker.classList.toggle("shown", Boolean(mark));
    this.tip.replaceChildren();
    if (!mark) return;
    for (const [column, value] of mark.reading.values.entries()) {
      const heading = this.view.headings[column];
      const name = heading.replace(/^(low|high)_95$/, "95% interval, $1 end").replace(/_(quartile)$/, " $1");
      const text = heading === "seed" ? String(value) : readable(value);
      if (value !== null) this.tip.append(make("span", {}, name), make("b", {}, text));
    }
    Object.assign(this.marker.style, { left: mark.x + "px", top: mark.y + "px" });
    this.tip.style.left = "0";
    const [width, height] = [this.tip.offsetWidth, this.tip.offsetHeight];
    const beside = mark.x > this.stage.clientWidth / 2 ? mark.x - width - 14 : mark.x + 14;
    this.tip.style.left = Math.max(Math.min(beside, this.stage.clientWidth - width), 0) + "px";
    this.tip.style.top = (mark.y > height + 14 ? mark.y - height - 14 : mark.y + 14) + "px";
  }

  /** The picture as it is shown: without the series that are hidden. */
  picture() {
    const svg = new DOMParser().parseFromString(this.view[this.size], "image/svg+xml").documentElement;
    for (const series of this.hidden) {
      for (const part of svg.querySelectorAll(`[data-series="${series}"], [data-legend="${series}"]`)) part.remove();
    }
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  }

  async savePng() {
    const image = make("img", { src: URL.createObjectURL(this.picture()) });
    await image.decode();
    const scale = Math.max(2, 1600 / image.width);
    const canvas = make("canvas", { width: image.width * scale, height: image.height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    canvas.toBlob((blob) => save(this.name + ".png", blob));
  }
}

function makeSortable(table) {
  for (const header of table.querySelectorAll("th")) {
    pressable(header, () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of header.parentNode.children) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const compare = (first, second) => {
        const [a, b] = [first, second].map((row) => row.cells[header.cellIndex]);
        const [x, y] = [a, b].map((cell) => Number(cell.dataset.number));
        // Cells without a number go last, whichever way the rest is sorted.
        if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
        return sign * (isNaN(x) ? a.textContent.localeCompare(b.textContent, "en", { numeric: true }) : x - y);
      };
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
    });
  }
}

/** Keeps the columns that name a row in view, as far as they leave room for the others. */
function pinKeys(table) {
  let left = 0;
  for (const header of table.querySelectorAll("th.key")) {
    const width = header.getBoundingClientRect().width;
    const fits = left + width < 0.75 * table.parentNode.clientWidth;
    for (const row of table.rows) {
      const isHeader = row.rowIndex === 0;
      Object.assign(row.cells[header.cellIndex].style, { position: fits || isHeader ? "sticky" : "static", left: fits ? left + "px" : "auto" });
    }
    left += width;
  }
}

/** A filter is words that a row must have, and comparisons such as `size>=10`. */
function rowTest(filter, headings) {
  const tests = [];
  for (const term of filter.toLowerCase().replace(/\s*([<>=]+)\s*/g, "$1").match(/\S+/g) ?? []) {
    const [, name, relation, value] = term.match(/^([^<>=]+)([<>=]+)(.*)$/) ?? [];
    const column = headings.findIndex((heading) => heading.toLowerCase() === name);
    const has = (cell, word) => {
      const text = cell.textContent.toLowerCase();
      return cell.dataset.number ? text === word || Number(cell.dataset.number) === Number(word) : text.includes(word);
    };
    if (column < 0) {
      tests.push((row) => [...row.cells].some((cell) => has(cell, term)));
    } else if (value) {
      tests.push((row) => {
        const difference = Number(row.cells[column].dataset.number) - Number(value);
        const isEqual = relation.includes("=") && has(row.cells[column], value);
        return isEqual || (relation.includes("<") && difference < 0) || (relation.includes(">") && difference > 0);
      });
    }
  }
  return (row) => tests.every((test) => test(row));
}

function addTableTools(frame) {
  const table = frame.querySelector("table");
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  const shown = () => [...table.tBodies[0].rows].filter((row) => !row.hidden);
  const count = make("span", { role: "status" });
  const input = make("input", { type: "search", placeholder: `words, or ${headings[0]}=${table.rows[1]?.cells[0].textContent}` });
  input.oninput = () => {
    const test = rowTest(input.value, headings);
    for (const row of table.tBodies[0].rows) row.hidden = !test(row);
    count.textContent = input.value ? `${shown().length} of ${table.tBodies[0].rows.length} rows` : "";
    pinKeys(table);
  };
  const value = (cell) => {
    const number = Number(cell.dataset.number);
    if (isNaN(number)) return cell.textContent === "–" ? null : cell.textContent;
    return number === Number.MAX_VALUE ? "inf" : number;
  };
  const saveShown = () => saveCsv("table", [headings, ...shown().map((row) => [...row.cells].map(value))]);
  frame.before(make("div", { className: "tools" }, make("label", {}, "Filter", input), count, button("Save as CSV", saveShown)));
}

async function addGallery(gallery) {
  const lineups = await unpack(gallery.dataset.packed);
  const [packed, parts] = [gallery.dataset.pictures.split(" "), []];
  const dialog = make("dialog", { onclick: (event) => event.target === dialog && dialog.close() });
  document.body.append(dialog);

  async function picture([part, place]) {
    const { pieces, pictures } = await (parts[part] ??= unpack(packed[part]));
    return pictures[place].map(([first, end]) => pieces.slice(first, end).join("")).join("");
  }

  function card({ heading, length, command }, svg) {
    const board = make("div", { className: "board", innerHTML: svg });
    if (!svg) board.append(make("p", { className: "note" }, "Its picture would make this page too large."));
    const words = command.split(" ").flatMap((word) => [" ", make("span", {}, word)]).slice(1);
    const caption = make("figcaption", {}, make("strong", {}, heading), ": " + length);
    return make("figure", {}, caption, board, make("pre", { className: "command" }, ...words));
  }

  let wanted;
  async function show(index) {
    const { note, boards } = (wanted = lineups[index]);
    const pictures = await Promise.all(boards.map((board) => (board.picture ? picture(board.picture) : "")));
    if (wanted !== lineups[index]) return;
    const cards = boards.map((board, place) => card(board, pictures[place]));
    for (const [place, board] of boards.entries()) {
      if (!board.picture) continue;
      const frame = Object.assign(cards[place].querySelector(".board"), { role: "button", ariaLabel: `Enlarge: ${board.heading}` });
      pressable(frame, () => {
        dialog.replaceChildren(button("Close", () => dialog.close()), card(board, pictures[place]));
        dialog.showModal();
      });
    }
    gallery.querySelector(".among").textContent = note;
    gallery.querySelector(".boards").replaceChildren(...cards);
  }

  if (lineups.length > 1) gallery.prepend(make("div", { className: "tools" }, chooser(lineups.map((it) => it.choice), 0, show)));
  if (lineups[0].boards.every((board) => board.picture)) await show(0);
}

function addThemeSwitch() {
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
  const name = () => (isDark() ? "Light theme" : "Dark theme");
  const theme = button(name(), () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    theme.textContent = name();
  });
  document.querySelector("header").prepend(theme);
}

addThemeSwitch();
addTableTools(document.getElementById("cells"));
for (const table of document.querySelectorAll(".scroll table")) {
  makeSortable(table);
  new ResizeObserver(() => pinKeys(table)).observe(table);
}
const unpacking = [...document.querySelectorAll(".plot")].map(async (figure) => new Plot(figure, await unpack(figure.dataset.packed)));
unpacking.push(...[...document.querySelectorAll("#gallery")].map(addGallery));
Promise.all(unpacking).then(() => (document.body.dataset.ready = ""));
