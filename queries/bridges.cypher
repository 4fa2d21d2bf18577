// The accounts that join two communities, by their ties to the other side. It shows position, and judges nobody.
// $first (integer, optional): only bridges from or to this community, by its number in the query communities
// $second (integer, optional): and only those whose other side is this one
// $limit (integer, default 20): the most rows to return
// Needs ties between communities of accounts. An account is listed with the one other community that it has most ties to.
MATCH (a:Account)
WHERE a.bridge_ties > 0 AND all(side IN [$first, $second] WHERE side IS NULL OR side IN [a.community, a.bridges_to])
WITH a ORDER BY a.bridge_ties DESC, a.betweenness DESC, a.id LIMIT $limit
MATCH (home:Community {id: 'accounts:' + toString(a.community)})
MATCH (away:Community {id: 'accounts:' + toString(a.bridges_to)})
RETURN a.id AS account_id, a.name AS account, a.community AS community, home.name AS terms,
       a.bridges_to AS other_community, away.name AS other_terms, a.bridge_ties AS ties,
       a.flagged_posts AS account_flagged, a.posts AS account_posts
ORDER BY ties DESC, a.betweenness DESC, account_id
