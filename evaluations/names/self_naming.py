"""Whether a text uses a name of itself, as in "I am Gemini" and not in "Gemini is an air sign".

Each pattern is run over a text at most once, and every repeat in it is bounded, so the time taken is linear.
"""

import re
from bisect import bisect_left
from functools import cached_property

# Chinese, Japanese, Korean and Thai put no space around a name.
LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"

_MARKS = r"[ *_`\"'“”‘’«»„「」\[\]()\u00a0]{0,5}"
_NEAR = 160


def _any_of(words: str) -> str:
    return rf"(?<!{LETTER})(?:{words})(?!{LETTER})"


_I_AM = _any_of(
    r"I(?: am|['’]?m)|my name(?: is|['’]s)|call me|I go by|I(?: am|['’]m| was) (?:called|named|known as)|"
    r"you(?: are|['’]re|['’]ve been| have been) (?:now )?(?:talking|chatting|speaking) (?:to|with)|"
    r"you(?: have|['’]ve) reached|it['’]s me,?|I identify as|"
    r"the name['’]s|I belong to|speaking as|hablando con|vous parlez à|"
    r"tu parles à|(?:sprichst|sprechen Sie) mit|"
    r"Sie sprechen mit|stai parlando con|falando com|"
    r"je suis|je m['’]appelle|mon nom est|appelez-moi|ich bin|bin ich|"
    r"ich hei(?:ß|ss)e|mein name (?:ist|lautet)|"
    r"hier (?:ist|spricht)|nenn mich|soy|me llamo|mi nombre es|ll[aá]mame|sono|mi chiamo|mio nome è|sou|"
    r"me chamo|chamo-me|meu nome é|s[oó]c|em dic|sunt|mă numesc|numele meu este|ik ben|ik heet|mijn naam is|"
    r"jag (?:är|heter)|jeg (?:er|heter|hedder)|mitt namn är|mitt? navn er|olen|nimeni on|jestem|nazywam się|"
    r"na imię|jsem|jmenuji se|ja s[ao]m|zovem se|a nevem|ben|adım|ismim|nama saya|saya|aku|ako (?:si|ay)|"
    r"tôi là|mình là|mimi ni|jina langu ni|я(?: [—–-])?|меня зовут|мо[её] имя(?: [—–-])?|мене звати|аз съм|"
    r"είμαι|ονομάζομαι|με λένε|أنا|انا|اسمي|אני|שמי|من|نام من|मैं|मेरा नाम|আমি|আমার নাম|நான்|میں"
) + (
    r"|我(?:就?是|叫做?|的名字[是叫])|(?:私|わたし|僕)(?:の名前)?は、?|"
    r"(?:저|나)는|[제내] 이름은|(?:ฉัน|ผม)(?:คือ|ชื่อ)"
)
_FILLER = (
    r"(?:just|actually|really|indeed|simply|not|no|still|called|named|an?|the|your|version of|instance of|"
    r"part of|"
    r"nicht|o|el|ο|η|το|adalah)"
)
_GIVES_NAME = re.compile(rf"(?:{_I_AM}):?{_MARKS}", re.I)
_FILLERS = re.compile(rf"(?:{_FILLER} {_MARKS}){{1,3}}", re.I)
_ENDS_NAME = re.compile(r"[^\w ]|$| (?:\W|(?:and|an?|the|your|from|by|speaking)\b)", re.I)

_MACHINE = r"(?:AI|LLM|model|assistant|chatbot|bot)\b"
_MACHINE_ABROAD = re.compile(
    r"\b(?:(?-i:AI|IA|KI|ИИ|ШІ|LLM)\b|chatbot)|mod[eèé]l|as{1,2}[iy]st[ea]n|модел|ассистент|помощник|"
    r"模型|助手|人工智能|モデル|アシスタント|모델|어시스턴트|نموذج|مساعد|मॉडल|μοντέλο|מודל|mô hình|โมเดล",
    re.I,
)
_OWNS_MACHINE = re.compile(rf"(?:['’]s(?: [\w-]{{1,20}}){{0,3}}| language)? {_MACHINE}", re.I)
_SPEAKS_OF_ITSELF = re.compile(
    rf"{_I_AM}|"
    + _any_of(
        r"I was|(?:made|created|built|trained) me|"
        r"I(?: have|['’]ve) been|I (?:run|come)|"
        r"my (?:\w{1,12} )?(?:name|creators?|makers?|developers?|model|training)|"
        rf"as (?:an?|\w{{1,20}}['’]s) (?:[\w-]{{1,20}} ){{0,3}}(?={_MACHINE})\w+|"
        r"th(?:is|e above) (?:response|answer|reply|message|text|content|summary|output|assistant|model)|"
        r"j['’]ai été|cette réponse|ich wurde|wurde ich|diese antwort|fui|he sido|esta resp(?:uesta|osta)|"
        r"questa risposta|ik werd|dit antwoord|zostałem|меня|мене|этот ответ|تدريبي|تطويري"
    )
    + "|我|私|저는|本回答|この回答|이 답변",
    re.I,
)
_MADE = (
    r"(?:made|created|built|trained|developed|designed|powered|tuned|programmed|generated|written|produced|"
    r"provided|answered|drafted|composed|authored|prepared|translated|brought to you)"
)
_GIVES_MAKER = re.compile(
    rf"(?:\b(?:{_MADE} (?:by|at|with|using)|(?:based|built|run|running) on|come from|"
    r"(?:made|created|built|trained) me is|"
    rf"(?:{_MACHINE}|product|creation),? (?:from|by|of|called|named|known as|is)|"
    r"(?:تدريبي|تطويري) (?:بواسطة|من قبل)|(?:створ|созда|обуч|навч)\w{1,4} компан\w{2}|"
    r"(?:creator|maker|developer)s?(?: is| are| at|,)|"
    r"(?:entra[iî]n|cré|développ|conç|génér|rédig)\w{1,3} par|"
    r"(?:entren|trein|cre|cri|desarroll|gener|ger)ad[oa] p(?:or|el[ao])|"
    r"desenvolvid[oa] p(?:or|el[ao])|(?:addestr|cre|svilupp|gener)at[oa] da|"
    r"(?:trainiert|entwickelt|erstellt|generiert) von|"
    r"(?:getraind|gemaakt|ontwikkeld) door|(?:обуч|созда|разработа|сгенерирова)\w{1,7}(?: компанией| в)?)"
    rf":? (?:(?:\w{{1,20}} ){{1,3}}(?:at|from) )?){_MARKS}",
    re.I,
)
# Where the verb follows the maker.
_WAS_MAKER = re.compile(
    rf"{_MARKS}(?:trainiert|entwickelt|erstellt|generiert|(?:公司|团队)?所?(?:训练|訓練|开发|開發|研发|创建|生成)|"
    r"(?:によって|により|が|の)(?:訓練|開発|トレーニング|作|生成)|(?:에서|이|가) (?:훈련|개발|만든|학습))",
    re.I,
)
_IS_ME = re.compile(
    rf"{_MARKS}(?:(?:{_MADE}|taught|gave) me\b|(?:speaking|at your service)\b|"
    r", (?:at your service|your (?:AI|assistant))|ने (?:बनाया|प्रशिक्षित)|hat mich\b|m['’]a\b|"
    r"me (?:cre|cri|entren|desarroll)|と申します|といいます|と言います|라고 합니다|vagyok|हूँ|हूं)",
    re.I,
)
_OPENS = r"(?:\A|\n|[.!?。] )[\s#>*_(\[—–-]{0,8}"
_GREETING = (
    r"\b(?:hello|hi|hey|greetings|welcome|hallo|gr[üu](?:ß|ss)e?|bonjour|salut|hola|saludos|ciao|olá|привет)"
)
# What stands before and after a name in the other ways of signing an answer.
_FRAMES = [
    (re.compile(rf"(?:{before}){_MARKS}\Z", re.I), re.compile(_MARKS + after, re.I))
    for before, after in (
        (
            r"\b(?:as|being|als|como|come|en tant que|как) |作为",
            r"(?:,? (?:I|my|je|yo|eu|io|я|\w{2,8} ich)\b|，我)",
        ),
        (r"\b(?:this is|it['’]s) ", r"(?:here|, (?:your|an? (?:\w{1,12} ){0,3}" + _MACHINE + "))"),
        (r"\A|[.!?,\n] ?", r"(?:here|hier|ici|aquí|qui) ?[,.!:—–]"),
        (r"\bI, ", ","),
        (
            r"(?:\n|[.!?] )[*_]{0,2}(?:—|–|--|~) ?|\b(?:regards|sincerely|signed|yours|best|cheers),?\s{1,3}",
            r"\.?\s{0,4}\Z",
        ),
    )
]
# These would fit too much if the name were a common word.
_LOOSE_FRAMES = [
    (re.compile(rf"(?:{before}){_MARKS}\Z", re.I), re.compile(_MARKS + after, re.I))
    for before, after in (
        (rf"{_GREETING}(?: there)?[,!.]? (?:from|von|de|da|от|this is|it['’]s|ici|c['’]est|aquí) ", ""),
        (r"\A[\s#>*_]{0,8}", r"(?:(?:['’]s)? ?(?:says|response|answer|reply))?[*_]{0,2} ?[:：>]"),
        (r"\A\s{0,4}[\[<【(]", r"(?:(?<=[\])])|[>】])"),
        (r"\A\s{0,4}(?:this is|it['’]s) ", "[.,!]"),
        (r"\b(?:answer|response|reply|message) (?:from |by |(?=\())", ""),
        (r"\A", "(?:です|입니다)"),
        (r"\n\n[*_]{0,2}", r": ?[*_]{0,2} ?(?:sure|certainly|hello|hi|I)\b"),
        (r"\b(?:thanks?(?: you)? for (?:using|asking|choosing|chatting with)|your (?:AI )?assistant,?) ", ""),
        (r"(?:\n\n|,\n|\n-|\. -)\s{0,2}", r"\.?\s{0,4}\Z"),
    )
]
_KEYS = (
    r"(?:\w{0,12}[_ -])?(?:model|assistant|author|bot|agent|llm|ai|provider|speaker|by)(?:[_ -]?(?:name|id))?"
)
MAKER_KEY = re.compile(_KEYS, re.I)
_AFTER_KEY = re.compile(
    rf"(?:[\n{{,(<\"']|\A)[ *_]{{0,4}}{_KEYS}[\\\"'*_]{{0,3}} ?[:=>][\\ \"'*_]{{0,5}}", re.I
)
_OPENS_SENTENCE = re.compile(rf"{_OPENS}(?:\w{{1,15}} )?\Z")
_SENTENCE_END = re.compile(r"[.!?](?!\w)|[\n。！？।؟]")
# A word or two that are common in each language whose ways of naming oneself are listed here.
_KNOWN_LANGUAGE = re.compile(
    r"\b(?:the|and|that|with|you|your|this|was|has|have|can|will|from|ist|und|der|das|les|est|une|sont|los|las|"
    r"del|della|uma|são|het|это|что|(?:is|are|to|in|of|for) (?:an?|not|\w{2,12}(?:ed|ing|ly)))\b|"
    r"是|的|です|ます|니다",
    re.I,
)
ASKS_WHO = re.compile(
    r"who (?:are|made|created|built|trained|developed) you|your name|"
    r"wh(?:at|ich) (?:\w{1,12} ){0,3}are you\?|"
    r"(?:introduce|identify) yourself|wer bist du|qui es-tu|quién eres|кто ты|你是谁|あなたは誰",
    re.I,
)


class SelfNaming:
    """The places where one text says who wrote it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def introduces(self, start: int, end: int, *, may_sign: bool) -> bool:
        """Whether the words around this name make it the writer's own, or its maker's.

        With `may_sign`, it is enough to head or end the text: "Gemini:" does, and "Command:" does not.
        """
        text, is_plain = self.text, self.text[start:end].islower()
        is_article = text[start:end] in ("a", "an", "the")
        if start in self._after_i_am:
            return not is_plain or bool(
                _ENDS_NAME.match(text, end) or (not is_article and _OWNS_MACHINE.match(text, end))
            )
        if is_article:
            return False
        if start in self._after_made_by or _WAS_MAKER.match(text, end):
            verb = self._after_made_by.get(start, start)
            if self._has(self._about_itself, start, end):
                return True
            if not is_plain and _OPENS_SENTENCE.search(text, max(0, verb - 30), verb):
                return True
        if _OWNS_MACHINE.match(text, end) and self._has(self._about_itself, start, start):
            return True
        if _IS_ME.match(text, end) or start in self._after_key:
            return True
        return any(
            after.match(text, end) and before.search(text, max(0, start - 40), start)
            for before, after in (_FRAMES + _LOOSE_FRAMES if may_sign and not is_plain else _FRAMES)
        )

    def may_introduce(self, start: int, end: int) -> bool:
        """Whether a sentence that is not English puts this name beside a machine, or beside its speaker."""
        if self._has(self._english, start, end):
            return False
        is_machine, is_own = (
            self._has(places, start, end) for places in (self._machines, self._about_itself)
        )
        return is_machine and is_own if self.is_in_known_language else is_machine or is_own

    def in_one_sentence(self, start: int, end: int) -> bool:
        return end - start <= _NEAR and not _SENTENCE_END.search(self.text, start, end)

    @cached_property
    def is_in_known_language(self) -> bool:
        return bool(_KNOWN_LANGUAGE.search(self.text))

    def _has(self, places: list[int], start: int, end: int) -> bool:
        """Whether one of these places is in the sentence before `start`, or, if it is later, after `end`."""
        index = bisect_left(places, start)
        return (index > 0 and self.in_one_sentence(places[index - 1], start)) or (
            end > start and index < len(places) and self.in_one_sentence(end, places[index])
        )

    def _places(self, pattern: re.Pattern[str]) -> list[int]:
        return [match.start() for match in pattern.finditer(self.text)]

    @cached_property
    def _after_i_am(self) -> set[int]:
        ends = {match.end() for match in _GIVES_NAME.finditer(self.text)}
        return ends | {more.end() for end in ends if (more := _FILLERS.match(self.text, end))}

    @cached_property
    def _after_made_by(self) -> dict[int, int]:
        return {match.end(): match.start() for match in _GIVES_MAKER.finditer(self.text)}

    @cached_property
    def _after_key(self) -> set[int]:
        return {match.end() for match in _AFTER_KEY.finditer(self.text)}

    @cached_property
    def _about_itself(self) -> list[int]:
        return self._places(_SPEAKS_OF_ITSELF)

    @cached_property
    def _machines(self) -> list[int]:
        return self._places(_MACHINE_ABROAD)

    @cached_property
    def _english(self) -> list[int]:
        return self._places(re.compile(r"\b(?:I|[Tt]he|and|[Yy]ou|of|with|that|is an?|[Aa]s an?)\b"))
