"""The smallest export of each tool. All data here is synthetic."""

import json
import struct
import zlib

from evaluations.readers.tools.inspect_archive import zstd


def turns(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def result(output="x", description="t", question="q", **more):
    case = {"description": description, "vars": {"question": question, "expected": "x"}}
    row = {"promptIdx": 0, "testIdx": 0, "provider": {"id": "p", "label": ""}, "testCase": case, "score": 1}
    return row | {"response": {"output": output}} | more


def promptfoo(*results, prompts=()):
    return {"evalId": "e", "results": {"version": 3, "prompts": prompts, "results": results}}


def sample(**more):
    return {"id": 1, "epoch": 1, "input": "q", "target": ["t"], "output": {"completion": "x"}} | more


HEADER = {"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}}


def task(selected="left", **data):
    choice = {"type": "pairwise", "from_name": "better", "value": {"selected": selected}}
    annotations = [{"completed_by": {"id": 7, "email": "owner@example.org"}, "result": [choice]}]
    return {"data": data or {"prompt": "q", "answer1": "x", "answer2": "y"}, "annotations": annotations}


def battle(a=("q", "x"), b=("q", "y"), **more):
    sides = {"conversation_a": turns(*a), "conversation_b": turns(*b)}
    return {"model_a": "m", "model_b": "n", "winner": "model_a", "judge": "user_1", **sides} | more


def annotation(preference):
    sides = {"output_1": "x", "generator_1": "m", "output_2": "y", "generator_2": "n"}
    return {"instruction": "q", **sides, "preference": preference}


def reply(case, model="m-2026-01-15", **message):
    body = {"model": model, "choices": [{"message": message or {"content": "x"}}]}
    return {"custom_id": case, "response": {"status_code": 200, "body": body}, "error": None}


def failure(case):
    return {"custom_id": case, "response": {"status_code": 429, "body": {}}, "error": None}


def request(case, model):
    return {"custom_id": case, "body": {"model": model, "messages": turns("q")}}


def zstandard_log(members, size=None):
    """A ZIP whose members are two Zstandard frames each. It is written by hand, as zipfile cannot."""
    body = directory = b""
    for name, text in members.items():
        plain, path = text.encode(), name.encode()
        packed = zstd.compress(plain[:9]) + zstd.compress(plain[9:])
        sizes = zlib.crc32(plain), len(packed), min(size or len(plain), len(plain)), len(path), 0
        shared = struct.pack("<5H3L2H", 63, 0, 93, 0, 33, *sizes)
        directory += b"PK\1\2\x3f\0" + shared + struct.pack("<3H2L", 0, 0, 0, 0, len(body)) + path
        body += b"PK\3\4" + shared + path + packed
    end = struct.pack("<4H2LH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


LOG = {"header.json": json.dumps(HEADER), "samples/1_epoch_1.json": json.dumps(sample())}
