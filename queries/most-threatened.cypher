// The accounts that flagged threats are aimed at, by how many different authors wrote them.
// $limit (integer, default 20): the most rows to return
// Needs flagged threats that answer or name an account.
MATCH (p:Post)-[:TARGETS]->(target:Account)
OPTIONAL MATCH (p)<-[:POSTED]-(author:Account)
WITH target, author, COUNT { (p)<-[:REPOSTS]-() } AS copies
WITH target, count(DISTINCT author) AS authors, count(*) AS threats, sum(copies) AS reposts
RETURN target.id AS account_id, target.name AS account, authors, threats, reposts,
       target.flagged_posts AS account_flagged, target.posts AS account_posts
ORDER BY authors DESC, threats DESC, reposts DESC, account_id
LIMIT $limit
