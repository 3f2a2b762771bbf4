# Okabe and Ito's colour-blind-safe palette, then Paul Tol's. static/site/site.css has the same as .sys-N.
SYSTEM_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#999933", "#7b68c8", "#44aa99", "#aa4499", "#a6761d", "#888888",
)  # fmt: skip
