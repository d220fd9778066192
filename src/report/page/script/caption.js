// Rewrites a plot's caption when the reader hides or shows a series.

/** Returns the caption for the visible series, naming each one where their sentences differ. */
function captionWithout(hidden, shownCount, caption) {
  const sentences = caption.flatMap(([text, bySeries]) => {
    if (!bySeries) return text;
    const shown = bySeries.filter(([index]) => !hidden.has(index));
    const isShared = shown.length === shownCount && shown.every(([, , own]) => own === shown[0][2]);
    if (isShared) return shown.slice(0, 1).map(([, , own]) => own);
    return shown.map(([, name, own]) => `For ${name}: ${own[0].toLowerCase()}${own.slice(1)}`);
  });
  return sentences.join(" ");
}

/** The caption at the bottom of a plot's SVG. */
class Caption {
  constructor(group) {
    Object.assign(this, { group, svg: group.ownerSVGElement, drawnLines: [...group.children] });
    this.drawnHeight = this.svg.viewBox.baseVal.height;
    this.zoom = this.svg.height.baseVal.value / this.drawnHeight;
  }

  /** Replaces the caption, or restores the original if `text` is null. */
  write(text) {
    const [first] = this.drawnLines;
    const [x, y, size] = ["x", "y", "font-size"].map((name) => Number(first.getAttribute(name)));
    const [width, lineHeight] = [this.svg.viewBox.baseVal.width, 1.4 * size];
    const line = (textContent, index) => {
      const element = Object.assign(first.cloneNode(), { textContent });
      element.setAttribute("y", y + index * lineHeight);
      return element;
    };
    const font = `${size}px ${this.svg.getAttribute("font-family")}`;
    const lines = text === null ? this.drawnLines : wrap(text, font, width - 2 * x).map(line);
    this.group.replaceChildren(...lines);

    const height = this.drawnHeight + Math.max(lines.length - this.drawnLines.length, 0) * lineHeight;
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.setAttribute("height", height * this.zoom);
    this.svg.querySelector("rect").setAttribute("height", height);
  }
}

function wrap(text, font, width) {
  const context = Object.assign(make("canvas").getContext("2d"), { font });
  const lines = [];
  for (const word of text.split(" ").filter(Boolean)) {
    const fits = lines.length > 0 && context.measureText(`${lines.at(-1)} ${word}`).width <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}
