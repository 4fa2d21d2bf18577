// The flagged threats that are aimed at one account, by score, with their authors.
// $account (text): the account's id, or its name in any case, with or without @
// $limit (integer, default 20): the most rows to return
// Needs an account that most-threatened shows.
MATCH (target:Account)
WHERE target.id = $account OR toLower($account) IN [toLower(target.name), '@' + toLower(target.name)]
MATCH (target)<-[aim:TARGETS]-(p:Post)
WITH p, min(aim.basis) AS basis
ORDER BY p.threat DESC, p.id LIMIT $limit
OPTIONAL MATCH (p)<-[:POSTED]-(author:Account)
RETURN p.id AS post, p.threat AS score, p.created_at AS created_at, basis, p.text AS text,
       author.name AS account, author.flagged_posts AS account_flagged, author.posts AS account_posts
ORDER BY score DESC, post
