import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translation.engines.base import MAX_TOKENS, Hypothesis, Link, Pair, Sentence, TrainingData
from translation.engines.copy_through import carry_over
from translation.engines.text import TextPipeline, parts, prepare, tokenize
from translation.engines.tokenise import normalize, split_words

# Model-written.
PAIRS = [
    Pair("A dog is in the park.", "Ein Hund ist im Park."),
    Pair("The dog has a toy (red).", "Der Hund hat ein Spielzeug (rot)."),
    Pair('A man says "hello" and eats.', 'Ein Mann sagt "hallo" und will essen.'),
    Pair("They want to eat, too.", "Sie wollen auch essen, ja."),
    Pair("The food costs money.", "Das Essen kostet 5 € im Park."),
    Pair("A black Makita drill.", "Ein schwarzer Makita Bohrer."),
    *[Pair("A white 3.5 inch phone.", "Ein weißes 3,5 Zoll Handy.")] * 3,
]


@pytest.fixture(scope="module")
def pipeline():
    return prepare(TrainingData(PAIRS, PAIRS))[0]


def monotone(tokens, source_length):
    positions = [min(i, source_length - 1) for i in range(len(tokens))]
    return Hypothesis(
        tuple(tokens), tuple(Link(range(p, p + 1), range(i, i + 1)) for i, p in enumerate(positions))
    )


def written(pipeline, source, tokens):
    words = pipeline.split(source)
    output = carry_over(pipeline.sentence(words), monotone(tokens.split(), len(words)))
    return pipeline.join(pipeline.spell(output, words), output, words)


def kept(pipeline, source):
    words = pipeline.split(source)
    return [words[position].text for position in sorted(pipeline.sentence(words).kept)]


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("Levi’s Jeans, blue.", "levi 's jeans , blue ."),
        ("Galaxy SM-G950F/DS (64GB)", "galaxy sm-g950f/ds ( 64gb )"),
        ('Frame 12"x18", 1/2" deep, 100% oak', 'frame 12"x18" , 1/2" deep , 100% oak'),
        ('The "Route 66" sign, 10" wide', 'the " route 66 " sign , 10" wide'),
        ("Desk 30.3\"W x 18\"Dx5'H, 80's", "desk 30.3\"w x 18\"dx5'h , 80 's"),
        ("Scale 1:18,red,1,299.50", "scale 1:18 , red , 1,299.50"),
        ("\ufeffGru\u0308n\u00a0und\tWei\u00adß", "grün und weiß"),
        ("<b> & |", "< b > & |"),
    ],
)
def test_a_line_is_split_by_moses_rules_but_codes_stay_whole(line, tokens):
    assert tokenize(line, "en") == tuple(tokens.split())


def test_tokens_agree_with_moses_on_multi30k(data):
    def lines(name):
        return gzip.decompress((data / "parallel/multi30k" / name).read_bytes()).decode().splitlines()

    expected = [
        line.replace("&quot;", '"').replace("&apos;", "'") for line in lines("tok/val.lc.norm.tok.en.gz")
    ]
    ours = [" ".join(tokenize(line, "en")) for line in lines("raw/val.en.gz")]
    assert sum(a != b for a, b in zip(ours, expected, strict=True)) <= 5


@given(st.text() | st.text("ab1 .,'\"-/x%()DOTMULI"))
def test_splitting_loses_nothing(line):
    words = split_words(line, "en")
    assert "".join(w.text if w.glued else f" {w.text}" for w in words).strip() == normalize(line)
    assert all(word.token and " " not in word.token for word in words)


@given(st.lists(st.sampled_from(["a", ".", ",", "b"]), max_size=50), st.integers(1, 12))
def test_a_line_is_cut_into_parts_that_fit_and_lose_nothing(tokens, times):
    words = split_words(" ".join(tokens * times), "en")
    cut = list(parts(words))
    assert [word for part in cut for word in part] == words
    assert all(0 < len(part) <= MAX_TOKENS for part in cut)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("A dog in the park", ["park"]),
        ("A black Makita drill DHP484Z 18 V", ["Makita", "DHP484Z", "18", "V"]),
        ("A white Xiaomi phone 6 inch ☎", ["Xiaomi", "6", "☎"]),
        ("A white 3.5 inch phone", []),
        ("A black-white dog", []),
    ],
)
def test_codes_measures_and_names_are_kept_unless_the_translators_changed_them(pipeline, source, expected):
    assert kept(pipeline, source) == expected


def test_a_new_compound_is_translated_in_german_but_taken_for_a_brand_in_english():
    pairs = [Pair("timber land", "x"), Pair("hunde futter", "y")]
    german, english = (prepare(TrainingData(pairs, pairs, source_language=tag))[0] for tag in ("de-AT", "en"))
    assert kept(german, "Hundefutter") == []
    assert kept(english, "Timberland") == ["Timberland"]


@pytest.mark.parametrize(
    ("source", "tokens", "text"),
    [
        (
            "A dog.",
            "ein hund ist im park . der hund hat ein spielzeug .",
            "Ein Hund ist im Park. Der Hund hat ein Spielzeug.",
        ),
        ("The food", "das essen wollen sie essen", "Das Essen wollen Sie essen"),
        ("A dog", 'er sagt " hallo " , ja ( rot )', 'Er sagt "hallo", ja (rot)'),
        ("A toy", "ein hundespielzeug", "Ein Hundespielzeug"),
        ("iPhone 5 € toy", "iphone 5 € spielzeug", "iPhone 5 € Spielzeug"),
        ("black/white toy", "schwarzer / weißes spielzeug", "Schwarzer/weißes Spielzeug"),
        ("black / white toy", "schwarzer / weißes spielzeug", "Schwarzer / weißes Spielzeug"),
        ("toy® dog", "spielzeug ® hund", "Spielzeug® Hund"),
        ("A DOG IN THE PARK", "ein hund im", "Ein Hund im PARK"),
    ],
)
def test_outputs_are_cased_and_spaced_like_the_training_text(pipeline, source, tokens, text):
    assert written(pipeline, source, tokens) == text


@pytest.mark.parametrize("times", [2, 30])
def test_a_compound_is_cased_as_the_translators_write_it_but_a_name_as_the_source_does(times):
    pairs = [Pair(f"A T-shirt in apple-green {n}", f"Ein T-Shirt in apple-green {n}") for n in range(times)]
    shop = prepare(TrainingData(pairs, pairs))[0]
    text = written(shop, "A T-shirt in Apple-green", "ein t-shirt in apple-green")
    assert text == "Ein T-Shirt in Apple-green"


def test_french_spacing_is_learned_from_french_text():
    pairs = [Pair("The man: yes!", "L'homme : oui !")] * 2
    french = prepare(TrainingData(pairs, pairs, target_language="fr"))[0]
    assert written(french, "The man: yes!", "l' homme : oui !") == "L'homme : oui !"


@pytest.mark.parametrize(
    ("marks", "expected"), [("““", "„“"), ("„„", "„“"), ('"“', "„“"), ("„“", "„“"), ('""', '""')]
)
def test_quotation_marks_come_in_pairs_whichever_the_engine_chose(marks, expected):
    pairs = [*PAIRS, Pair('A man says "dog" to a man.', "Ein Mann sagt „Hund“ im Park.")]
    german = prepare(TrainingData(pairs, pairs))[0]
    output = written(german, 'A man says "dog".', "ein mann sagt {} hund {} .".format(*marks))
    assert output == "Ein Mann sagt {}Hund{}.".format(*expected)


def test_a_possessive_that_the_translations_never_have_stays_on_its_word():
    pairs = [*PAIRS, Pair("The dog's toy.", "Das Spielzeug.")]
    assert (
        written(prepare(TrainingData(pairs, pairs))[0], "Makita's drill", "makita 's bohrer")
        == "Makita's Bohrer"
    )


def test_tokenised_text_is_left_as_it_is():
    pairs = [Pair("A man &apos;s dog,x .", "Der Hund &quot; .")]
    as_is, corpus = prepare(TrainingData(pairs, pairs, tokenized=True))
    assert corpus.train[0].source.tokens == ("A", "man", "&apos;s", "dog,x", ".")
    assert written(as_is, "A man .", "der Hund &quot; .") == "der Hund &quot; ."


def test_the_pipeline_is_the_same_after_saving(pipeline):
    assert TextPipeline.from_json(pipeline.to_json(), "en", tokenized=False) == pipeline


def test_a_code_that_the_engine_dropped_returns_beside_its_neighbour():
    sentence = Sentence(("red", "drill", "x1", "x2", "new"), kept=frozenset({2, 3}))
    links = (Link(range(1, 2), range(1)), Link(range(1), range(1, 2)), Link(range(4, 5), range(2, 3)))
    output = carry_over(sentence, Hypothesis(("bohrer", "rot", "neu"), links))
    assert [placed.token for placed in output] == ["bohrer", "x1", "x2", "rot", "neu"]


def test_a_code_that_the_engine_garbled_takes_the_place_of_the_garble():
    output = carry_over(Sentence(("drill", "x1"), frozenset({1})), monotone(["bohrer", "x7"], 2))
    assert [placed.token for placed in output] == ["bohrer", "x1"]


@given(
    st.lists(st.sampled_from("ab12"), min_size=1, max_size=8), st.lists(st.sampled_from("xy12"), max_size=8)
)
def test_every_kept_token_is_carried_exactly_once(source, target):
    sentence = Sentence(tuple(source), frozenset(i for i, token in enumerate(source) if token.isdigit()))
    copies = [
        placed for placed in carry_over(sentence, monotone(target, len(source))) if placed.copy_of is not None
    ]
    assert sorted(placed.copy_of for placed in copies) == sorted(sentence.kept)
    assert all(placed.token == source[placed.copy_of] for placed in copies)


def test_empty_and_overlong_pairs_are_left_out_of_training():
    pairs = [Pair("", "leer"), Pair("word " * (MAX_TOKENS + 1), "lang"), Pair("dog", "Hund")]
    assert [example.target for example in prepare(TrainingData(pairs, pairs))[1].train] == [("hund",)]
