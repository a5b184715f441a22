// Runs in the visitor's tab. See tab.py.

const SECRET = "edufair tab";
const DOWNLOADS = '[data-testid="stDownloadButton"] button';
const LINKS = '[data-testid="stPageLink-NavLink"]';
const AT_REST = '[data-test-script-state="notRunning"]';
const ECHO = '.st-key-tab [data-testid="stHtml"]';
const IN_PROGRESS = '[data-testid="stProgress"], [data-testid="stSkeleton"]';
// A progress bar or a button can take a moment to appear after the page has come to rest.
const POLLS_BEFORE_GIVING_UP = 60;

function secret() {
  const fresh = crypto.getRandomValues(new Uint32Array(6)).join("-");
  try {
    sessionStorage.setItem(SECRET, sessionStorage.getItem(SECRET) ?? fresh);
    return sessionStorage.getItem(SECRET);
  } catch {
    // With storage switched off in the browser, a reload starts afresh.
    return fresh;
  }
}

// The click that takes the focus from a field also sends its text. A download would be made from
// the choices before it, and another page would drop it. So such a click waits until the page has
// been drawn again, which the server shows by echoing a stamp that was sent after the text.
// The function that is returned gives up the wait.
function clickWhenPageIsCurrent(kind, clicked, stamp) {
  const label = clicked.textContent;
  let misses = 0;
  clicked.ariaBusy = "true";
  function stop() {
    clearInterval(timer);
    clicked.ariaBusy = null;
  }
  const timer = setInterval(() => {
    const heard = Number(document.querySelector(ECHO)?.textContent);
    if (!(heard >= stamp && document.querySelector(AT_REST))) return;
    const target = [...document.querySelectorAll(kind)].find((own) => own.textContent === label);
    misses = document.querySelector(IN_PROGRESS) ? 0 : misses + 1;
    if (target || misses > POLLS_BEFORE_GIVING_UP) stop();
    target?.click();
  }, 50);
  return stop;
}

export default function ({ setStateValue }) {
  let typed = false;
  let stopWaiting;

  function noteTyping() {
    typed = true;
  }

  function hold(event) {
    if (!event.isTrusted) return;
    const kind = [DOWNLOADS, LINKS].find((own) => event.target.closest(own));
    const inNewTab = event.ctrlKey || event.metaKey;
    if (kind === LINKS) stopWaiting?.();
    if (kind === DOWNLOADS || (kind === LINKS && typed && !inNewTab)) {
      event.preventDefault();
      event.stopPropagation();
      const clicked = event.target.closest(kind);
      // A second click would give the file twice.
      if (clicked.ariaBusy) return;
      const stamp = Date.now();
      setTimeout(() => setStateValue("stamp", stamp));
      stopWaiting = clickWhenPageIsCurrent(kind, clicked, stamp);
    }
    typed = false;
  }

  document.addEventListener("input", noteTyping, true);
  document.addEventListener("click", hold, true);
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  setStateValue("identity", { secret: secret(), reloaded });
  return () => {
    document.removeEventListener("input", noteTyping, true);
    document.removeEventListener("click", hold, true);
  };
}
