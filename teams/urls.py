from django.urls import path

from teams.views import account, audit, keys, people, sessions

app_name = "teams"
urlpatterns = [
    path("sign-in", sessions.sign_in, name="sign_in"),
    path("sign-in/<str:token>", sessions.sign_in_link, name="sign_in_link"),
    path("forgotten-password", sessions.forgot, name="forgot"),
    path("sign-out", sessions.sign_out, name="sign_out"),
    path("unsent", sessions.unsent, name="unsent"),
    path("join/<str:token>", sessions.invitation, name="invitation"),
    path("account", account.account, name="account"),
    path("account/teams", account.new_team, name="new_team"),
    path("account/teams/<str:team_id>", account.switch_team, name="switch_team"),
    path("team", people.people, name="people"),
    path("team/name", people.rename, name="rename"),
    path("team/invitations", people.invite, name="invite"),
    path("team/invitations/<str:invitation_id>/withdraw", people.withdraw, name="withdraw"),
    path("team/members/<str:member_id>/role", people.change_role, name="change_role"),
    path("team/members/<str:member_id>/remove", people.remove, name="remove"),
    path("team/keys", keys.keys, name="keys"),
    path("team/keys/<str:key_id>/revoke", keys.revoke, name="revoke_key"),
    path("team/audit", audit.audit_log, name="audit"),
    path("team/audit.csv", audit.audit_export, name="audit_export"),
]
