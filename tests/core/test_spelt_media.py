import pytest

from core.spelt_values import parsed


@pytest.mark.parametrize("key", ["$media", r"\u0024media", r"$\u006Dedia", r"$medi\u0061"])
def test_text_never_becomes_a_stored_file_however_its_key_is_written(key):
    text = f'[{{"picture": {{"{key}": "{"a" * 64}", "type": "image/png"}}}}]'
    assert parsed(text) == text
    assert parsed(text.replace("image/png", "note")) == [{"picture": {"$media": "a" * 64, "type": "note"}}]
