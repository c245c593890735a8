from functools import partial

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from core.db import JsonText, new_id
from core.models import AppendOnly

# What the first owner is called until they give a name, which they must before they sign anything.
UNNAMED = "Unnamed owner"


class Team(models.Model):
    id = models.TextField(primary_key=True, default=partial(new_id, "tm"))
    name = models.TextField(unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Person(AbstractBaseUser):
    """Someone who can sign in. Reviewers are not people in this sense: they have only a link."""

    name = models.TextField()
    email = models.TextField(unique=True, null=True)

    USERNAME_FIELD = "email"
    objects = BaseUserManager["Person"]()


class Role(models.TextChoices):
    """From least to most: each role may do all that the ones before it may."""

    VIEWER = "viewer"
    MEMBER = "member"
    OWNER = "owner"


class Member(models.Model):
    id = models.TextField(primary_key=True, default=partial(new_id, "mb"))
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    person = models.ForeignKey(Person, models.CASCADE, related_name="memberships")
    role = models.TextField(choices=Role)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "person"], name="one_membership")]

    @property
    def name(self) -> str:
        return self.person.name

    @property
    def is_named(self) -> bool:
        return self.name != UNNAMED

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER

    @property
    def can_edit(self) -> bool:
        return self.has_role(Role.MEMBER)

    def has_role(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)


class SignInLink(models.Model):
    id = models.TextField(primary_key=True)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    next_path = models.TextField()
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)


class Invitation(models.Model):
    id = models.TextField(primary_key=True)
    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    invited_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    name = models.TextField()
    role = models.TextField(choices=Role)
    expires_at = models.DateTimeField()


class ApiKey(models.Model):
    id = models.TextField(primary_key=True, default=partial(new_id, "ky"))
    team = models.ForeignKey(Team, models.CASCADE, related_name="keys")
    name = models.TextField()
    digest = models.TextField(unique=True)
    hint = models.TextField(help_text="The key's last characters, to tell keys apart.")
    scopes = JsonText()
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)


class AuditEvent(AppendOnly):
    """Who did what, and when. It holds ids and no case text, so it can outlive what it names."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    actor_kind = models.TextField()
    actor_id = models.TextField()
    actor_name = models.TextField()
    action = models.TextField()
    data = JsonText()


class SentForm(models.Model):
    """The sealed answer to a form that changed something, under a digest of the form."""

    id = models.TextField(primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    answer = models.TextField()


class RateWindow(models.Model):
    """How much of a rate limit has been used, until `ends_at` (seconds since the epoch)."""

    bucket = models.TextField(primary_key=True)
    ends_at = models.BigIntegerField(db_index=True)
    used = models.IntegerField()


class Notice(models.Model):
    """News for the team's webhooks, stored with the change that it tells of, until a server addresses it."""

    id = models.TextField(primary_key=True, default=partial(new_id, "msg"))
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    type = models.TextField()
    data = JsonText()
