"""Simple product pictures, for the demo study and the demo project."""

import io
import random

from PIL import Image, ImageDraw

COLOURS = {
    "red": (205, 62, 56), "blue": (52, 106, 186), "green": (74, 142, 88), "yellow": (238, 192, 58),
    "orange": (228, 126, 52), "purple": (128, 84, 168), "brown": (139, 96, 60), "grey": (148, 154, 162),
    "black": (52, 55, 62),
}  # fmt: skip

# A product is strokes on a canvas of 100 by 100: a shape, its paint, its coordinates, and for some shapes a
# radius, angles or a width.
PRODUCTS: dict[str, list[tuple]] = {
    "mug": [
        ("arc", "shade", (54, 38, 84, 70), 270, 90, 6),
        ("box", "main", (24, 28, 70, 84), 8),
        ("oval", "tint", (24, 22, 70, 36)),
        ("oval", "wood", (28, 25, 66, 34)),
        ("box", "tint", (30, 42, 34, 74), 2),
    ],
    "shirt": [
        ("shape", "shade", (36, 18, 22, 24, 10, 42, 23, 50, 32, 38, 68, 38, 77, 50, 90, 42, 78, 24, 64, 18)),
        ("shape", "main", (36, 18, 29, 22, 29, 85, 71, 85, 71, 22, 64, 18)),
        ("oval", "paper", (40, 10, 60, 27)),
        ("box", "tint", (56, 37, 65, 46), 1),
    ],
    "lamp": [
        ("box", "steel", (48, 50, 52, 82), 0),
        ("box", "dark", (34, 80, 66, 86), 3),
        ("shape", "main", (37, 14, 63, 14, 76, 52, 24, 52)),
        ("shape", "tint", (40, 17, 44, 17, 37, 49, 30, 49)),
    ],
    "chair": [
        ("box", "shade", (33, 12, 37, 80), 1),
        ("box", "shade", (63, 12, 67, 80), 1),
        ("box", "main", (33, 15, 67, 23), 1),
        ("box", "main", (33, 29, 67, 34), 1),
        ("box", "main", (33, 39, 67, 44), 1),
        ("shape", "tint", (33, 51, 67, 51, 73, 60, 27, 60)),
        ("box", "main", (27, 60, 73, 64), 0),
        ("box", "main", (27, 62, 32, 88), 1),
        ("box", "main", (68, 62, 73, 88), 1),
    ],
    "bag": [
        ("arc", "shade", (35, 15, 65, 61), 180, 360, 3),
        ("shape", "main", (24, 37, 76, 37, 83, 85, 17, 85)),
        ("shape", "shade", (24, 37, 76, 37, 78, 54, 22, 54)),
        ("box", "gold", (46, 50, 54, 59), 2),
    ],
    "bottle": [
        ("box", "steel", (44, 18, 56, 30), 0),
        ("box", "dark", (42, 10, 58, 20), 3),
        ("box", "main", (35, 26, 65, 87), 9),
        ("box", "tint", (40, 36, 43, 76), 1),
    ],
    "clock": [
        ("oval", "main", (15, 13, 85, 83)),
        ("oval", "paper", (21, 19, 79, 77)),
        ("line", "dark", (36, 38, 50, 48), 3),
        ("line", "dark", (50, 48, 68, 33), 2),
        ("oval", "main", (47, 45, 53, 51)),
        ("box", "dark", (49, 22, 51, 26), 0),
        ("box", "dark", (49, 70, 51, 74), 0),
        ("box", "dark", (24, 47, 28, 49), 0),
        ("box", "dark", (72, 47, 76, 49), 0),
    ],
    "umbrella": [
        ("box", "steel", (49, 11, 51, 78), 1),
        ("arc", "wood", (36, 69, 52, 86), 0, 180, 3),
        ("pie", "main", (12, 16, 88, 84), 180, 360),
        ("pie", "tint", (35, 16, 65, 84), 180, 360),
    ],
    "headphones": [
        ("arc", "main", (21, 16, 79, 92), 180, 360, 6),
        ("box", "main", (15, 50, 29, 82), 6),
        ("box", "main", (71, 50, 85, 82), 6),
        ("box", "dark", (26, 48, 35, 84), 4),
        ("box", "dark", (65, 48, 74, 84), 4),
    ],
    "plant": [
        ("line", "leaf", (50, 60, 50, 30), 2),
        ("oval", "leaf", (43, 10, 57, 36)),
        ("oval", "leaf", (24, 30, 50, 43)),
        ("oval", "leaf", (50, 36, 77, 49)),
        ("oval", "leaf", (31, 46, 50, 55)),
        ("shape", "main", (34, 62, 66, 62, 61, 87, 39, 87)),
        ("box", "shade", (31, 58, 69, 66), 2),
    ],
    "boot": [
        ("box", "main", (26, 18, 54, 80), 2),
        ("box", "main", (26, 58, 82, 82), 11),
        ("box", "shade", (24, 15, 56, 24), 2),
        ("box", "dark", (25, 77, 83, 83), 2),
        ("box", "dark", (25, 80, 43, 87), 1),
        ("box", "tint", (31, 30, 34, 60), 1),
    ],
    "kettle": [
        ("arc", "dark", (31, 15, 69, 71), 180, 360, 4),
        ("shape", "shade", (66, 56, 84, 40, 89, 44, 72, 72)),
        ("oval", "dark", (46, 31, 54, 39)),
        ("pie", "main", (21, 37, 79, 125), 180, 360),
        ("box", "steel", (20, 80, 80, 85), 2),
        ("arc", "tint", (29, 45, 71, 111), 195, 240, 3),
    ],
}

SIDE = 480
# Pillow does not smooth edges, so the picture is drawn larger and scaled down.
SCALE = 9.6


def draw_product(product: str, colour: str, seed: int = 0) -> bytes:
    """A JPEG. The seed varies the backdrop and the product's size and position."""
    rng = random.Random(seed)
    main = COLOURS[colour]
    paper = (rng.randint(240, 250), rng.randint(240, 248), rng.randint(236, 250))
    paints = {
        "main": main,
        "shade": tuple(int(part * 0.78) for part in main),
        "tint": tuple(int(part + (255 - part) * 0.3) for part in main),
        "paper": paper,
        "shadow": tuple(part - 16 for part in paper),
        "dark": (38, 40, 46),
        "steel": (172, 178, 186),
        "wood": (92, 60, 38),
        "gold": (226, 184, 84),
        "leaf": (62, 132, 76),
    }
    canvas = Image.new("RGB", (int(100 * SCALE),) * 2, paper)
    pen = ImageDraw.Draw(canvas)
    zoom, shift = rng.uniform(0.88, 1), rng.uniform(-3, 3)
    for shape, paint, coordinates, *more in [("oval", "shadow", (20, 82, 80, 91)), *PRODUCTS[product]]:
        points = [
            ((value - 50) * zoom + 50 + (shift if axis % 2 == 0 else 0)) * SCALE
            for axis, value in enumerate(coordinates)
        ]
        fill, size = paints[paint], round(more[-1] * zoom * SCALE) if more else 0
        match shape:
            case "box":
                pen.rounded_rectangle(points, size, fill)
            case "oval":
                pen.ellipse(points, fill)
            case "shape":
                pen.polygon(points, fill)
            case "line":
                pen.line(points, fill, size)
            case "arc":
                pen.arc(points, more[0], more[1], fill, size)
            case "pie":
                pen.pieslice(points, more[0], more[1], fill)
    buffer = io.BytesIO()
    canvas.reduce(canvas.width // SIDE).save(buffer, "JPEG", quality=92)
    return buffer.getvalue()
