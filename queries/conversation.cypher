// A post in its context: up to ten posts above it in its thread, and its direct replies.
// $post (text): the post's id, or the id that its platform gave it
// $limit (integer, default 20): the most rows to return
// Needs the id of a post.
//
// A step below 0 is above the post. Where the limit cuts, the nearest of those and then the earliest replies stay.
MATCH (asked:Post)
WHERE asked.id = $post OR asked.source_id = $post
CALL (asked) {
  MATCH chain = (asked)-[:REPLIES_TO*0..10]->(p:Post)
  WHERE length(chain) <= asked.depth
  RETURN p
  UNION
  MATCH (asked)<-[:REPLIES_TO]-(p:Post)
  WHERE p.depth > asked.depth
  RETURN p
}
WITH p, p.depth - asked.depth AS step
ORDER BY step > 0, abs(step), p.created_at, p.id LIMIT $limit
OPTIONAL MATCH (p)<-[:POSTED]-(author:Account)
RETURN step, p.id AS post, p.created_at AS created_at, p.text AS text,
       coalesce(p.threat_flagged OR p.extremism_flagged, false) AS flagged,
       author.name AS account, author.flagged_posts AS account_flagged, author.posts AS account_posts
ORDER BY step, created_at, post
