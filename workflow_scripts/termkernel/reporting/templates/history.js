// Each history entry keeps what the reader saw there, so that Back and Forward return to it.

// Browsers refuse more than about ten changes to the history in a second.
const MILLISECONDS_BETWEEN_SAVES = 200;

const scrollers = () => $$(".scroll, pre");

/** As a fraction of a section, which still finds the place if the window's width has changed. */
function currentPlace() {
  const section = $$("section").findLast((each) => each.getBoundingClientRect().top <= 0);
  const { top, height } = (section ?? document.body).getBoundingClientRect();
  return { section: section?.id, fraction: -top / height };
}

function scrollToPlace({ section, fraction }) {
  const { top, height } = (document.getElementById(section) ?? document.body).getBoundingClientRect();
  scrollTo(0, Math.round(scrollY + top + fraction * height));
}

function remember() {
  if (printing) return;
  history.replaceState({
    of: json.length,
    state,
    unfolded: $$("details").map((details) => details.open),
    scrolled: scrollers().map((box) => [box.scrollLeft, box.scrollTop]),
    place: currentPlace(),
  }, "");
}

/** The choices set the page's height, so they come before the place. */
function restore(entry) {
  // A page that has been written anew may have other methods and classes.
  if (entry.of === json.length) {
    Object.assign(state, entry.state);
    $$("details").forEach((details, place) => (details.open = entry.unfolded[place]));
    draw();
    scrollers().forEach((box, place) => box.scrollTo(...(entry.scrolled[place] ?? [0, 0])));
  }
  scrollToPlace(entry.place);
}

/** A jump that is no link's gets an entry too. */
function jump(move) {
  remember();
  history.pushState(null, "");
  move();
  remember();
}

function followHistory() {
  // The browser would scroll before the page is drawn and unfolded.
  history.scrollRestoration = "manual";
  let pending = null;
  function rememberSoon() {
    pending ??= setTimeout(() => {
      pending = null;
      remember();
    }, MILLISECONDS_BETWEEN_SAVES);
  }
  const arrive = () => (history.state?.place ? restore(history.state) : rememberSoon());

  // Until then, a picture may lack its height.
  addEventListener("load", () => {
    arrive();
    addEventListener("popstate", arrive);
    for (const type of ["scroll", "toggle"]) addEventListener(type, rememberSoon, { capture: true });
    addEventListener("click", ({ target }) => target.closest("a") && remember());
    addEventListener("beforeunload", remember);
  });
}
