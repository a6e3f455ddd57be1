"""Where each speech service puts its utterances, their alternatives, and their words."""

from dataclasses import dataclass
from typing import Any

from ratkern.formats.speech.documents import along, field


@dataclass(frozen=True)
class Service:
    """Paths have dots, and are empty where a thing is its own part. Names are apart by spaces."""

    name: str
    utterances: str  # From the response.
    alternatives: str  # From an utterance.
    text: str  # The names of an alternative's text.
    words: str  # From an alternative.
    mark: str = ""  # From an utterance to something that it must have.
    slots: str = ""  # From an utterance, to a confusion network.
    index: str = ""  # From the response, to the words that an alternative lists by number.

    def wrote(self, response: Any) -> bool:
        return any(
            isinstance(field(alternative, self.text), str)
            for utterance in along(response, self.utterances)[:10]
            if along(utterance, self.mark)
            for alternative in along(utterance, self.alternatives)[:1]
        )


# The first that fits is taken, so a service's richer layouts come first.
SERVICES = [
    Service("AWS", "results.segments", "alternatives", "transcript", "items"),
    Service("AWS", "results.audio_segments", "", "transcript", "items", index="results.items"),
    Service("AWS", "results", "transcripts", "transcript", "", slots="items"),
    Service("AWS", "transcript.results", "alternatives", "transcript", "items", "is_partial"),
    Service("Azure", "recognized_phrases", "n_best", "lexical display", "words"),
    Service("Azure", "", "n_best", "lexical display", "words"),
    Service("Azure", "", "", "display_text", "", "recognition_status"),
    Service("Azure", "phrases", "", "text", "words", "offset_milliseconds"),
    Service("Deepgram", "results.utterances", "", "transcript", "words"),
    Service("Deepgram", "results.channels", "alternatives", "transcript", "words"),
    Service("Deepgram", "channel", "alternatives", "transcript", "words"),
    *(
        Service("IBM", path, "alternatives", "transcript", "word_confidence", "final",
                slots="word_alternatives")
        for path in ("results", "results.results")
    ),
    Service("Google", "results", "alternatives", "transcript", "words"),
    Service("Google", "response.results", "alternatives", "transcript", "words"),
    Service("Whisper", "segments", "", "text", "words", "start"),
    Service("Whisper", "transcription", "", "text", "", "offsets"),
    Service("Whisper", "chunks", "", "text", "", "timestamp"),
    Service("Vosk", "", "", "text", "result", "result.conf"),
]  # fmt: skip

_SILENCE_MARKS = (
    "results segments transcription chunks recognized_phrases recognition_status total_billed_time"
)
WORD = "punctuated_word word content text"
CONFIDENCE = "confidence conf probability score"


def service_of(responses: list[Any]) -> Service | None:
    return next((one for one in SERVICES if any(map(one.wrote, responses))), None)


def is_silence(response: Any) -> bool:
    """A response to a recording without speech shows too little of its layout to be told by it."""
    if not isinstance(response, dict):
        return False
    is_bare = not any(isinstance(part, list | dict) and part for part in response.values())
    is_marked = response.keys() <= {"text"} or field(response, _SILENCE_MARKS) is not None
    return is_bare and is_marked and not field(response, "text display_text")


def is_interim(value: Any) -> bool:
    """A stream repeats an utterance as it grows. Google marks only the last, and rates the rest."""
    return (
        field(value, "final is_final") is False
        or field(value, "is_partial") is True
        or field(value, "partial") is not None
        or (field(value, "stability") is not None and not field(value, "is_final"))
    )
