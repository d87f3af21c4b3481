// Filters and pages the findings, and expands link targets. The page is readable without this script.
"use strict";

document.documentElement.className = "";

const PAGE_SIZE = 25;
const PRINT_LIMIT = 200;
const form = document.querySelector(".filters");
const findings = [...document.querySelectorAll("#listed > .finding")];
const showMore = document.getElementById("show-more");
const showAll = document.getElementById("show-all");
const texts = new Map();
let matching = findings;
let limit = PAGE_SIZE;

function textOf(finding) {
  if (!texts.has(finding)) texts.set(finding, finding.textContent.toLowerCase());
  return texts.get(finding);
}

function filter() {
  const words = form.elements.text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const choices = [...form.querySelectorAll("select")].filter((select) => select.value);
  matching = findings.filter(
    (finding) =>
      choices.every((select) => finding.dataset[select.name] === select.value) &&
      words.every((word) => textOf(finding).includes(word)),
  );
  show(PAGE_SIZE);
}

function show(count) {
  limit = Math.min(count, matching.length);
  const shown = new Set(matching.slice(0, limit));
  for (const finding of findings) {
    finding.hidden = !shown.has(finding);
    // A row is compact only while the first row of its problem is shown.
    if (finding.dataset.lead) finding.classList.toggle("follows", shown.has(document.getElementById(finding.dataset.lead)));
  }
  document.getElementById("listed").hidden = !limit;
  showMore.hidden = showAll.hidden = limit === matching.length;
  document.getElementById("shown").textContent = describe();
}

function describe() {
  if (!matching.length) return "No finding matches these filters.";
  const [shown, matches, all] = [limit, matching.length, findings.length].map((n) => n.toLocaleString("en"));
  return `Showing ${shown} of ${matches}${matches === all ? "" : ` that match, out of ${all}`}.`;
}

function expandList(count) {
  const next = matching[limit];
  show(count);
  next.querySelector("summary").focus();
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches("details")) return;
  if (target.hidden) {
    if (!matching.includes(target)) clear();
    show(Math.max(limit, matching.indexOf(target) + 1));
  }
  for (let part = target; part; part = part.parentElement.closest("details")) part.open = true;
  target.scrollIntoView();
  target.querySelector("summary").focus();
}

function clear() {
  for (const field of form.querySelectorAll("input, select")) field.value = "";
  filter();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("reset", clear);
  form.addEventListener("submit", (event) => event.preventDefault());
  showMore.addEventListener("click", () => expandList(limit + 4 * PAGE_SIZE));
  showAll.addEventListener("click", () => expandList(Infinity));
  // On back or forward navigation, the browser restores the fields after this script has run.
  addEventListener("pageshow", () => {
    filter();
    reveal(location.hash);
  });
  addEventListener("beforeprint", () => show(Math.max(limit, PRINT_LIMIT)));
  filter();
} else {
  reveal(location.hash);
}

// Clicking a link to the current hash fires no hashchange event.
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) reveal(location.hash);
});

for (const button of document.querySelectorAll(".copy")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  });
}
