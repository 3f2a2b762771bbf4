"""Campaigns whose annotators give exactly the answers that a test names."""

from accounts.links import new_secret
from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import work_for
from campaigns.design.candidates import as_shown
from campaigns.lifecycle import close_campaign
from campaigns.team.annotators import start
from tests import make, study

WRONG = range(3, 52, 9)


def answer_all(campaign, answer_of):
    """`answer_of(screen)` gives the fields of a `SentAnswer`."""
    for annotator in campaign.annotators.all():
        start(annotator, {})
        while screens := work_for(annotator).screens:
            for screen in screens:
                save_answer(
                    annotator,
                    SentAnswer(screen.token, new_secret(), 1, **{"seconds": 5, **answer_of(screen)}),
                )
    return campaign


def on_texts(project, sources, outputs, tasks, annotators=1, pictures=False, **settings):
    listing_set = make.listing_set(project, sources, pictures=pictures)
    runs = [make.run(listing_set, name, texts) for name, texts in outputs.items()]
    return study.opened_on(listing_set, runs, tasks, annotators, **settings)


def span(text, words, severity, category=""):
    start = text.index(words)
    return {"start": start, "end": start + len(words), "severity": severity, "category": category}


def wrong_sizes(project, *, pictures=False):
    """Stylish reads better, and writes the wrong size in 6 of 52 listings, which the annotators flag."""
    outputs = {
        "Production": [f"Schuh Leder Modell {n} Größe 41" for n in range(52)],
        "Stylish": [f"Eleganter Lederschuh {n}, Größe {43 if n in WRONG else 41}" for n in range(52)],
    }
    sources = [f"Leather shoe, model {n}, size 41" for n in range(52)]
    campaign = on_texts(project, sources, outputs, ["direct_assessment"], 3, pictures)

    def answer_of(screen):
        (text,) = screen.texts
        if text.endswith("43"):
            return {"answer": {"score": 55}, "critical": [0], "comment": "41 became 43"}
        return {
            "answer": {"score": (90 if "Elegant" in text else 60) + screen.listing.position * len(text) % 7}
        }

    close_campaign(None, answer_all(campaign, answer_of))
    return campaign


SOURCES = ["Oak chair 🪑 size 41", "Lamp <v>new</v>\tboxed", "=Table\nround"]
OUTPUTS = {
    "Alpha": ["🪑 Stuhl 👩‍👩‍👧 Buche Größe 43", 'Lampe <v>neu</v>\t "verpackt" <b>', "=Tisch\neckig, gut"],
    "Beta": ["Stuhl Eiche Größe 41", "Leuchte neu", "-Tisch rund"],
    "Gamma": ["Stuhl Eiche Größe 41", "Leuchte alt", "Tisch"],
}
MARKS = {
    OUTPUTS["Alpha"][0]: [("Größe 43", "critical", "Number or unit"), ("Buche Größe", "minor", "Attribute")],
    as_shown(OUTPUTS["Alpha"][1]): [('"verpackt"', "major", "Term"), ("<v>neu", "source", "Markup")],
    OUTPUTS["Alpha"][2]: [("=Tisch\neckig", "major", "Attribute")],
    "Stuhl Eiche Größe 41": [("Eiche", "minor", "Term")],
    "-Tisch rund": [("rund", "minor", "Term")],
}


def marked(project, pictures=False, **options):
    """Awkward texts, overlapping spans, an omission, a shared translation, a flag and comments."""
    tasks = {"error_spans": {"listing_categories": True, **options}}
    campaign = on_texts(project, SOURCES, OUTPUTS, tasks, pictures=pictures)

    def answer_of(screen):
        (text,) = screen.texts
        errors = [span(text, *mark) for mark in MARKS.get(text, [])]
        if text == "Tisch":
            errors = [{"start": None, "end": None, "severity": "major", "category": "Attribute"}]
        remarks = {"critical": [0], "comment": "=alt?\tIt is <new>"} if text == "Leuchte alt" else {}
        return {"answer": {"errors": errors, "score": 90 - 20 * len(errors)}, **remarks}

    return answer_all(campaign, answer_of)


def post_edited(project, annotators=1, count=4, pictures=False, **settings):
    """Alpha needs one word changed in every second listing. Beta always needs two, in each editor's words."""
    outputs = {
        "Alpha": [f"roter Stuhl Nummer {n} aus {'Buche' if n % 2 else 'Eiche'}" for n in range(count)],
        "Beta": [f"rot Sessel Nummer {n} aus Eiche" for n in range(count)],
    }
    sources = [f"red chair <{n}> of oak & felt" for n in range(count)]
    campaign = on_texts(project, sources, outputs, ["post_editing"], annotators, pictures, **settings)

    def answer_of(screen):
        (text,) = screen.texts
        edit = text.replace("Buche", "Eiche").replace("rot Sessel", f"Roter <{screen.annotator.name[-1]}> &")
        return {
            "answer": {"text": edit},
            "seconds": 3 + screen.listing.position % 3 + (9 if edit != text else 0),
        }

    return answer_all(campaign, answer_of)
