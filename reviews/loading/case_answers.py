"""SQL for what was said of a study's cases besides the votes. Each takes the parameter `study`."""

from reviews.loading.counting import STANDING_VOTE, STUDY_VOTES

# To select from: the answers to further questions that came with the votes that count.
# `round_id` and `number` are those of the vote.
STUDY_ANSWERS = f"""(
    SELECT said.case_id, said.round_id, said.number, f.id, f.question, f.candidate, f.value
    FROM {STUDY_VOTES} said
        JOIN reviews_assignment s ON s.id = said.number AND s.round_id = said.round_id
        JOIN {STANDING_VOTE}
        JOIN reviews_furtheranswer f ON f.vote_id = v.id)"""

# To select from: models' choices that came in files.
STUDY_VERDICTS = """(
    SELECT i.case_id, i.a, i.b, i.choice, i.reason, i.judge, r.id AS round_id, r.dataset_version AS version,
        r.opened_at, i.id AS number
    FROM reviews_round r JOIN reviews_importedverdict i ON i.round_id = r.id
    WHERE r.study_id = %(study)s AND NOT r.staging)"""
