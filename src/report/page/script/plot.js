// Makes a plot interactive: tooltips, hiding series, switching views, and saving.

class Plot {
  constructor(figure, { default_view: defaultView, views }) {
    Object.assign(this, { figure, views, defaultView, hidden: new Set(), current: -1 });
    this.stage = figure.querySelector(".stage");
    this.frames = { wide: figure.querySelector(".large"), narrow: figure.querySelector(".small") };
    for (const size in this.frames) views[defaultView][size] = this.frames[size].innerHTML;
    this.tip = make("div", { className: "tip", role: "status" });
    this.marker = make("span", { className: "marker", tabIndex: 0, role: "application" });
    this.marker.ariaLabel = "The plot's marks. The arrow keys move between them.";
    this.stage.append(this.marker, this.tip);

    const tools = make("div", { className: "tools" });
    if (views.length > 1) tools.append(chooser(views.map((view) => view.choice), defaultView, (index) => this.show(index)));
    const saving = make("span", { className: "saving" }, "Save as");
    saving.append(
      button("SVG", () => save(this.name + ".svg", this.picture())),
      button("PNG", () => this.savePng()),
      button("CSV", () => saveCsv(this.name, [this.view.columns.map((it) => it.name), ...this.dataPoints().map((it) => it.values)])),
    );
    tools.append(saving);
    figure.append(tools);

    this.stage.addEventListener("pointermove", (event) => this.point(event));
    this.stage.addEventListener("click", (event) => this.point(event));
    this.stage.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.read(-1));
    this.marker.addEventListener("focus", () => this.visit(Math.max(this.current, 0)));
    this.marker.addEventListener("blur", () => this.read(-1));
    this.marker.addEventListener("keydown", (event) => this.step(event));
    addEventListener("resize", () => this.read(-1));
    this.show(defaultView);
  }

  get size() {
    return this.frames.wide.offsetParent ? "wide" : "narrow";
  }

  get svg() {
    return this.frames[this.size].firstElementChild;
  }

  show(index) {
    this.view = this.views[index];
    const choice = index === this.defaultView ? "" : "-" + this.view.choice.replace(/[^\p{L}\p{N}.]+/gu, "-");
    this.name = this.figure.dataset.stem + choice;
    this.hidden.clear();
    this.read(-1);
    for (const size in this.frames) this.frames[size].innerHTML = this.view[size];
    this.captions = [...this.stage.querySelectorAll(".caption")].map((group) => new Caption(group));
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
    for (const entry of this.stage.querySelectorAll('[data-key]:not([data-key=""])')) {
      entry.style.display = entry.dataset.key.split(" ").every((owner) => this.hidden.has(Number(owner))) ? "none" : "";
    }
    const shownCount = this.svg.querySelectorAll("[data-legend]").length - this.hidden.size;
    const text = this.hidden.size ? captionWithout(this.hidden, shownCount, this.view.caption) : null;
    for (const caption of this.captions) caption.write(text);
    this.read(-1);
  }

  dataPoints() {
    return this.view.data_points.filter((dataPoint) => !this.hidden.has(dataPoint.series));
  }

  /** Returns the visible data points, with their pixel positions relative to the stage. */
  marks() {
    const [size, box, stage] = [this.size, this.svg.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    // A longer caption makes the picture taller, but moves no mark.
    const drawnHeight = this.captions.find((caption) => caption.svg === this.svg)?.drawnHeight;
    const height = drawnHeight ? (box.width * drawnHeight) / this.svg.viewBox.baseVal.width : box.height;
    const locate = (dataPoint) => ({
      dataPoint,
      x: box.left - stage.left + (dataPoint[size][0] * box.width) / 1000,
      y: box.top - stage.top + (dataPoint[size][1] * height) / 1000,
    });
    return this.dataPoints().filter((dataPoint) => dataPoint[size]).map(locate);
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
      this.visit(keys[event.key]);
    }
  }

  /** Shows a mark's tooltip and scrolls to it, since the plot captures the arrow keys. */
  visit(index) {
    this.read(index);
    if (index >= 0) for (const part of [this.tip, this.marker]) part.scrollIntoView({ block: "nearest" });
  }

  /** Shows a mark's tooltip, or hides the tooltip if `index` is -1. */
  read(index) {
    const mark = index < 0 ? undefined : this.marks()[index];
    this.current = index;
    this.marker.classList.toggle("shown", Boolean(mark));
    this.tip.replaceChildren();
    if (!mark) return;
    for (const [column, value] of mark.dataPoint.values.entries()) {
      if (value === null) continue;
      const { name, label, is_percent } = this.view.columns[column];
      const text = name === "seed" ? String(value) : is_percent ? readable(100 * value) + "%" : readable(value);
      this.tip.append(make("span", {}, label), make("b", {}, text));
    }
    Object.assign(this.marker.style, { left: mark.x + "px", top: mark.y + "px" });
    this.tip.style.left = "0";
    const [width, height] = [this.tip.offsetWidth, this.tip.offsetHeight];
    const beside = mark.x > this.stage.clientWidth / 2 ? mark.x - width - 14 : mark.x + 14;
    this.tip.style.left = Math.max(Math.min(beside, this.stage.clientWidth - width), 0) + "px";
    this.tip.style.top = (mark.y > height + 14 ? mark.y - height - 14 : mark.y + 14) + "px";
  }

  /** Returns the SVG as a blob, without the hidden series. */
  picture() {
    const svg = this.svg.cloneNode(true);
    for (const group of svg.querySelectorAll("g")) {
      if (group.style.display === "none" || group.getAttribute("aria-pressed") === "false") group.remove();
      for (const name of ["role", "tabindex", "aria-pressed", "style"]) group.removeAttribute(name);
    }
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  }

  async savePng() {
    const image = make("img", { src: URL.createObjectURL(this.picture()) });
    await image.decode();
    const scale = this.view.png_scales[this.size === "wide" ? 0 : 1];
    const [width, height] = [this.svg.width, this.svg.height].map((side) => Math.ceil(side.baseVal.value * scale - 0.01));
    const canvas = make("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    URL.revokeObjectURL(image.src);
    canvas.toBlob((blob) => save(this.name + ".png", blob));
  }
}
