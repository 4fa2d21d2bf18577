// The rumours that went furthest, each with the post where it started in this project.
// $limit (integer, default 20): the most rows to return
// Needs posts that are flagged as rumours.
//
// Copies of one text are one rumour. Its reach is those posts, their reposts and quotes, and the threads that they began.
// A repost stands in for an original that the project lacks, and shows no account.
MATCH (p:Post)
WHERE p.rumour_flagged AND NOT EXISTS { (p)-[:REPOSTS]->() }
WITH p, COUNT { (p)<-[:REPOSTS]-() } AS reposts, COUNT { (p)<-[:QUOTES]-() } AS quotes,
     coalesce(p.thread_posts - 1, COUNT { (p)<-[:REPLIES_TO]-() }) AS replies
ORDER BY p.created_at, p.id
WITH p.text AS text, collect(p)[0] AS first, count(CASE WHEN NOT p.is_repost THEN 1 END) AS posts,
     sum(reposts) + count(CASE WHEN p.is_repost THEN 1 END) AS reposts, sum(quotes) AS quotes, sum(replies) AS replies
ORDER BY posts + reposts + quotes + replies DESC, first.rumour DESC, first.id LIMIT $limit
OPTIONAL MATCH (first)<-[:POSTED]-(author:Account)
WHERE NOT first.is_repost
RETURN first.id AS post, first.created_at AS created_at, first.rumour AS score, text, posts, reposts, quotes, replies,
       author.name AS account, author.flagged_posts AS account_flagged, author.posts AS account_posts
ORDER BY posts + reposts + quotes + replies DESC, score DESC, post
