// What one account posted: its own flagged posts first, then its flagged reposts, then the rest, by score.
// $account (text): the account's id, or its name in any case, with or without @
// $limit (integer, default 20): the most rows to return
// Needs an account that has posted.
MATCH (a:Account)
WHERE a.id = $account OR toLower($account) IN [toLower(a.name), '@' + toLower(a.name)]
MATCH (a)-[:POSTED]->(p:Post)
WITH a, p, coalesce(p.threat_flagged OR p.extremism_flagged, false) AS flagged,
     coalesce(CASE WHEN p.extremism > p.threat THEN p.extremism END, p.threat, p.extremism, 0.0) AS score
ORDER BY flagged DESC, p.is_repost, score DESC, p.id LIMIT $limit
RETURN p.id AS post, flagged, p.is_repost AS is_repost, p.threat AS threat, p.extremism AS extremism,
       p.created_at AS created_at, p.text AS text,
       a.name AS account, a.flagged_posts AS account_flagged, a.posts AS account_posts
ORDER BY flagged DESC, is_repost, score DESC, post
