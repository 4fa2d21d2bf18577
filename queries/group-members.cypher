// The accounts of a coordinated group, by their posts in bursts, each with one thing that it shared.
// $group (integer): the group's number in coordinated-groups
// $limit (integer, default 20): the most rows to return
// Needs a number that coordinated-groups shows.
MATCH (a:Account)
WHERE a.coordination_group = $group
MATCH (a)-[:POSTED]->(p:Post)-[:IN_BURST]->(b:Burst)
WITH a, count(DISTINCT p) AS posts_in_bursts, min(b.content) AS shared
RETURN a.id AS account_id, a.name AS account, posts_in_bursts, shared,
       a.flagged_posts AS account_flagged, a.posts AS account_posts
ORDER BY posts_in_bursts DESC, account_id
LIMIT $limit
