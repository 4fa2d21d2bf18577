// The flagged posts that use a term, or two, by score.
// $term (text): a lemma such as kill, or a target class such as PRONOUNS
// $also (text, optional): a second term that they must use
// $task (threat|extremism|rumour, default "threat"): whose flagged posts to read
// $limit (integer, default 20): the most rows to return
// Needs a term of the project's flagged posts, spelled as top-terms shows it.
MATCH (:Term {network: $task, text: $term})<-[:USES]-(p:Post)
WHERE $also IS NULL OR $also IN [(p)-[:USES]->(other:Term) WHERE other.network = $task | other.text]
WITH p ORDER BY p[$task] DESC, p.id LIMIT $limit
OPTIONAL MATCH (p)<-[:POSTED]-(author:Account)
RETURN p.id AS post, p[$task] AS score, p.text AS text, p.is_repost AS is_repost,
       author.name AS account, author.flagged_posts AS account_flagged, author.posts AS account_posts
ORDER BY score DESC, post
