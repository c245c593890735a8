from django import forms
from django.contrib.auth.password_validation import validate_password
from django.http import QueryDict

from core import limits
from core.mail import mail_is_set_up
from teams.audit_reading import action_in_words
from teams.models import Role, Team


def _password(label: str, autocomplete: str, **options: object) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=1000, widget=widget, **options)  # type: ignore[arg-type]


class NameForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARACTERS)


class SignInForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput(attrs={"autocomplete": "username"}))
    password = _password("Password", "current-password")


class ResetForm(forms.Form):
    email = forms.EmailField(help_text="The one that you sign in with.")


class NewAccountForm(NameForm):
    email = forms.EmailField(help_text="You sign in with it.")
    password = _password(
        "Password", "new-password", help_text="12 characters or more.", validators=[validate_password]
    )


class AccountForm(NewAccountForm):
    password = _password(
        "New password",
        "new-password",
        required=False,
        help_text="12 characters or more. Leave it empty to change nothing.",
        validators=[validate_password],
    )
    current_password = _password("Current password", "current-password")


class InvitationForm(NameForm):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.MEMBER)
    email = forms.EmailField(required=False, help_text="The link is mailed there. Empty: you pass it on.")

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data)
        if not mail_is_set_up():
            del self.fields["email"]


class KeyForm(NameForm):
    scopes = forms.ChoiceField(
        label="Access",
        choices=[
            ("read write", "Read and write"),
            ("read", "Read only"),
            ("read write delete", "Read, write and delete"),
        ],
    )


class AuditFilterForm(forms.Form):
    about = forms.CharField(label="About", required=False, max_length=limits.NAME_CHARACTERS)
    action = forms.CharField(label="What", required=False, widget=forms.Select)
    by = forms.CharField(label="Who", required=False, widget=forms.Select)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, data: QueryDict, team: Team) -> None:
        """The menus offer what this team's log holds."""
        super().__init__(data)
        actions, names = (
            sorted(team.events.values_list(column, flat=True).distinct())
            for column in ("action", "actor_name")
        )
        self.fields["about"].widget.attrs["placeholder"] = "A name or an id"
        self.fields["action"].widget.choices = [
            ("", "Anything"),
            *((one, action_in_words(one)) for one in actions),
        ]
        self.fields["by"].widget.choices = [("", "Anyone"), *((one, one) for one in names)]
