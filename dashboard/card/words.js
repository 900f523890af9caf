// The card's texts, in the reader's language. The server sends the catalogue's entry for each id that these files name.

let catalogue;

export function useCatalogue({ locale, templates }) {
  catalogue = { templates, plurals: new Intl.PluralRules(locale), numbers: new Intl.NumberFormat(locale) };
}

// A value named `count` chooses among plural forms. Of the catalogue's placeholders, {name} and {number:,} work here.
export function words(id, values = {}) {
  const forms = catalogue.templates[id];
  const template = typeof forms === "string" ? forms : forms[catalogue.plurals.select(values.count)];
  return template.replace(/\{(\w+)(:,)?\}/g, (_, name, grouped) => (grouped ? catalogue.numbers.format(values[name]) : values[name]));
}

// Whole sentences, one after another. Empty ones are left out.
export function sentences(...parts) {
  return parts.filter(Boolean).join(words("separator.sentences"));
}
