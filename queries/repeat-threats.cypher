// Who threatens the same account again and again.
// $least (integer, default 2): the fewest flagged threats from one author at one account
// $limit (integer, default 20): the most rows to return
// Needs flagged threats with authors that answer or name an account. Try least=1.
MATCH (p:Post)-[:TARGETS]->(target:Account)
MATCH (p)<-[:POSTED]-(a:Account)
WITH a, target, count(*) AS threats, min(p.created_at) AS first_at, max(p.created_at) AS last_at
WHERE threats >= $least
RETURN a.id AS account_id, a.name AS account, a.flagged_posts AS account_flagged, a.posts AS account_posts,
       target.id AS target_id, target.name AS target, target.flagged_posts AS target_flagged,
       target.posts AS target_posts, threats, first_at, last_at
ORDER BY threats DESC, account_id, target_id
LIMIT $limit
