// The entry point: adds the theme switch, and initialises the tables, plots and gallery.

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
