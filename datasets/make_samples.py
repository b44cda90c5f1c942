"""Writes recipes.csv and iris.csv. Run it from this folder; the seed is fixed, so the files do not change."""

import csv
import math
import random
from pathlib import Path

# English, Portuguese, and the tags that the word brings.
DISHES = [
    ("soup", "sopa", {"soup"}),
    ("broth", "caldo", {"soup", "quick"}),
    ("salad", "salada", {"quick"}),
    ("omelette", "omelete", {"breakfast", "quick", "animal"}),
    ("pie", "torta", {"baked", "animal"}),
    ("roast", "assado", {"baked"}),
    ("stew", "ensopado", set()),
]
SWEETS = [
    ("cake", "bolo", {"dessert", "baked", "animal"}),
    ("pudding", "pudim", {"dessert", "animal"}),
    ("sorbet", "sorvete", {"dessert"}),
    ("porridge", "mingau", {"breakfast", "quick"}),
]
SAVOURY = [
    ("lentil", "lentilha", set()),
    ("pumpkin", "abóbora", set()),
    ("mushroom", "cogumelo", set()),
    ("cheese", "queijo", {"animal"}),
    ("chicken", "frango", {"meat"}),
    ("beef", "carne", {"meat"}),
    ("prawn", "camarão", {"seafood"}),
]
FRUIT = [("lemon", "limão", set()), ("apple", "maçã", set()), ("coconut", "coco", set())]
SEASONING = [("chilli", "pimenta", {"spicy"}), ("garlic", "alho", set()), ("parsley", "salsa", set())]
TOPPING = [("cinnamon", "canela", set()), ("honey", "mel", {"animal"}), ("mint", "hortelã", set())]
ADVICE = [
    ("Serve at once.", "Sirva na hora."),
    ("It keeps for two days.", "Dura dois dias."),
    ("Enough for four.", "Rende quatro porções."),
    ("Better the next day.", "Fica melhor no dia seguinte."),
]
TAGS = ["baked", "breakfast", "dessert", "meat", "quick", "seafood", "soup", "spicy", "vegan", "vegetarian"]


def recipe(number: int, chance: random.Random) -> dict[str, object]:
    menus = (SWEETS, FRUIT, TOPPING) if chance.random() < 0.3 else (DISHES, SAVOURY, SEASONING)
    dish, main, extra = (chance.choice(menu) for menu in menus)
    tags = dish[2] | main[2] | extra[2]
    if not tags & {"meat", "seafood"}:
        tags |= {"vegetarian"} if "animal" in tags else {"vegetarian", "vegan"}
    advice, language = chance.choice(ADVICE), chance.choice(["en", "en", "pt"])
    english = f"{main[0].capitalize()} {dish[0]} with {extra[0]}. {advice[0]}"
    portuguese = f"{dish[1].capitalize()} de {main[1]} com {extra[1]}. {advice[1]}"
    noise = 1.3 if language == "en" else 2.0  # the simulated classifier is worse in Portuguese
    scores = {tag: round(1 / (1 + math.exp(-chance.gauss(2 if tag in tags else -3, noise))), 3) for tag in TAGS}
    return {
        "id": number,
        "language": language,
        "year": chance.choice([2022, 2023, 2024]),
        "text": english if language == "en" else portuguese,
        "tags": "|".join(tag for tag in TAGS if tag in tags),
        "predicted": "|".join(tag for tag in TAGS if scores[tag] >= 0.5),
        **{f"score_{tag}": score for tag, score in scores.items()},
    }


def write(name: str, rows: list[dict[str, object]]) -> None:
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    seeded = random.Random(1)
    write("recipes.csv", [recipe(number, seeded) for number in range(1, 241)])
    cells = (
        [("setosa",) * 2] * 16
        + [("versicolor",) * 2] * 11
        + [("versicolor", "virginica")] * 7
        + [("virginica",) * 2] * 11
    )
    seeded.shuffle(cells)
    write(
        "iris.csv",
        [
            {"flower": f"f{place + 1:02}", "actual": actual, "predicted": guess}
            for place, (actual, guess) in enumerate(cells)
        ],
    )
