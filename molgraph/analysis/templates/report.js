"use strict";
const cards = [...document.querySelectorAll("article")];
const [filters, shown, pending, save, clear] =
  ["filters", "shown", "pending", "save", "clear"].map((id) => document.getElementById(id));

function applyFilters() {
  const wanted = [...new FormData(filters)].filter(([, value]) => value);
  const has = (card, [name, value]) => (name === "flag" ? card.dataset.flag.split(" ") : [card.dataset[name]]).includes(value);
  for (const card of cards) card.hidden = !wanted.every((filter) => has(card, filter));
  shown.value = `${cards.filter((card) => !card.hidden).length} of ${cards.length}`;
}

// Verdicts wait in the browser's storage, so that closing the page loses none. They go by the drawing's box as well as
// its id, which another extraction may give to another drawing, and are not offered again once the lake has a newer one.
const keyOf = (card) => ["molgraph", document.body.dataset.lake, card.id, card.dataset.box, card.dataset.judged].join(" ");
const verdicts = new Map();

function setVerdict(card, given) {
  if (given) verdicts.set(card, given);
  else verdicts.delete(card);
  for (const button of card.querySelectorAll("button")) button.ariaPressed = String(button.value === given?.verdict);
  card.querySelector("fieldset").hidden = given?.verdict !== "correct";
  pending.hidden = !verdicts.size;
  save.textContent = `Save ${verdicts.size} verdict${verdicts.size === 1 ? "" : "s"}`;
  remember((storage) => (given ? storage.setItem(keyOf(card), JSON.stringify(given)) : storage.removeItem(keyOf(card))));
}

function remember(action) {
  try {
    return action(localStorage);
  } catch {
    // A sandboxed frame, as in MLflow, has no storage. Leaving the page then needs a confirmation.
    onbeforeunload = (event) => void (verdicts.size && event.preventDefault());
  }
}

function download() {
  const rows = [...verdicts].map(([card, { verdict, smiles, label = card.dataset.label }]) => {
    const newLabel = label === card.dataset.label ? "" : label || "-";
    const isOnlyLabel = newLabel && smiles === card.dataset.smiles;
    return [card.id, isOnlyLabel ? "accept" : verdict, smiles, newLabel, ...card.dataset.box.split(" ")];
  });
  const line = (cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",") + "\r\n";
  const file = new Blob([["structure_id", "verdict", "smiles", "new_label", "x0", "y0", "x1", "y1"], ...rows].map(line));
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
}

for (const card of cards) {
  const [smiles, label] = card.querySelectorAll("input");
  const give = (verdict) => (verdict === "correct"
    ? { verdict, smiles: smiles.value.trim(), label: label.value.trim() }
    : { verdict, smiles: verdict === "accept" ? card.dataset.smiles : "" });
  const stored = remember((storage) => JSON.parse(storage.getItem(keyOf(card))));
  smiles.value = stored?.verdict === "correct" ? stored.smiles : card.dataset.smiles;
  label.value = stored?.label ?? card.dataset.label;
  if (stored) setVerdict(card, stored);
  smiles.oninput = label.oninput = () => setVerdict(card, give("correct"));
  for (const button of card.querySelectorAll("button")) {
    button.onclick = () => {
      setVerdict(card, button.ariaPressed === "true" ? null : give(button.value));
      smiles.focus();
    };
  }
}

for (const link of document.querySelectorAll("dd a")) {
  if (!document.getElementById(link.hash.slice(1))) link.replaceWith(link.text);
}
filters.onchange = applyFilters;
save.onclick = download;
clear.onclick = () => {
  if (confirm("Forget the verdicts on this page? Those that molgraph correct has stored stay in the lake.")) {
    for (const card of [...verdicts.keys()]) setVerdict(card, null);
  }
};
applyFilters();
