import base64
import io
import json
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from securesystemslib import dsse
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from core import limits
from core.errors import BadInput, Conflict, TooLarge
from evaluations.readers import decoding
from evaluations.readers.rows import Source
from reports.records.envelope import BadSignature, KeySet, public_jwk, sealed_pieces, unsealed
from reports.records.keys import rotate_key, signing_key, withdraw_key
from tests.support.published_records import checked, envelope_of, keys, payload_of, votes


def verify_elsewhere(envelope, jwk):
    key = SSlibKey(
        jwk["kid"], "ed25519", "ed25519", {"public": base64.urlsafe_b64decode(jwk["x"] + "=").hex()}
    )
    return dsse.Envelope.from_dict(json.loads(json.dumps(envelope))).verify([key], 1)


def signed(payload):
    """As a dishonest issuer could."""
    return json.loads(b"".join(sealed_pieces([json.dumps(payload).encode()], signing_key())))


def test_another_library_verifies_the_envelope(scored):
    envelope, [jwk] = envelope_of(scored.publish()), keys()["keys"]
    assert list(verify_elsewhere(envelope, jwk)) == [jwk["kid"]]
    with pytest.raises(VerificationError):
        verify_elsewhere({**envelope, "payload": base64.b64encode(b"{}").decode()}, jwk)


def test_a_key_id_is_the_thumbprint_in_rfc_8037():
    private = base64.urlsafe_b64decode("nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A=")
    jwk = public_jwk(Ed25519PrivateKey.from_private_bytes(private))
    assert jwk.kid == "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"


def test_every_changed_byte_of_the_payload_fails(us):
    us.api.post("studies/study/votes", {"votes": [{"case": "1", "a": "x", "b": "y", "choice": "a"}]})
    envelope, jwks = envelope_of(us.publish()), keys()
    assert checked(envelope, jwks).result == "pass"
    payload = base64.b64decode(envelope["payload"])
    for place, byte in enumerate(payload):
        changed = base64.b64encode(payload[:place] + bytes([byte ^ 1]) + payload[place + 1 :]).decode()
        assert checked({**envelope, "payload": changed}, jwks).signature == "fail"


def test_any_other_change_to_the_envelope_fails(scored):
    envelope = envelope_of(scored.publish())
    [signature] = envelope["signatures"]
    spare_bit = signature["sig"][:-3] + chr(ord(signature["sig"][-3]) + 1) + "=="
    for change in (
        {"payloadType": "text/plain"},
        {"payload": "!" + envelope["payload"]},
        {"signatures": []},
        {"signatures": [{**signature, "sig": spare_bit}]},
    ):
        assert checked(envelope | change).signature == "fail"


@pytest.mark.parametrize("seed", range(12))
def test_an_envelope_is_read_however_it_is_written_and_cut_into_pieces(seed, monkeypatch):
    rng, key = random.Random(seed), Ed25519PrivateKey.generate()
    monkeypatch.setattr(decoding, "_CHUNK_BYTES", rng.randint(1, 40))
    payload, jwks = rng.randbytes(300 + seed), KeySet(keys=[public_jwk(key)])
    envelope = json.loads(b"".join(sealed_pieces([payload], key)))

    def opened(text):
        with unsealed(Source("r.json", io.BytesIO(text.encode())), jwks) as found:
            found.payload.seek(0)
            return found.payload.read()

    text, encoded = json.dumps(dict(reversed(envelope.items())), indent=1), envelope["payload"]
    escaped = encoded.replace("/", "\\/").replace("+", "\\u002B")
    for same in (encoded, escaped, base64.urlsafe_b64encode(payload).decode().rstrip("=")):
        assert opened(text.replace(encoded, same)) == payload
    assert opened('{"payload": "c3RhbGU=",' + text[1:]) == payload
    padded_inside = "".join(base64.b64encode(part).decode() for part in (payload[:100], payload[100:]))
    for changed in (text.replace(encoded, padded_inside), text[:-1] + ',"payload": "c3RhbGU="}'):
        with pytest.raises(BadSignature):
            opened(changed)
    for broken in (text[: rng.randrange(len(text))], text + "{}", text.replace(encoded, "\\x"), "[]"):
        with pytest.raises(BadInput, match="is not a signed record"):
            opened(broken)


def test_a_record_too_large_to_verify_is_not_published(scored, monkeypatch):
    envelope = envelope_of(scored.publish())
    monkeypatch.setattr(limits, "REPORT_BYTES", 1_000)
    with pytest.raises(TooLarge):
        checked(envelope)
    refusal = scored.api.post("studies/study/records", {})
    assert (refusal.status_code, "larger than the limit" in refusal.json()["detail"]) == (413, True)
    assert len(scored.api.get("studies/study/records").json()["results"]) == 1


def test_another_key_fails_under_any_id(scored):
    envelope, other = envelope_of(scored.publish()), public_jwk(Ed25519PrivateKey.generate()).model_dump()
    for kid in (other["kid"], envelope["signatures"][0]["keyid"]):
        assert checked(envelope, {"keys": [{"kty": "RSA"}, {**other, "kid": kid}]}).signature == "fail"


def test_old_records_outlive_a_rotation_and_a_new_secret_but_not_a_withdrawal(scored, settings):
    envelopes = [envelope_of(scored.publish())]
    rotated = rotate_key()
    envelopes.append(envelope_of(scored.publish()))
    settings.SECRET_KEY = "another secret " * 3
    envelopes.append(envelope_of(scored.publish()))
    first, second, third = (checked(one).key_id for one in envelopes)
    assert second == rotated
    assert [key["kid"] for key in keys()["keys"]] == [third, second, first]
    withdraw_key(first)
    assert [checked(one).result for one in envelopes] == ["fail", "pass", "pass"]
    with pytest.raises(Conflict):
        withdraw_key(third)


FORGERIES = {
    "evaluation.candidates.1.quality": lambda p: p["evaluation"]["candidates"][1].update(quality=0.99),
    "evaluation.winner": lambda p: p["evaluation"].update(winner="old"),
    "reviews.0.preferred": lambda p: p["reviews"][0].update(preferred="old"),
    "reviews.0.pairs.0.a_wins": lambda p: p["reviews"][0]["votes"][1].update(choice="b"),
    "judges.0.agreement": lambda p: p["judges"][0].update(agreement=0.1),
    "imported_verdicts.0.pairs.0.a_wins": lambda p: p["imported_judges"][0]["verdicts"][1].update(choice="b"),
    "caveats": lambda p: p["caveats"].pop(),
    "headline": lambda p: p.update(headline="old is best."),
}


@pytest.mark.parametrize("place", FORGERIES)
def test_a_signed_figure_that_does_not_follow_from_the_evidence_fails(scored, place):
    scored.api.post("studies/study/votes", {"votes": [{**one, "judge": "j"} for one in votes()]})
    payload = payload_of(scored.publish())
    assert checked(signed(payload)).result == "pass"
    FORGERIES[place](payload)
    found = checked(signed(payload))
    assert (found.result, found.signature) == ("fail", "pass")
    assert any(problem.startswith(f"{place}:") for problem in found.problems), found.problems


def test_another_release_may_differ_in_words_but_not_in_figures(scored):
    payload = payload_of(scored.publish())
    headline, payload["headline"], payload["record"]["software"] = payload["headline"], "In other words.", "0"
    found = checked(signed(payload))
    assert (found.result, found.headline) == ("pass", headline)
    payload["evaluation"]["winner"] = "old"
    assert checked(signed(payload)).result == "fail"
    payload["methodology_version"] = "999"
    assert checked(signed(payload)).result == "indeterminate"
