// Why a post was flagged: each task's score and the terms behind it, the weightiest first.
// $post (text): the post's id, or the id that its platform gave it
// Needs the id of a flagged post.
MATCH (p:Post)
WHERE p.id = $post OR p.source_id = $post
UNWIND [key IN keys(p) WHERE key ENDS WITH '_flagged' AND p[key] = true | left(key, size(key) - 8)] AS task
OPTIONAL MATCH (p)-[evidence:EVIDENCE]->(term:Term)
WHERE evidence.task = task
// A model with no network leaves its words on the post.
RETURN p.id AS post, task, p[task] AS score, coalesce(term.text, p.evidence) AS term, evidence.weight AS weight
ORDER BY post, task, weight DESC, term
