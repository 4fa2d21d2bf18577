// Where a rumour started in this project, and how far it went by copies, reposts, quotes and replies.
// $post (text): the id of a post that tells or reposts it, or the id that its platform gave it
// Needs the id of a post.
//
// The origin is the earliest post with the same text. Replies are the threads that the copies began, or the direct
// replies to a copy that is itself a reply.
MATCH (asked:Post)
WHERE asked.id = $post OR asked.source_id = $post
OPTIONAL MATCH (asked)-[:REPOSTS]->(original:Post)
WITH DISTINCT coalesce(original.text, asked.text) AS text
MATCH (copy:Post)
WHERE copy.text = text AND NOT EXISTS { (copy)-[:REPOSTS]->() }
WITH text, copy ORDER BY copy.created_at, copy.id
WITH text, collect(copy) AS copies
CALL (copies) {
  RETURN 0 AS rank, copies[0] AS p
  UNION ALL
  UNWIND tail(copies) AS p
  RETURN CASE WHEN p.is_repost THEN 2 ELSE 1 END AS rank, p
  UNION ALL
  UNWIND copies AS copy
  MATCH (copy)<-[:REPOSTS]-(p:Post)
  RETURN 2 AS rank, p
  UNION ALL
  UNWIND copies AS copy
  MATCH (copy)<-[:QUOTES]-(p:Post)
  RETURN 3 AS rank, p
  UNION ALL
  UNWIND copies AS copy
  MATCH (p:Post {thread: copy.id})
  WHERE p.depth > 0
  RETURN 4 AS rank, p
  UNION ALL
  UNWIND copies AS copy
  MATCH (copy)<-[:REPLIES_TO]-(p:Post)
  WHERE copy.depth > 0
  RETURN 4 AS rank, p
}
WITH copies[0].id AS origin, rank, p
OPTIONAL MATCH (p)<-[:POSTED]-(a:Account)
WITH origin, rank, count(DISTINCT p) AS posts, count(DISTINCT a) AS accounts,
     count(DISTINCT a.community) AS communities, min(p.created_at) AS first_at, max(p.created_at) AS last_at
RETURN origin, ['origin', 'copies', 'reposts', 'quotes', 'replies'][rank] AS way,
       posts, accounts, communities, first_at, last_at
ORDER BY origin, rank
