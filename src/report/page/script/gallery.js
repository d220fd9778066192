// Makes the board gallery interactive: selecting a cell, and enlarging a board.

async function addGallery(gallery) {
  const selections = await unpack(gallery.dataset.packed);
  const [packed, parts] = [gallery.dataset.pictures.split(" "), []];
  const inline = [...gallery.querySelectorAll(".board")].map((board) => board.innerHTML);
  const dialog = make("dialog", { onclick: (event) => event.target === dialog && dialog.close() });
  document.body.append(dialog);

  async function picture([part, position]) {
    const { pieces, pictures } = await (parts[part] ??= unpack(packed[part]));
    return pictures[position].map(([first, end]) => pieces.slice(first, end).join("")).join("");
  }

  function command(label, text) {
    const words = text.split(" ").flatMap((word) => [" ", make("span", {}, word)]).slice(1);
    return [make("p", { className: "note" }, label), make("pre", { className: "command" }, ...words)];
  }

  function card({ heading, length, run, play }, svg) {
    const board = make("div", { className: "board", innerHTML: svg });
    if (!svg) board.append(make("p", { className: "note" }, "Its picture would make this page too large."));
    const caption = make("figcaption", {}, make("strong", {}, heading), ": " + length);
    const commands = make("div", { className: "commands" }, ...command("Its mean", run), ...command("One game on it", play));
    return make("figure", {}, caption, board, commands);
  }

  let wanted;
  async function show(index) {
    const { note, boards } = (wanted = selections[index]);
    const pictures = await Promise.all(boards.map((board, position) => (board.picture ? picture(board.picture) : index === 0 ? inline[position] : "")));
    if (wanted !== selections[index]) return;
    const cards = boards.map((board, position) => card(board, pictures[position]));
    for (const [position, board] of boards.entries()) {
      if (!pictures[position]) continue;
      const frame = Object.assign(cards[position].querySelector(".board"), { role: "button", ariaLabel: `Enlarge: ${board.heading}` });
      pressable(frame, () => {
        dialog.replaceChildren(button("Close", () => dialog.close()), card(board, pictures[position]));
        dialog.showModal();
      });
    }
    gallery.querySelector(".among").textContent = note;
    gallery.querySelector(".boards").replaceChildren(...cards);
  }

  if (selections.length > 1) gallery.prepend(make("div", { className: "tools" }, chooser(selections.map((it) => it.choice), 0, show)));
  await show(0);
}
