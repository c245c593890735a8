"""Who may use each route. A route that is missing here fails the tests."""

ANYONE = "anyone"
"""No account is needed. Where the address holds a token, the token is the permission."""
VIEWER, MEMBER, OWNER = "viewer", "member", "owner"
"""A signed-in member of the team that owns the thing, with at least this role."""
SENDER = "sender"
"""Only the member who sent the file."""
NOBODY = None
"""The route does not take this method."""

# name: (GET, POST)
PAGES = {
    "healthz": (ANYONE, NOBODY),
    "api:index": (ANYONE, NOBODY),
    "api:docs": (ANYONE, NOBODY),
    "api:openapi": (ANYONE, NOBODY),
    "reviews:link": (ANYONE, ANYONE),
    "reviews:media": (ANYONE, NOBODY),
    "workspace:record": (ANYONE, NOBODY),
    "workspace:envelope": (ANYONE, NOBODY),
    "workspace:jwks": (ANYONE, NOBODY),
    # Getting in
    "teams:sign_in": (ANYONE, ANYONE),
    "teams:sign_in_link": (ANYONE, ANYONE),
    "teams:invitation": (ANYONE, ANYONE),
    "teams:sign_out": (NOBODY, ANYONE),
    # People
    "teams:account": (VIEWER, VIEWER),
    "teams:unsent": (VIEWER, NOBODY),
    "teams:switch_team": (NOBODY, VIEWER),
    "teams:people": (VIEWER, NOBODY),
    "teams:new_team": (NOBODY, OWNER),
    "teams:rename": (NOBODY, OWNER),
    "teams:invite": (NOBODY, OWNER),
    "teams:withdraw": (NOBODY, OWNER),
    "teams:change_role": (NOBODY, OWNER),
    "teams:remove": (NOBODY, OWNER),
    "teams:keys": (OWNER, OWNER),
    "teams:revoke_key": (NOBODY, OWNER),
    "teams:audit": (OWNER, NOBODY),
    "teams:audit_export": (OWNER, NOBODY),
    # Reading
    "workspace:home": (VIEWER, NOBODY),
    "workspace:studies": (VIEWER, NOBODY),
    "workspace:data": (VIEWER, NOBODY),
    "workspace:cases": (VIEWER, NOBODY),
    "workspace:case": (VIEWER, NOBODY),
    "workspace:history": (VIEWER, NOBODY),
    "workspace:export_cases": (VIEWER, NOBODY),
    "workspace:export_evaluations": (VIEWER, NOBODY),
    "reports:study": (VIEWER, NOBODY),
    "reports:download": (VIEWER, NOBODY),
    "media:file": (VIEWER, NOBODY),
    # Importing
    "workspace:new_study": (MEMBER, MEMBER),
    "workspace:add_data": (MEMBER, MEMBER),
    "workspace:upload": (SENDER, SENDER),
    "workspace:discard_upload": (NOBODY, SENDER),
    # Evaluating
    "workspace:evaluations": (VIEWER, NOBODY),
    "workspace:evaluation": (VIEWER, NOBODY),
    "workspace:evaluate": (MEMBER, MEMBER),
    "workspace:evaluation_tags": (MEMBER, MEMBER),
    "workspace:cancel_evaluation": (NOBODY, MEMBER),
    "workspace:retry_evaluation": (NOBODY, MEMBER),
    "workspace:keep_bar": (NOBODY, MEMBER),
    "workspace:run_again": (NOBODY, MEMBER),
    "workspace:save_spec": (NOBODY, MEMBER),
    "workspace:run_spec": (NOBODY, MEMBER),
    "workspace:delete_spec": (NOBODY, MEMBER),
    # Rounds
    "workspace:rounds": (VIEWER, NOBODY),
    "workspace:round": (VIEWER, NOBODY),
    "workspace:new_round": (MEMBER, MEMBER),
    "workspace:preview": (MEMBER, MEMBER),
    "workspace:send_review_required": (NOBODY, MEMBER),
    "workspace:link_code": (MEMBER, NOBODY),
    "workspace:close_round": (MEMBER, MEMBER),
    "workspace:revoke_link": (NOBODY, MEMBER),
    "workspace:release_quota": (NOBODY, MEMBER),
    "workspace:exclude_reviewer": (NOBODY, OWNER),
    # Deciding
    "workspace:baseline": (VIEWER, NOBODY),
    "workspace:check": (VIEWER, NOBODY),
    "workspace:compare": (VIEWER, NOBODY),
    "workspace:accept_baseline": (MEMBER, MEMBER),
    "workspace:decision": (VIEWER, MEMBER),
    "workspace:standards": (VIEWER, NOBODY),
    "workspace:standard": (VIEWER, NOBODY),
    "workspace:set_standard": (MEMBER, MEMBER),
    "workspace:roll_back": (MEMBER, MEMBER),
    # Records
    "workspace:records": (VIEWER, NOBODY),
    "workspace:push": (VIEWER, NOBODY),
    "workspace:publish": (MEMBER, MEMBER),
    "workspace:revoke_record": (NOBODY, MEMBER),
    # Deleting
    "workspace:delete_evaluation": (MEMBER, MEMBER),
    "workspace:delete_study": (OWNER, OWNER),
}

# A link's address is its only credential, and the preview of one stores nothing.
WITHOUT_CSRF_TOKEN = {"reviews:link", "workspace:preview"}

# The scope that a key of the owning team needs. No session will do.
CALLS = {
    "GET studies/{study_id}/baselines": "read",
    "GET evaluations/{evaluation_id}/check": "read",
    "GET evaluations/{evaluation_id}/compare/{reference_id}": "read",
    "POST studies/{study_id}/cases": "write",
    "GET studies/{study_id}/cases": "read",
    "GET studies/{study_id}/decisions": "read",
    "GET standards": "read",
    "GET standards/{slot}": "read",
    "GET standards/{slot}/revisions": "read",
    "GET evaluations/{evaluation_id}/deletion": "read",
    "DELETE evaluations/{evaluation_id}": "delete",
    "GET studies/{study_id}/deletion": "read",
    "DELETE studies/{study_id}": "delete",
    "POST studies/{study_id}/evaluations": "write",
    "GET evaluations/{evaluation_id}": "read",
    "POST evaluations/{evaluation_id}/cancel": "write",
    "POST evaluations/{evaluation_id}/retry": "write",
    "POST evaluations/{evaluation_id}/tags": "write",
    "GET studies/{study_id}/evaluations": "read",
    "GET evaluations": "read",
    "GET export": "read",
    "GET studies/{study_id}/export": "read",
    "POST studies/{study_id}/media": "write",
    "GET studies/{study_id}/media/{media_name}": "read",
    "POST studies/{study_id}/records": "write",
    "GET studies/{study_id}/records": "read",
    "POST records/{record_id}/revoke": "write",
    "POST pushes": "write",
    "GET studies/{study_id}/report": "read",
    "POST studies/{study_id}/rounds": "write",
    "POST studies/{study_id}/plan": "write",
    "GET studies/{study_id}/rounds": "read",
    "GET rounds/{round_id}": "read",
    "POST rounds/{round_id}/close": "write",
    "GET rounds/{round_id}/links": "write",
    "POST rounds/{round_id}/links/{link_id}/revoke": "write",
    "POST rounds/{round_id}/links/{link_id}/release": "write",
    "POST grade": "read",
    "GET metrics": "read",
    "GET providers": "read",
    "POST studies": "write",
    "GET studies": "read",
    "GET studies/{study_id}": "read",
    "POST studies/{study_id}/votes": "write",
    "GET webhooks/deliveries": "read",
}
