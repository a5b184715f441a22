// Opens each page and lesson at its top, and closes the menu where it covers the page.

const MENU_CHOICES = '.st-key-menu a, [data-testid="stLogoLink"]';
const CLOSE_MENU = '[data-testid="stSidebarCollapseButton"] button';
const MENU_COVERS_PAGE = "(max-width: 767.98px)";

function toTop() {
  document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
}

function watch() {
  let address = location.pathname + location.search;
  // Streamlit changes the address without an event, but never without redrawing the page.
  new MutationObserver(() => {
    if (address === location.pathname + location.search) return;
    address = location.pathname + location.search;
    toTop();
  }).observe(document.body, { childList: true, subtree: true });
  document.addEventListener("click", (event) => {
    if (event.target.closest(MENU_CHOICES) && matchMedia(MENU_COVERS_PAGE).matches) {
      document.querySelector(CLOSE_MENU)?.click();
    }
  });
  return { requests: 0 };
}

// `data` counts how often the server has asked for the top of the page.
export default function ({ data }) {
  const seen = (window.edufairArrival ??= watch());
  if (data.requests > seen.requests) toTop();
  seen.requests = data.requests;
}
