"use strict";
document.body.classList.add("scripted");

const LONG_TEXT = 24;
const LONG_WORD = 18;
const BROAD_NUMBER = 14;
// Brackets, a comma and a space are about this many characters narrower than four digits.
const NARROW_MARKS = 1.6;
const byText = new Intl.Collator("en", { numeric: true }).compare;

function dataRows(body) {
  return [...body.rows].filter((row) => !row.classList.contains("section"));
}

// Rows stay in their sections. In a column of numbers, those that have none come last.
function sort(table, heading) {
  const cells = [...table.tBodies].flatMap(dataRows).map((row) => row.cells[heading.cellIndex]);
  const isNumeric = cells.some((cell) => "sort" in cell.dataset);
  const before = heading.ariaSort;
  const descending = before ? before === "ascending" : isNumeric;
  const sign = descending ? -1 : 1;
  const compare = (a, b) => {
    if (!isNumeric) return sign * byText(a.textContent, b.textContent);
    const lacking = ("sort" in b.dataset) - ("sort" in a.dataset);
    return lacking || sign * (a.dataset.sort - b.dataset.sort) || 0;
  };
  for (const cell of cells.sort(compare)) cell.closest("tbody").append(cell.parentElement);
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
}

// The intervals of a column take the same room, so that the values before them line up.
function alignIntervals(table) {
  const intervals = [...table.querySelectorAll(".interval")];
  const longest = [];
  const column = (interval) => interval.parentElement.cellIndex;
  for (const each of intervals) {
    longest[column(each)] = Math.max(longest[column(each)] ?? 0, each.textContent.length);
  }
  for (const each of intervals) each.style.minWidth = `${longest[column(each)] - NARROW_MARKS}ch`;
}

// A name such as droid_gpt-5 then breaks between its parts before it breaks within one.
function allowBreaks(cell) {
  for (const text of [...cell.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)) {
    const parts = text.data.split(/(?<=[_/])(?![_/])/);
    text.replaceWith(...parts.flatMap((part) => [document.createElement("wbr"), part]).slice(1));
  }
}

function prepare(table) {
  table.classList.add("prepared");
  alignIntervals(table);
  const headings = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  for (const heading of headings.filter((each) => each.textContent)) {
    const button = document.createElement("button");
    if (heading.dataset.name !== heading.textContent) {
      heading.dataset.spanned = "";
      button.dataset.spanner = heading.dataset.name.slice(0, -heading.textContent.length - 2);
    }
    const words = heading.textContent.split(" ");
    heading.classList.toggle("long", words.some((word) => word.length > LONG_WORD));
    if (heading.classList.contains("long")) allowBreaks(heading);
    button.append(...heading.childNodes);
    heading.append(button);
  }
  for (const row of [...table.tBodies].flatMap(dataRows)) {
    for (const cell of row.cells) {
      cell.dataset.name = headings[cell.cellIndex].dataset.name;
      const pieces = cell.querySelector(".interval") ? [...cell.children] : [cell];
      const length = Math.max(...pieces.map((piece) => piece.textContent.length));
      if (cell.classList.contains("number")) cell.classList.toggle("broad", length > BROAD_NUMBER);
      else cell.classList.toggle("long", length > LONG_TEXT);
      if (cell.classList.contains("long")) allowBreaks(cell);
    }
  }
}

function fitTables() {
  const all = [...document.querySelectorAll(".table")];
  const boxes = all.filter((box) => !box.closest("details:not([open])"));
  for (const box of boxes) box.querySelectorAll("table:not(.prepared)").forEach(prepare);
  for (const box of boxes) box.classList.remove("stacked", "cards");
  // First every interval goes under its value, and if that is not enough the rows become cards.
  const isTooWide = (box) => box.firstElementChild.offsetWidth > box.clientWidth + 1;
  const tooWide = boxes.filter(isTooWide);
  for (const box of tooWide) box.classList.add("stacked");
  for (const box of tooWide.filter(isTooWide)) box.classList.replace("stacked", "cards");
}

// What lies behind a number opens over the table, so that the reader keeps their place.
function showBehind(event) {
  const link = event.target.closest('a[href^="#"]');
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!target?.classList.contains("behind")) return;
  event.preventDefault();
  const [summary, ...content] = target.cloneNode(true).childNodes;
  const dialog = document.createElement("dialog");
  const title = document.createElement("b");
  title.append(...summary.childNodes);
  dialog.innerHTML = '<form method="dialog"><button>Close</button></form>';
  dialog.append(title, ...content);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (click) => click.target.closest("a") && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  fitTables();
}

fitTables();
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== fittedWidth) fitTables();
  fittedWidth = innerWidth;
});
document.addEventListener("toggle", fitTables, true);
document.addEventListener("click", showBehind);
document.addEventListener("click", (event) => {
  const heading = event.target.closest("th[scope=col]");
  if (heading) sort(heading.closest("table"), heading);
});
