const faults = [];

// On paper nothing scrolls, so a formula that is too wide shrinks.
function fitFormulas() {
  for (const formula of document.querySelectorAll("mjx-container > svg")) {
    let block = formula.parentElement.parentElement;
    while (getComputedStyle(block).display === "inline") block = block.parentElement;
    const [room, width] = [block.clientWidth, formula.getBoundingClientRect().width];
    if (width > room) formula.parentElement.style.fontSize = `${(98 * room) / width}%`;
  }
}

// Or a full stop could begin a line of its own.
function keepPunctuation() {
  for (const formula of document.querySelectorAll("mjx-container:not([display])")) {
    const text = formula.nextSibling;
    if (text?.nodeType !== Node.TEXT_NODE || !/^[.,;:?)]/.test(text.data)) continue;
    const together = Object.assign(document.createElement("span"), { style: "white-space: nowrap" });
    text.splitText(1);
    formula.before(together);
    together.append(formula, text);
  }
}

window.MathJax = {
  tex: {
    inlineMath: [["$", "$"], ["\\(", "\\)"]],
    packages: { "[-]": ["noundefined", "noerrors"] },
    formatError(jax, error) {
      faults.push(`${error.message}, in $${jax.latex.trim()}$`);
      return jax.formatError(error);
    },
  },
  svg: { fontCache: "global" },
  options: { enableMenu: false, enableAssistiveMml: false },
  startup: {
    pageReady: () =>
      MathJax.startup
        .defaultPageReady()
        .then(fitFormulas)
        .then(keepPunctuation)
        .catch((error) => faults.push(error.message)) // or printing would wait for ever
        .finally(() => (document.body.dataset.ready = "")),
  },
};
