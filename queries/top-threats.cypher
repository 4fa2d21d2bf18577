// The flagged posts with the highest threat scores, with their authors and reposts.
// $limit (integer, default 20): the most rows to return
// Needs posts that are flagged as threats.
//
// A repost stands in for an original that the project lacks, and shows no account.
MATCH (p:Post)
WHERE p.threat_flagged AND NOT EXISTS { (p)-[:REPOSTS]->() }
WITH p ORDER BY p.threat DESC, p.id LIMIT $limit
OPTIONAL MATCH (p)<-[:POSTED]-(author:Account)
WHERE NOT p.is_repost
RETURN p.id AS post, p.threat AS score, p.text AS text, COUNT { (p)<-[:REPOSTS]-() } AS reposts,
       author.name AS account, author.flagged_posts AS account_flagged, author.posts AS account_posts
ORDER BY score DESC, post
