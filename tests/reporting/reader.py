"""What a reader has before them, as an expression for either browser."""

VIEW = """({
    section: location.hash,
    top: Math.round(scrollY),
    menus: [...document.querySelectorAll("select")].map(menu => menu.value),
    hidden: [...document.querySelectorAll("[aria-pressed=false]")].map(chip => chip.textContent),
    unfolded: [...document.querySelectorAll("details")].map(details => details.open),
    sideways: [...document.querySelectorAll(".scroll")].map(box => Math.round(box.scrollLeft)),
    classes: [...document.querySelectorAll("tr.class th, #class h3")].map(e => e.textContent),
})"""

# A promise of the view, once the browser has painted and the history's entry describes the page.
SETTLED_VIEW = f"""(async () => {{
    const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    const alike = (a, b) => JSON.stringify(a) === JSON.stringify(b);
    function isNoted() {{
        if (document.readyState !== "complete" || !history.state?.place) return false;
        const {{ place, unfolded }} = history.state;
        const section = document.getElementById(place.section) ?? document.body;
        const {{ top, height }} = section.getBoundingClientRect();
        return Math.abs(top + place.fraction * height) < 1 && alike(unfolded, {VIEW}.unfolded);
    }}
    const deadline = Date.now() + 30000;
    do {{
        if (Date.now() > deadline) throw new Error("The page and its history entry differ.");
        await painted();
    }} while (!isNoted());
    return {VIEW};
}})()"""
