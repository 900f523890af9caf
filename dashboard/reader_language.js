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

// Tabs are known by their labels, so a new language would open the first one.
const tabLists = () => [...document.querySelectorAll('[role="tablist"]')].map((list) => [...list.querySelectorAll('[role="tab"]')]);
const isOpen = (tab) => tab.getAttribute("aria-selected") === "true";
if (before && before.language !== settings.language) {
  settings.openTabs = tabLists().map((tabs) => ({ index: tabs.findIndex(isOpen), label: tabs.find(isOpen)?.textContent }));
}
const reopenTabs = () => {
  const { openTabs } = window.triageLanguage;
  if (!openTabs || document.querySelector('[data-test-script-state="running"]')) return;
  tabLists().forEach((tabs, position) => {
    const was = openTabs[position], tab = tabs[was?.index];
    if (!tab || isOpen(tab) || tab.textContent === was.label) return;
    was.label = tab.textContent;
    tab.click();
  });
};

// Streamlit's own text: see streamlit_text.py. Only values change, since React must keep its nodes.
const replaced = (window.triageReplaced ??= new Map());
const replaceText = () => {
  for (const node of replaced.keys()) if (!(node.ownerElement ?? node).isConnected) replaced.delete(node);
  for (const [selector, attribute, pairs] of window.triageLanguage.replacements) {
    for (const element of document.querySelectorAll(selector)) {
      for (const node of attribute ? [element.getAttributeNode(attribute)] : textsIn(element)) {
        const english = node?.nodeValue, pair = english && pairs.find(([pattern]) => english.match(pattern));
        const text = pair && english.replace(new RegExp(pair[0]), pair[1]);
        if (!pair || text === english || replaced.get(node)?.text === english) continue;
        node.nodeValue = text;
        replaced.set(node, { english, text });
      }
    }
  }
};
const textsIn = (node) => (node.nodeType === Node.TEXT_NODE ? [node] : [...node.childNodes].flatMap(textsIn));
for (const [node, { english, text }] of replaced) if (node.nodeValue === text) node.nodeValue = english;
replaced.clear();
replaceText();

if (!before) {
  const changes = { subtree: true, childList: true, characterData: true };
  const attributeFilter = ["placeholder", "aria-label", "aria-selected", "data-test-script-state"];
  new MutationObserver(() => (replaceText(), reopenTabs())).observe(document.body, { ...changes, attributeFilter });
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => delete window.triageLanguage.openTabs, true);
}
