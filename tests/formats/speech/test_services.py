"""Each sample, written for these tests, says "pay my bill" and then "thanks"."""

import contextlib
import copy
import json
import math
import os
import random

import pytest

import ratkern as rk
from ratkern import RatkernError
from ratkern.automata import best_path, total_weight

pytestmark = pytest.mark.filterwarnings("error::ratkern.RatkernWarning")

SAID = [[("Pay", 0.75), ("my", 1), ("bill", 1)], [("Thanks", 1)]]
TEXTS = ["Pay my bill.", " Thanks!"]


def rated(word, confidence):
    return [[{word: w, confidence: p} for w, p in words] for words in SAID]


def each(make, word="word", confidence="confidence"):
    return [make(text, words) for text, words in zip(TEXTS, rated(word, confidence), strict=True)]


def alternative(text, words):
    return {"transcript": text, "confidence": 0.9, "words": words}


STOP = {"content": ".", "confidence": "0.0", "type": "punctuation"}
AWS_ITEMS = [{"alternatives": [word]} for words in rated("content", "confidence") for word in words]
WITH_WORDS = {
    "aws": {"results": {"segments": each(
        lambda t, w: {"alternatives": [{"transcript": t, "items": [*w, STOP]}]}, "content")}},
    "aws by number": {"results": {"items": AWS_ITEMS, "audio_segments": [
        {"transcript": TEXTS[0], "items": [0, 1, 2]}, {"transcript": TEXTS[1], "items": [3]}]}},
    "azure batch": {"recognizedPhrases": each(
        lambda t, w: {"nBest": [{"lexical": t, "words": w}]})},
    "azure": each(lambda t, w: {"NBest": [{"Lexical": t, "Words": w}]}, "Word", "Confidence"),
    "deepgram": {"results": {"utterances": each(alternative)}},
    "deepgram live": [
        {"is_final": False, "channel": {"alternatives": [{"transcript": "Pay"}]}},
        *each(lambda t, w: {"is_final": True, "channel": {"alternatives": [alternative(t, w)]}})],
    "google": {"results": [
        *each(lambda t, w: {"alternatives": [alternative(t, w)]}),
        {"alternatives": [{"words": [{"word": "Pay", "speakerTag": 1}]}]}]},
    "ibm": {"results": [
        {"final": True, "alternatives": [{"transcript": text, "word_confidence": words}]}
        for text, words in zip(TEXTS, SAID, strict=True)]},
    "whisper": {"text": "".join(TEXTS), "segments": each(
        lambda t, w: {"id": 0, "start": 0, "text": t, "words": w}, "word", "probability")},
    "vosk": each(lambda t, w: {"result": w, "text": t}, "word", "conf"),
}  # fmt: skip


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", WITH_WORDS)
def test_a_word_is_there_with_its_confidence(read, name, indent):
    text = json.dumps(WITH_WORDS[name], indent=indent)
    data = read(text, "call.json")
    first, second = data.items
    assert data.ids == ["call-1", "call-2"]
    assert (first(["pay", "my", "bill"]), first(["my", "bill"])) == pytest.approx((0.75, 0.25))
    assert second(["thanks"]) == pytest.approx(1)
    (whole,) = read(text, by_file=True, symbols="chars").items
    assert (whole("pay my bill thanks"), whole("my bill thanks")) == pytest.approx((0.75, 0.25))


def aws(*alternatives):
    listed = [
        {
            "transcript": " ".join(word for word, _ in words),
            "items": [{"content": word, "confidence": str(p)} for word, p in words],
        }
        for words in alternatives
    ]
    return {"results": {"segments": [{"alternatives": listed}]}}


def ibm(**slot):
    words = [{"word": word, "confidence": p} for word, p in slot.items()]
    result = {"alternatives": [{"transcript": "a"}], "word_alternatives": [{"alternatives": words}]}
    return {"results": [result | {"final": True}]}


def google(*confidences):
    listed = [{"transcript": t, "confidence": p} for t, p in zip("abc", confidences, strict=True)]
    return {"results": [{"alternatives": listed}]}


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (google(0.9, 0.6, 0.3), {"a": 1 / 2, "b": 1 / 3, "c": 1 / 6}),
        (google(0.5, 0, None), {"a": 0.5, "b": 0.3, "c": 0.2}),
        (google(None, None, None), {"a": 6 / 11, "b": 3 / 11, "c": 2 / 11}),
        (aws([("a", 0.8)], [("A", 0.8)], [("b", 0.2)]), {"a": 0.8, "b": 0.2}),
        (aws([("a", 1), ("b", 0.7)], [("a", 1)]), {"ab": 0.7, "a": 0.3}),
        (ibm(a=0.6, b=0.3), {"a": 0.6, "b": 0.3, "": 0.1}),
    ],
)
def test_alternatives(read, response, expected):
    (item,) = read(json.dumps(response)).items
    assert {text: item(text) for text in expected} == pytest.approx(expected)


def test_a_folder_has_an_item_for_each_file_and_a_model_remembers_that(tmp_path):
    (tmp_path / "calls").mkdir()
    for name in ("ibm", "google"):
        (tmp_path / "calls" / f"{name}.json").write_text(json.dumps(WITH_WORDS[name]))
    (tmp_path / "labels").write_text("ibm x\ngoogle y\n")
    data = rk.read(tmp_path / "calls", labels=tmp_path / "labels")
    assert (data.ids, data.labels) == (["google", "ibm"], ["y", "x"])
    assert rk.read(tmp_path / "calls/ibm.json", like=data.settings).ids == ["ibm"]
    assert len(rk.read(tmp_path / "calls", by_file=False)) == 4


@pytest.mark.parametrize("name", ["a", "z"])
@pytest.mark.parametrize(
    "silence",
    [
        {},
        {"totalBilledTime": "2s", "requestId": "7"},
        {"result_index": 0, "results": []},
        {"text": "", "segments": [], "language": "en"},
        {"RecognitionStatus": "NoMatch", "Offset": 0},
        {"text": ""},
    ],
)
def test_a_silent_call_in_a_folder_is_the_empty_string(tmp_path, silence, name):
    (tmp_path / f"{name}.json").write_text(json.dumps(silence))
    (tmp_path / "said.json").write_text(json.dumps(WITH_WORDS["google"]))
    data = rk.read(tmp_path)
    assert sorted(data.ids) == sorted([name, "said"])
    assert data.items[data.ids.index(name)]([]) == 1
    assert len(rk.read(tmp_path, by_file=False)) == 2


def test_responses_on_lines_keep_their_ids_and_labels(read):
    rows = ({"id": name, "intent": name * 2, **WITH_WORDS["whisper"]} for name in "ab")
    data = read("\n".join(map(json.dumps, rows)))
    assert (data.ids, data.labels) == (["a", "b"], ["aa", "bb"])
    assert data.items[0](["pay", "my", "bill", "thanks"]) == pytest.approx(0.75)


def test_a_response_longer_than_the_first_block(read):
    results = WITH_WORDS["google"]["results"][:1] * 2
    assert len(read(json.dumps({"results": results, "more": [{"a": "]"}] * 100_000}))) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(google(90, 60, 30)), "a confidence of 90 is not a probability"),
        (json.dumps(WITH_WORDS["google"])[:-30], "not JSON"),
        (json.dumps(WITH_WORDS["ibm"]).replace('"my"', "7"), "expected a word or a text, not '7'"),
    ],
    ids=range(3),
)
def test_damage_is_named(read, text, cause):
    with pytest.raises(RatkernError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("name", "count", "start"),
    [
        ("aws", 26, "she was gone out into the village"),
        ("azure-batch", 3, "run alabama drivers license"),
        ("azure-realtime", 2, "hello"),
        ("deepgram", 1, "yeah as as much as it's worth"),
        ("google", 57, "there was a day about 10 years"),
        ("ibm", 87, "there is a day about ten years"),
        ("whisper-timestamped", 4, "yeah as much as it's worth"),
    ],
)
def test_real_responses(shared, name, count, start):
    data = rk.read(shared / f"data/speech/cloud-json/{name}.json.xz")
    assert len(data) == count
    assert " ".join(best_path(data.items[0]).input).startswith(start)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
    for key in keys:
        yield value, key
        yield from places(value[key])


LISTS = [{"id": "a", "nbest": [["a b", 0.5], ["b", 0.5]]}, {"nbest": [{"text": "a", "prob": 1}]}]
ROWS = [{"id": "a", "text": text, "logprob": -1, "label": "x"} for text in TEXTS]


def test_a_wrong_value_anywhere_gives_a_distribution_or_our_error(read):
    rng = random.Random(0)
    values = [
        None,
        True,
        -1,
        0,
        99,
        1e308,
        math.nan,
        "",
        "x",
        "\ud800",
        [],
        [1],
        [[]],
        ["x", ""],
        {},
    ]
    for _ in range(300 * int(os.environ.get("RATKERN_FUZZ", "1"))):
        response = copy.deepcopy(rng.choice([*WITH_WORDS.values(), google(0.5, 0, 0), LISTS, ROWS]))
        holder, key = rng.choice(list(places(response)))
        holder[key] = rng.choice(values)
        with contextlib.suppress(RatkernError, rk.RatkernWarning):
            automata = [x for x in read(json.dumps(response)).items if isinstance(x, rk.Automaton)]
            assert list(map(total_weight, automata)) == pytest.approx([1] * len(automata))
