"""Forms whose result bears the member's name."""

from typing import Any

from django import forms

from core import limits
from teams.accounts import save_account
from teams.models import Member, Person


class SignedForm(forms.Form):
    """Asks for the name of a member who has given none yet."""

    name = forms.CharField(
        label="Your name",
        help_text="You are asked only once: your account keeps it.",
        max_length=limits.NAME_CHARACTERS,
        widget=forms.TextInput({"autocomplete": "name"}),
        error_messages={"required": "Give your name."},
    )

    def __init__(self, *args: Any, member: Member, **options: Any) -> None:
        super().__init__(*args, **options)
        self._member = member
        if member.is_named:
            del self.fields["name"]

    def signer(self) -> Member:
        """The member, with any name that they gave stored."""
        if "name" in self.fields:
            # A copy, so that the page does not show a name that was refused.
            person = Person.objects.get(id=self._member.person_id)
            save_account(person=person, name=self.cleaned_data["name"], email=person.email)
            self._member.person = person
        return self._member
