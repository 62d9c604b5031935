// Every page works without this. It adds refreshing, shortcuts, local times and the choice of theme.
"use strict";

const root = document.documentElement;
const TIME = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const TIME_STYLES = {
  time: TIME,
  seconds: { ...TIME, second: "2-digit" },
  day: { ...TIME, weekday: "short" },
  full: { ...TIME, second: "2-digit", year: "numeric", month: "short", day: "numeric" },
};
const PATIENCE_MS = 15000;

if (localStorage.theme) root.dataset.theme = localStorage.theme; // before the first paint

function switchTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
  if (root.dataset.theme === preferred) localStorage.removeItem("theme");
  else localStorage.theme = root.dataset.theme;
}

function localiseTimes(page) {
  for (const [style, options] of Object.entries(TIME_STYLES)) {
    const format = new Intl.DateTimeFormat(undefined, options);
    for (const time of page.querySelectorAll(`time[data-style="${style}"]`)) {
      time.textContent = format.format(new Date(time.dateTime));
    }
  }
}

// A link's secret is in the fragment, which no server sees. It must not stay in the history either.
function takeLink() {
  const field = document.getElementById("token");
  if (!field || !location.hash.startsWith("#tuc")) return;
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  document.getElementById("linked").hidden = false;
}

function isTyping() {
  return document.activeElement?.matches("input, select, textarea");
}

function searchOnSlash(event) {
  if (event.key === "Escape" && isTyping()) document.activeElement.blur();
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || isTyping()) return;
  const field = document.querySelector("main [data-search]") ?? document.querySelector("[data-search]");
  if (!field) return;
  event.preventDefault();
  field.focus();
  field.select();
}

function lightArrows(event) {
  const box = event.target.closest?.("[data-box]")?.dataset.box;
  for (const arrow of document.querySelectorAll("[data-ends]")) {
    arrow.classList.toggle("lit", arrow.dataset.ends.split(" ").includes(box));
  }
}

// The focus and whatever was unfolded or scrolled stay as they were.
function replace(old, fresh) {
  for (const details of old.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  const twin = (element) => {
    const href = element.getAttribute("href");
    const alike = href ? `[href="${CSS.escape(href)}"]` : element.localName;
    return fresh.querySelectorAll(alike)[[...old.querySelectorAll(alike)].indexOf(element)];
  };
  const focused = old === document.activeElement ? fresh : twin(document.activeElement);
  const scrolled = [...old.querySelectorAll("nav, pre, .scrolls")]
    .filter((element) => element.scrollLeft || element.scrollTop)
    .map((element) => [twin(element), element.scrollLeft, element.scrollTop]);
  old.replaceWith(fresh);
  focused?.focus({ preventScroll: true });
  for (const [element, left, top] of scrolled) element?.scrollTo(left, top);
}

function show(request) {
  if (request.status && new URL(request.responseURL).pathname !== location.pathname) {
    location.reload(); // the session has ended
    return;
  }
  const page = [200, 404].includes(request.status) ? request.response : null;
  document.getElementById("stale").hidden = Boolean(page);
  if (!page || isTyping() || !getSelection().isCollapsed) return;
  localiseTimes(page);
  for (const old of document.querySelectorAll("[data-live]")) replace(old, page.getElementById(old.id));
}

function refreshLater() {
  const seconds = document.querySelector("main")?.dataset.refresh;
  if (seconds) setTimeout(refresh, seconds * 1000);
}

function refresh() {
  if (document.hidden) {
    document.addEventListener("visibilitychange", refresh, { once: true });
    return;
  }
  // Unlike fetch, this parses the reply itself, so no string is ever turned into markup here.
  const request = new XMLHttpRequest();
  request.open("GET", location.pathname + location.search);
  request.setRequestHeader("X-Trueup-Refresh", "1");
  request.responseType = "document";
  request.timeout = PATIENCE_MS;
  request.addEventListener("loadend", () => {
    try {
      show(request);
    } finally {
      refreshLater();
    }
  });
  request.send();
}

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme")?.addEventListener("click", switchTheme);
  document.querySelector(".box.focus")?.scrollIntoView({ block: "nearest", inline: "center" });
  localiseTimes(document);
  takeLink();
  refreshLater();
});
addEventListener("hashchange", takeLink);
addEventListener("keydown", searchOnSlash);
addEventListener("pointerover", lightArrows);
addEventListener("focusin", lightArrows);
