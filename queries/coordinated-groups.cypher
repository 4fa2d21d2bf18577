// Groups of accounts that posted the same texts or links within a minute, by how often. A share button does that too.
// $limit (integer, default 20): the most rows to return
// Needs posts with authors and times, and a text or link that two accounts posted within a minute.
MATCH (b:Burst)<-[:IN_BURST]-(p:Post)
MATCH (p)<-[:POSTED]-(a:Account)
WHERE a.coordination_group IS NOT NULL
WITH a.coordination_group AS group, count(DISTINCT a) AS accounts, count(DISTINCT b) AS bursts,
     count(DISTINCT CASE WHEN p.threat_flagged OR p.extremism_flagged THEN p END) AS flagged_posts,
     count(DISTINCT p) AS posts, min(p.created_at) AS first_at, max(p.created_at) AS last_at
ORDER BY bursts DESC, accounts DESC, group LIMIT $limit
MATCH (c:Community {id: 'coordination:' + toString(group)})
RETURN group, c.name AS terms, accounts, bursts, flagged_posts, posts, first_at, last_at
ORDER BY bursts DESC, accounts DESC, group
