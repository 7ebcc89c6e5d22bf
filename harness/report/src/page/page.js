// Hides the rows, failures and plots that the filters leave out.

/**
 * @param {string | undefined} list A space-separated list of words.
 * @param {string} word The word to look for. The empty string matches any list.
 * @returns {boolean}
 */
function lists(list, word) {
  return word === "" || list === undefined || list.split(" ").includes(word);
}

/**
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function apply(form) {
  const values = new FormData(form);
  const [builtin, family, device] = ["builtin", "family", "device"].map((name) =>
    String(values.get(name)).trim(),
  );
  /** @type {NodeListOf<HTMLElement>} */
  const elements = document.querySelectorAll("[data-name], [data-device]");
  for (const element of elements) {
    const own = element.dataset;
    const fails = own.failing !== "" && lists(own.failing, device);
    element.hidden = !(
      (own.name === undefined || own.name.includes(builtin.toLowerCase())) &&
      lists(own.family, family) &&
      lists(own.device, device) &&
      (fails || !values.has("failing"))
    );
  }
}

for (const form of document.forms) {
  form.addEventListener("input", () => apply(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  // Apply the filters at once, as a browser may have restored the values of an earlier visit.
  apply(form);
}
