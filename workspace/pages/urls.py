from django.urls import path

from workspace.pages import dashboard, deletion, teaching, why
from workspace.pages.baselines import views as baselines
from workspace.pages.decisions import standards
from workspace.pages.decisions import views as decisions
from workspace.pages.evaluating import views as evaluating
from workspace.pages.explorer import views as explorer
from workspace.pages.records import public, publishing
from workspace.pages.records import views as records
from workspace.pages.rounds import mail, preview, workbooks
from workspace.pages.rounds import views as rounds
from workspace.pages.uploading import data
from workspace.pages.uploading import views as uploading

app_name = "workspace"
urlpatterns = [
    path("", dashboard.home, name="home"),
    path("studies", dashboard.studies, name="studies"),
    path("evaluations/<str:evaluation_id>/tags", dashboard.edit_tags, name="evaluation_tags"),
    path("studies/<str:study_id>/cases", explorer.cases, name="cases"),
    path("studies/<str:study_id>/case", explorer.case, name="case"),
    path("studies/<str:study_id>/history", explorer.history, name="history"),
    path("export", dashboard.export_evaluations, name="export_evaluations"),
    path("studies/<str:study_id>/export", explorer.export_cases, name="export_cases"),
    path("studies/<str:study_id>/delete", deletion.delete_study, name="delete_study"),
    path("evaluations/<str:evaluation_id>/delete", deletion.delete_evaluation, name="delete_evaluation"),
    path("studies/new", uploading.new_study, name="new_study"),
    path("studies/<str:study_id>/data", data.data, name="data"),
    path("studies/<str:study_id>/data/remove", data.remove, name="remove_data"),
    path("studies/<str:study_id>/data/<str:change_id>/undo", data.undo, name="undo_change"),
    path("studies/<str:study_id>/data/add", uploading.add_data, name="add_data"),
    path("uploads/<str:upload_id>", uploading.check, name="upload"),
    path("uploads/<str:upload_id>/discard", uploading.discard, name="discard_upload"),
    path("studies/<str:study_id>/evaluations", evaluating.evaluations, name="evaluations"),
    path("studies/<str:study_id>/evaluations/new", evaluating.evaluate, name="evaluate"),
    path("studies/<str:study_id>/specs/<str:spec_id>/run", evaluating.run_spec, name="run_spec"),
    path("studies/<str:study_id>/specs/<str:spec_id>/delete", evaluating.delete_spec, name="delete_spec"),
    path("evaluations/<str:evaluation_id>", evaluating.evaluation, name="evaluation"),
    path("evaluations/<str:evaluation_id>/cancel", evaluating.cancel, name="cancel_evaluation"),
    path("evaluations/<str:evaluation_id>/retry", evaluating.retry, name="retry_evaluation"),
    path("evaluations/<str:evaluation_id>/bar", evaluating.keep_bar, name="keep_bar"),
    path("evaluations/<str:evaluation_id>/again", evaluating.run_again, name="run_again"),
    path("evaluations/<str:evaluation_id>/spec", evaluating.save_spec, name="save_spec"),
    path("studies/<str:study_id>/why", why.why, name="why"),
    path("studies/<str:study_id>/why/themes", why.sort, name="themes"),
    path("studies/<str:study_id>/judges", teaching.judges, name="judges"),
    path("studies/<str:study_id>/judges/new", teaching.teach, name="teach"),
    path("studies/<str:study_id>/judges/<str:judge_id>/round", teaching.check_round, name="check_judge"),
    path("teachings/<str:teaching_id>", teaching.teaching, name="teaching"),
    path("teachings/<str:teaching_id>/cancel", teaching.cancel, name="cancel_teaching"),
    path("teachings/<str:teaching_id>/again", teaching.carry_on, name="carry_on_teaching"),
    path("judges/<str:judge_id>", teaching.judge, name="judge"),
    path("judges/<str:judge_id>/edit", teaching.edit, name="edit_judge"),
    path("judges/<str:judge_id>/measure", teaching.measure, name="measure_judge"),
    path("judges/<str:judge_id>/delete", teaching.delete, name="delete_judge"),
    path("studies/<str:study_id>/rounds", rounds.rounds, name="rounds"),
    path("studies/<str:study_id>/rounds/new", rounds.new_round, name="new_round"),
    path("studies/<str:study_id>/rounds/preview/<int:position>", preview.preview, name="preview"),
    path("studies/<str:study_id>/rounds/required", rounds.send_review_required, name="send_review_required"),
    path("rounds/<str:round_id>", rounds.show_round, name="round"),
    path("rounds/<str:round_id>/close", rounds.close, name="close_round"),
    path("rounds/<str:round_id>/mail", mail.send, name="mail_reviewers"),
    path("rounds/<str:round_id>/links/<str:link_id>/address", mail.address, name="set_address"),
    path("rounds/<str:round_id>/workbooks", workbooks.collect, name="collect_workbooks"),
    path("rounds/<str:round_id>/links/<str:link_id>/workbook", workbooks.workbook, name="workbook"),
    path("rounds/<str:round_id>/exclusions", rounds.exclude, name="exclude_reviewer"),
    path("rounds/<str:round_id>/links/<str:link_id>", rounds.link_code, name="link_code"),
    path("rounds/<str:round_id>/links/<str:link_id>/revoke", rounds.revoke, name="revoke_link"),
    path("rounds/<str:round_id>/links/<str:link_id>/release", rounds.release, name="release_quota"),
    path("studies/<str:study_id>/baseline", baselines.baseline, name="baseline"),
    path("studies/<str:study_id>/baseline/<str:evaluation_id>/check", baselines.baseline, name="check"),
    path(
        "studies/<str:study_id>/baseline/<str:evaluation_id>/accept", baselines.accept, name="accept_baseline"
    ),
    path("studies/<str:study_id>/compare", baselines.compare, name="compare"),
    path("studies/<str:study_id>/decision", decisions.decision, name="decision"),
    path(
        "studies/<str:study_id>/decisions/<str:decision_id>/standard",
        standards.set_standard,
        name="set_standard",
    ),
    path("standards", standards.standards, name="standards"),
    path("standards/<str:slot>", standards.standard, name="standard"),
    path("standards/<str:slot>/withdraw", standards.withdraw_standard, name="withdraw_standard"),
    path("standards/<str:slot>/<int:number>/roll-back", standards.roll_back_standard, name="roll_back"),
    path("studies/<str:study_id>/records", records.records, name="records"),
    path("studies/<str:study_id>/records/new", publishing.publish, name="publish"),
    path(
        "studies/<str:study_id>/records/<str:record_id>/revoke", records.revoke_record, name="revoke_record"
    ),
    path("studies/<str:study_id>/pushes/<str:push_id>", records.push, name="push"),
    path("records/<str:token>", public.record, name="record"),
    path("records/<str:token>/envelope.json", public.envelope, name="envelope"),
    path(".well-known/jwks.json", public.jwks, name="jwks"),
]
