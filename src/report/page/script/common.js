"use strict";

// Shared helpers for building elements, unpacking data, saving files and formatting numbers.
//
// The scripts insert user text only as text nodes. The only markup that they insert is SVG drawn
// by boardsweep, in which user text is already escaped.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function button(text, onclick) {
  return make("button", { type: "button", onclick }, text);
}

/** Makes an element respond to clicks, Enter and Space like a button. */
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

/** Escapes a CSV field. Text that a spreadsheet would run as a formula gets an apostrophe. */
function csvField(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? "'" + value : value;
  return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(name, rows) {
  const text = rows.map((row) => row.map(csvField).join(",") + "\n").join("");
  // Without a byte order mark, Excel does not read the file as UTF-8.
  save(name + ".csv", new Blob(["\ufeff", text], { type: "text/csv" }));
}

function readable(value) {
  if (typeof value !== "number") return value === "inf" ? "infinite" : String(value);
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16)) return value.toExponential(3);
  const digits = Math.abs(value) >= 1e4 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 5 };
  return value.toLocaleString("en", digits);
}
