// The posts nearest in meaning to a post, flagged or not.
// $post (text): the post's id, or the id that its platform gave it
// $limit (integer, default 20): the most rows to return
// Needs the id of a post, and a run of `graphkit embed DIR` since posts were last added or erased.
MATCH (asked:Post)
WHERE asked.id = $post OR asked.source_id = $post
MATCH (asked)-[near:SIMILAR_TO]->(p:Post)
OPTIONAL MATCH (p)<-[:POSTED]-(author:Account)
RETURN p.id AS post, near.similarity AS similarity, p.text AS text,
       coalesce(p.threat_flagged OR p.extremism_flagged, false) AS flagged, p.is_repost AS is_repost,
       author.name AS account, author.flagged_posts AS account_flagged, author.posts AS account_posts
ORDER BY similarity DESC, post
LIMIT $limit
