from django.utils.translation import to_locale

from reviews.languages import all_languages
from tests.support.catalogues import all_faults, faults, read_catalogues, reviewers_strings


def test_each_reviewers_string_has_a_translation_with_its_placeholders():
    assert {"en", *read_catalogues()} == set(map(to_locale, all_languages()))
    assert all_faults() == []


def test_a_lost_string_or_placeholder_is_found():
    german = read_catalogues()["de"]
    german.delete("Show all")
    german["Pair %(position)s of %(total)s"].string = "Paar %(position)s"
    german["%(minutes)s minute"].string = ("%(minutes)s Minute", "")
    assert set(faults(reviewers_strings(), "de", german)) >= {
        "de lacks 'Show all'",
        "de has other placeholders than 'Pair %(position)s of %(total)s'",
        "de lacks ('%(minutes)s minute', '%(minutes)s minutes')",
    }
