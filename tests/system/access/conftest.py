import pytest
from django.core.files.storage import FileSystemStorage
from django.core.management import call_command
from django.test import override_settings

from tests.support.furnished_study import Furnished
from tests.support.mock_provider import MockProvider


@pytest.fixture(scope="module")
def _furnished(django_db_setup, django_db_blocker, tmp_path_factory):
    """Committed, since an evaluation's threads have connections of their own."""
    media = tmp_path_factory.mktemp("media")
    with (
        MockProvider(lambda call: "right" if call.model == "large" else "wrong") as provider,
        pytest.MonkeyPatch.context() as patch,
        override_settings(MEDIA_ROOT=media),
        django_db_blocker.unblock(),
    ):
        for name, value in provider.env.items():
            patch.setenv(name, value)
        try:
            furnished = Furnished()
            # A rollback does not bring files back.
            patch.setattr(FileSystemStorage, "delete", lambda storage, name: None)
            yield furnished
        finally:
            call_command("flush", interactive=False)


@pytest.fixture
def furnished(_furnished, db):
    return _furnished
