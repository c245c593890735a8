"""Finding where a reason speaks of one side of its pair: "B", "Text 1", "the first", "the left one".

A name in the wrong place misquotes an expert, and a missed one is only harder to read. So when in doubt,
the words stay.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COUNTED = (
    "text|answer|response|output|reply|summary|translation|completion|continuation|assistant|candidate|"
    "antwort|réponse|texte|respuesta|texto|resposta|risposta|testo|antwoord|tekst|ответ|текст"
)
# "Option 2" and "version 1" are more often the case's own.
_LETTERED = f"{_COUNTED}|model|side|version|modell|modèle|modelo"
_SIDE = re.compile(
    rf"""(?<![A-Za-zÀ-ɏЀ-ӿ0-9_/.#'’+-])(?:
        (?P<labelled>(?i:(?:the\ )?(?:{_COUNTED})\ ?\#?(?:[12]|(?<=\ )(?:one|two))|(?:{_LETTERED})\ [ab])
            |(?:回答|答案|답변)\ ?[AB12])
        |(?P<placed>(?i:(?:the\ )?(?:one|{_COUNTED})\ on\ the\ (?:left|right)))
        |(?P<ordered>(?i:(?P<the>the\ )?(?:first|second|1st|2nd|(?:left|right)(?:-hand)?)
            (?P<noun>\ (?:one|{_COUNTED}))?))
        |(?P<letter>[A-Db])
    )(?![A-Za-zÀ-ɏЀ-ӿ0-9_+#/%]|-\w|[.,:]\d|\.\w)""",
    re.X,
)
_QUOTED = re.compile(r'(?<![\w.,!?])"(?=\S)[^"\n]{1,400}"|“[^”\n]{1,400}”|«[^»\n]{1,400}»|`[^`]{1,400}`')
_WORD_BEFORE = re.compile(r"(\w+)[ \t]*$")
_WORDS_AFTER = re.compile(r"(?: +([^\W\d_]+(?:['’]t)?))(?: +([^\W\d_]+))?(?: +([^\W\d_]+))?")
_SECOND = re.compile(r"(?i)(?:b|2|two|right)$|second|2nd|right")
_NEAR = 40


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What may stand before a side. After any other word, a letter is a vitamin, a plan or a blood group.
_LEADS = _words(
    """and or but while whereas although though because since so as than then that if when unlike like
    however only both neither nor either also yet in of for from with to over by on about between versus vs
    against prefer preferred choose chose pick picked think thought feel find found liked believe why makes
    und oder aber als während weil bei et ou mais que de dans y o pero en e ma di maar dan и но чем а"""
)
_LEADING_SIGNS = "比和与而但选得为はがとりもでの"
_VERBS = _words(
    """is was has had does did can cannot could will would should may might must gave got made said wrote
    left took kept went felt read put forgot lost won ran understood and or but than over vs versus because
    since for by as ist hat war enthält wirkt est es tiene è ha é tem heeft лучше хуже"""
)
_ADVERBS = _words("also just only even still never always often at least however too then")
_NOT_VERBS = _words(
    """series species news lens bias sales sports means kids customs diabetes cells vitamins levels grades
    questions times veces los las mis menos través mais todos dos lymphocytes"""
)
_OBJECTS = _words("the a an it to that this me in on out up with all some any more its no too what how")
_MAKES_A_TERM = _words("cell vitamin major minor flat sharp grade level strep virus positive negative")


class Piece(NamedTuple):
    """Joined, the pieces' `words` are the reason as it was written."""

    words: str
    name: str | None = None
    """The candidate that they stand for."""


def named_pieces(reason: str, a: str, b: str) -> list[Piece]:
    """`a` was shown as A, first or on the left."""
    pieces, end = [], 0
    for found in _sides(reason):
        pieces += [Piece(reason[end : found.start()]), Piece(found[0], b if _SECOND.search(found[0]) else a)]
        end = found.end()
    return [one for one in (*pieces, Piece(reason[end:])) if one.words]


def reads_as_side(name: str) -> bool:
    return named_pieces(name, "a", "b") in ([Piece(name, "a")], [Piece(name, "b")]) or name == "a"


def _sides(reason: str) -> list[re.Match[str]]:
    plain = _QUOTED.sub(lambda one: '"' * len(one[0]), reason)
    found = list(_likely(plain))
    # With a C or a D among them, the letters are a question's options.
    if any(one["letter"] in ("C", "D") for one in found):
        return [one for one in found if not one["letter"]]
    return found


def _likely(text: str) -> Iterator[re.Match[str]]:
    has_left, left_alone = bool(re.search(rf"(?i)\bleft (?:one|{_COUNTED})\b", text)), -_NEAR
    for found in _SIDE.finditer(text):
        before, after = (
            text[max(0, found.start() - _NEAR) : found.start()],
            text[found.end() : found.end() + 2 * _NEAR],
        )
        if found["letter"]:
            # As the B of "vitamins A and B".
            in_list = re.fullmatch(
                r",? (?:and |or |& )?", text[max(left_alone, found.start() - 8) : found.start()]
            )
            is_side = not in_list and _is_letter_a_side(found[0], before, after)
            left_alone = left_alone if is_side else found.end()
        elif found["ordered"]:
            is_side = _is_place_a_side(found, before, after, has_left=has_left)
        elif found[0].endswith(" a"):
            is_side = _is_subject(after)
        else:
            # As in "to answer 2 questions".
            is_verb = (
                found[0].lower().startswith(("answer", "output", "reply")) and _last_word(before) == "to"
            )
            is_side = not (is_verb and not _is_subject(after)) and _next_word(after) not in (
                "of",
                "questions",
            )
        if is_side:
            yield found


def _is_letter_a_side(letter: str, before: str, after: str) -> bool:
    word = _last_word(before)
    if word and word not in _LEADS and word[-1] not in _LEADING_SIGNS:
        return False
    if _next_word(after) in _MAKES_A_TERM | _NOT_VERBS or (after[:1] == ")" and not word):
        return False
    if letter == "b":
        return not word and bool(_next_word(after)) and _is_subject(after)
    # In mid-sentence, the article has no capital.
    return (
        letter != "A" or (word != "" and not _next_word(after, raw=True)[:1].isupper()) or _is_subject(after)
    )


def _is_place_a_side(found: re.Match[str], before: str, after: str, *, has_left: bool) -> bool:
    words, word = found[0].lower(), _last_word(before)
    if _next_word(after) in ("of", "to") or not (found["the"] or not word or word in _LEADS):
        return False
    if "right" in words and "-hand" not in words and not has_left:
        # "The right answer" is the correct one.
        return not word and not found["the"] and words != "right answer" and _starts_with_verb(after)
    if found["noun"]:
        return True
    if found["the"]:
        return (not word or word in _LEADS - {"on", "to", "from"}) and _is_subject(after)
    return _starts_with_verb(after) and _next_word(after) not in ("and", "or", "for", "by", "as")


def _is_subject(after: str) -> bool:
    """A clause ends here, or a verb follows."""
    return not re.match(r" +[\w\"“'‘(\[$*]", after) or _starts_with_verb(after)


def _starts_with_verb(after: str) -> bool:
    found = _WORDS_AFTER.match(after)
    words = [one.lower() for one in found.groups() if one] if found else []
    while words and (words[0] in _ADVERBS or words[0].endswith("ly")):
        del words[0]
    verb, then = [*words, "", ""][:2]
    if verb in _VERBS or verb.endswith(("n't", "n’t")):
        return True
    if verb.endswith("ed"):
        return then in _OBJECTS
    return verb.endswith("s") and not verb.endswith(("ss", "us", "is", "ics")) and verb not in _NOT_VERBS


def _last_word(before: str) -> str:
    return found[1].lower() if (found := _WORD_BEFORE.search(before)) else ""


def _next_word(after: str, *, raw: bool = False) -> str:
    word = found[1] if (found := _WORDS_AFTER.match(after)) else ""
    return word if raw else word.lower()
