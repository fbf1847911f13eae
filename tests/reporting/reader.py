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
