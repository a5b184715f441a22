// Escape backs out of a list. Left to Streamlit, it would also empty a box that can be cleared.

const CLEARABLE = '.stSelectbox:has(button[aria-label*="clear" i]) [role="combobox"]';

function backOut(event) {
  if (event.key !== "Escape" || !event.target.matches(CLEARABLE)) return;
  event.stopPropagation();
  event.target.blur();
}

export default function () {
  document.addEventListener("keydown", backOut, true);
  return () => document.removeEventListener("keydown", backOut, true);
}
