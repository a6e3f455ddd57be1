"""The JSON of speech services: a record for each utterance, or for each file."""

import math
from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import Levenshtein

from ratkern.formats.io.records import BadRecord, DataFile, Record
from ratkern.formats.io.words import plain_words
from ratkern.formats.lattices.building import log_of, number
from ratkern.formats.speech.documents import (
    along,
    documents,
    field,
    first_documents,
    record_of,
    text_of,
)
from ratkern.formats.speech.lists import list_name, read_lists
from ratkern.formats.speech.scores import log_weights
from ratkern.formats.speech.services import (
    CONFIDENCE,
    WORD,
    Service,
    is_interim,
    is_silence,
    service_of,
)
from ratkern.formats.speech.utterances import Choice, chain_of, settle_normalising

# Each word that may stand in one place, with its probability.
Slot = list[tuple[str, float]]

_ROUNDING = 1.01
_LEAST = 1e-4  # AWS rounds confidences to four places.


def looks_like_response(file: DataFile) -> bool:
    first = first_documents(file)
    saved = file.reading.saved
    is_told = "text_column" in file.reading.given or (
        saved.get("format") == "jsonl"
        and any(field(one, saved.get("text_column", "")) for one in first)
    )
    is_response = service_of(first) is not None or _is_silent_call(file, first)
    return (is_response and not is_told) or list_name(first, file) is not None


def _is_silent_call(file: DataFile, first: list[Any]) -> bool:
    return file.in_folder and len(first) == 1 and is_silence(first[0])


def _silent_call(file: DataFile, response: Any) -> Iterator[Record]:
    """A file without utterances is still an item, where files are."""
    settle_normalising(file.reading, by_default=True)
    if file.reading.format_setting("by_file", True):
        with file.record(None) as where:
            nothing = chain_of([], file.reading, where)
            yield Record(nothing, file.record_id(None), record_of(response, file).label)


def read_responses(file: DataFile) -> Iterator[Record]:
    reading, first = file.reading, first_documents(file)
    service = service_of(first)
    if service is None:
        is_silent = _is_silent_call(file, first)
        yield from _silent_call(file, first[0]) if is_silent else read_lists(file, first)
        return
    settle_normalising(reading, by_default=True)
    reading.remark(f"{service.name}'s layout")
    # People keep many responses in one file, each with an id or a label.
    known = [record_of(one, file) for one in first[:2]]
    are_apart = any(one.label for one in known) or len({one.id for one in known}) > 1
    by_file = reading.format_setting("by_file", file.in_folder and not are_apart)
    reading.settings["by_file"] = by_file
    whole: list[Choice] = []
    own, count = Record(None), 0
    for place, response in documents(file):
        with file.record(place, quote=False) as where:
            own = record_of(response, file)
            utterances = list(_utterances(response, service, file))
            if by_file:
                whole += [choice for _, choices in utterances for choice in choices]
            elif are_apart:
                parts = (choice for _, choices in utterances for choice in choices)
                yield own._replace(item=chain_of(parts, reading, where))
            for utterance, choices in () if by_file or are_apart else utterances:
                count += 1
                name = "-".join(filter(None, [file.record_id(None), str(count)]))
                yield Record(chain_of(choices, reading, where), name, None, _scalars(utterance))
    if by_file:
        with file.record(None) as where:
            label = own.label if len(first) == 1 else None
            yield Record(chain_of(whole, reading, where), file.record_id(None), label)


def _scalars(utterance: dict[str, Any]) -> dict[str, str]:
    """Such as its time, speaker and channel."""
    return {
        name: str(part) for name, part in utterance.items() if isinstance(part, str | int | float)
    }


def _utterances(
    response: Any, service: Service, file: DataFile
) -> Iterator[tuple[Any, list[Choice]]]:
    """Silence and interim results are left out."""
    index = along(response, service.index) if service.index else []
    for utterance in () if is_interim(response) else along(response, service.utterances):
        alternatives = [
            one for one in along(utterance, service.alternatives) if field(one, service.text)
        ]
        if is_interim(utterance) or not alternatives:
            continue
        texts = [text_of(field(one, service.text)) for one in alternatives]
        slots = [
            _slots(along(one, service.words), index) if service.words else []
            for one in alternatives
        ]
        if network := _slots(along(utterance, service.slots), []) if service.slots else []:
            texts, slots = texts[:1], [network]
        if len(texts) > 1:
            stated = [_probability(field(one, "confidence")) for one in alternatives]
            yield utterance, [_weighted(texts, stated, slots, file)]
        elif slots[0]:
            file.reading.remark("each word is there with its confidence")
            yield utterance, list(map(_or_nothing, slots[0]))
        else:
            yield utterance, [[(texts[0], 0.0)]]


def _probability(value: Any) -> float | None:
    if value is None:
        return None
    if not 0 <= (probability := number(str(value))) <= _ROUNDING:
        raise BadRecord(f"a confidence of {probability:g} is not a probability")
    return min(probability, 1.0)


def _slots(words: list[Any], index: list[Any]) -> list[Slot]:
    """Empty where no word has a confidence. Google writes 0 for none, and AWS for punctuation."""
    slots: list[Slot] = []
    is_rated = False
    for word in words:
        entry = index[word] if isinstance(word, int) and 0 <= word < len(index) else word
        slot = []
        for option in along(entry, "alternatives") or [entry]:
            is_pair = isinstance(option, list) and len(option) == 2
            text, stated = option if is_pair else (field(option, WORD), field(option, CONFIDENCE))
            text, probability = text_of(text), _probability(stated)
            is_rated = is_rated or bool(probability)
            slot.append(
                (text, 1.0 if probability is None or not plain_words(text) else probability)
            )
        slots.append(slot)
    return slots if is_rated else []


def _or_nothing(slot: Slot) -> Choice:
    rest = 1 - sum(probability for _, probability in slot)
    return [(text, log_of(share)) for text, share in [*slot, ("", rest)] if share > 0]


def _weighted(
    texts: list[str], stated: list[float | None], slots: list[list[Slot]], file: DataFile
) -> Choice:
    weights = log_weights(range(len(texts)), "ranks")
    if all(stated):
        file.reading.remark("alternatives weighted by their confidences")
        weights = [log_of(confidence or 0) for confidence in stated]
    elif best := stated[0]:
        file.reading.remark("the other alternatives share what the first's confidence leaves")
        total = sum(map(math.exp, weights[1:]))
        weights = [math.log(best), *(one + log_of((1 - best) / total) for one in weights[1:])]
    elif all(slots):
        file.reading.remark("alternatives weighted by their words' confidences")
        return _by_words(texts, slots)
    else:
        file.reading.remark("alternatives weighted 1, 1/2, ... by rank")
    return list(zip(texts, weights, strict=True))


def _by_words(texts: list[str], slots: list[list[Slot]]) -> Choice:
    """The product over an alternative's words, and over the absence of those of the first that
    it leaves out. Alternatives that differ only in case or punctuation share one weight."""
    rated = [
        [(" ".join(words), slot[0][1]) for slot in own if (words := plain_words(slot[0][0]))]
        for own in slots
    ]
    spelt = [[word for word, _ in own] for own in rated]
    choice = []
    for text, words, own in zip(texts, spelt, rated, strict=True):
        edits = Levenshtein.editops(spelt[0], words)
        absent = [1 - rated[0][edit.src_pos][1] for edit in edits if edit.tag == "delete"]
        shares = [*(probability for _, probability in own), *absent]
        weight = sum(math.log(max(share, _LEAST)) for share in shares)
        choice.append((text, weight - math.log(spelt.count(words))))
    return choice
