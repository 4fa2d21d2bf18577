// The terms that most set the project's flagged posts apart from its others: by count times log odds.
// $task (threat|extremism|rumour, default "threat"): whose flagged posts to read
// $limit (integer, default 20): the most rows to return
// Needs posts that are flagged for the task.
MATCH (t:Term)
WHERE t.network = $task
RETURN t.text AS term, t.count AS count, t.log_odds AS log_odds, t.is_target AS is_target
ORDER BY count * coalesce(log_odds, 1.0) DESC, term
LIMIT $limit
