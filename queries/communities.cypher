// The largest communities of accounts, with their distinctive terms and their members' flagged posts.
// $limit (integer, default 20): the most rows to return
// Needs authors who answer, repost, quote or mention other accounts.
MATCH (a:Account)
WHERE a.community < $limit
WITH a.community AS community, count(*) AS accounts, sum(a.flagged_posts) AS flagged_posts, sum(a.posts) AS posts
MATCH (c:Community {id: 'accounts:' + toString(community)})
RETURN community, c.name AS terms, accounts, flagged_posts, posts
ORDER BY community
