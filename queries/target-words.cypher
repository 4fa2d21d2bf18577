// The words tied to a target: those of the flagged posts that name a group or threaten an account.
// $target (text): a term such as muslim, a class such as OCCUPATIONS or MEMBERS (family and gender), or an account's id or @name
// $task (threat|extremism|rumour, default "threat"): whose flagged posts to read
// $limit (integer, default 20): the most rows to return
// Needs a term that top-terms shows, or an account that most-threatened shows.
//
// Words lead by their posts times their log odds, as "be" and "and" would lead by posts alone.
CALL () {
  MATCH (:Term {network: $task, text: $target})<-[:USES]-(p:Post)
  RETURN p
  UNION
  MATCH (a:Account)
  WHERE a.id = $target OR '@' + toLower(a.name) = toLower($target)
  MATCH (a)<-[:TARGETS]-(p:Post)
  RETURN p
}
MATCH (p)-[:USES]->(word:Term)
WITH word, count(*) AS posts
WHERE word.network = $task AND word.text <> $target AND NOT word.is_target
RETURN word.text AS term, posts, word.log_odds AS log_odds
ORDER BY posts * coalesce(log_odds, 1.0) DESC, term
LIMIT $limit
