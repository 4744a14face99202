import pickle

from rtwin.message import Count, Gap, Message, Name, message_of, parts_of


def kinds(text):
    return {part.text: part.kind for part in parts_of(text)}


def test_a_value_with_no_type_is_data():
    message = Message("{}: {} differ by {}, as {!r}", Name("pay"), Count(1185, "value"), Gap(0.12345), "Li")
    assert message == "pay: 1,185 values differ by 0.123, as 'Li'"
    assert [kinds(message)[text] for text in ("pay", "1,185 values", "0.123", "'Li'")] == [
        "name",
        "count",
        "gap",
        "data",
    ]


def test_text_that_lost_its_parts_is_data():
    assert kinds(f"{Message('all is well')}.") == {"all is well.": "data"}


def test_parts_outlast_joining_adding_pickling_and_raising():
    message = Message(", ").join([Name("pay"), "Li"]) + Message(" {{end}}")
    assert message == "pay, Li {end}"
    for kept in message, pickle.loads(pickle.dumps(message)), message_of(ValueError(message)):
        assert [part.kind for part in parts_of(kept)][:4] == ["name", "words", "data", "words"]
