"""Which lab made a model, going by its name."""

import re
from typing import NamedTuple


class Lab(NamedTuple):
    name: str
    families: tuple[str, ...]
    """What its models' names start with."""
    router_prefixes: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    """What else its models call it, or themselves."""


LABS = (
    Lab("OpenAI", ("gpt", "chatgpt", "o1", "o3", "o4", "codex"), ("openai",), ("Open AI", "ChatGPT", "GPT")),
    Lab("Anthropic", ("claude",), ("anthropic",), ("Claude",)),
    Lab("Google", ("gemini", "gemma", "bard"), ("google",), ("DeepMind", "Google AI")),
    Lab("Meta", ("llama", "meta-llama", "codellama", "muse"), ("meta-llama", "meta"), ("Meta AI", "Llama")),
    Lab(
        "Mistral",
        ("mistral", "mixtral", "ministral", "magistral", "codestral", "devstral", "pixtral", "voxtral"),
        ("mistralai",),
        ("Mistral AI",),
    ),
    Lab("Alibaba", ("qwen", "qwq"), ("qwen",), ("Alibaba Cloud", "Qwen", "Tongyi")),
    Lab("DeepSeek", ("deepseek",), ("deepseek",)),
    Lab("xAI", ("grok",), ("x-ai",)),
    Lab("Moonshot", ("kimi", "moonshot"), ("moonshotai",), ("Moonshot AI", "Kimi")),
    Lab("Cohere", ("command", "north", "aya"), ("cohere",)),
    Lab("Zhipu", ("glm",), ("z-ai",), ("Zhipu AI", "Z.ai", "ChatGLM")),
    Lab("MiniMax", ("minimax",), ("minimax",)),
    Lab("Amazon", ("nova",), ("amazon",)),
    Lab("Microsoft", ("phi",), ("microsoft",)),
    Lab("NVIDIA", ("nemotron",), ("nvidia",)),
    Lab("IBM", ("granite",), ("ibm-granite",)),
)

# What else an output may call itself or its maker: other assistants, and names in other scripts.
OTHER_NAMES = (  # noqa: SIM905
    "Copilot,Bing,Perplexity,Vicuna,Alpaca,LMSYS,Falcon,PaLM,LaMDA,Ernie,Baidu,Doubao,ByteDance,Hunyuan,"
    "Tencent,Yi,01.AI,Baichuan,InternLM,OLMo,AI2,Jamba,AI21,DBRX,Databricks,Inflection,Reka,Le Chat,"
    "Facebook,Hermes,Nous Research,OpenAssistant,Hugging Face,GigaChat,YandexGPT,Yandex,HyperCLOVA,"
    "Клод,Джемини,Гемини,Гугл,Антропик,Яндекс,克劳德,谷歌,通义千问,通義千問,千问,阿里云,阿里巴巴,"
    "深度求索,文心一言,百度,豆包,字节跳动,智谱清言,智谱,月之暗面,混元,腾讯,微软,"
    "クロード,ジェミニ,グーグル,アンソロピック,チャットGPT,클로드,제미나이,제미니,구글,앤트로픽,"
    "챗GPT,오픈AI,كلود,جيميني,جوجل,غوغل,أنثروبيك,קלוד,גוגל,क्लॉड,जेमिनी,गूगल"
).split(",")

_BY_FAMILY = {family: lab for lab in LABS for family in lab.families}
_BY_PREFIX = {prefix: lab for lab in LABS for prefix in lab.router_prefixes}
_FAMILY = re.compile(rf"(?<![a-z])(?:{'|'.join(_BY_FAMILY)})(?![a-z])")
# Bedrock writes `us.anthropic.claude-…`. The dot in `gpt-4.1` follows a digit.
_CLOUD_PREFIX = re.compile(r"^(?:[a-z-]+\.)+(?=[a-z])")


def bare_model(model: str) -> str:
    """A model's name without its host, tag or version."""
    name = model.strip().lower().rpartition("/")[2]
    return _CLOUD_PREFIX.sub("", re.split("[:@]", name)[0])


def lab_of(model: str) -> Lab | None:
    """`None` when the name does not say. A host, such as `azure/` or `ollama/`, is no lab."""
    if family := _FAMILY.match(bare_model(model)):
        return _BY_FAMILY[family[0]]
    prefixes = model.strip().lower().split("/")[:-1]
    return _BY_PREFIX.get(prefixes[-1].removeprefix("~")) if prefixes else None


def families_in(name: str) -> dict[str, Lab]:
    """Every family that a name mentions anywhere, as `prod-claude` and `deepseek-r1-distill-qwen` do."""
    return {family: _BY_FAMILY[family] for family in _FAMILY.findall(name.lower())}
