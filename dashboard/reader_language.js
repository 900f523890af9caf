// The browser's side of reader_language.py, which defines `settings`. It runs again whenever they change.
// Streamlit drops a script that holds a less-than sign.
const before = window.triageLanguage;
window.triageLanguage = settings;
document.documentElement.lang = settings.language;
if (settings.cookie && settings.cookie !== before?.cookie) {
  document.cookie = `${settings.cookie}; path=/; max-age=31536000; samesite=lax`;
}

const withLanguage = (address) => {
  const url = new URL(address, location), { inAddress, language } = window.triageLanguage;
  if (inAddress && url.origin === location.origin) url.searchParams.set("lang", language);
  return url.href;
};
if (settings.inAddress) history.replaceState(history.state, "", withLanguage(location.href));

if (!before) {
  const push = history.pushState;
  history.pushState = (state, title, address) => push.call(history, state, title, withLanguage(address));
  for (const type of ["pointerdown", "focusin", "click"]) {
    addEventListener(type, (event) => {
      const link = event.composedPath().find((each) => each.matches?.("a[href]:not([download], [href^='#'])"));
      if (link && window.triageLanguage.inAddress) link.href = withLanguage(link.href);
    }, true);
  }
}
