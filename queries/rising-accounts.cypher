// The accounts that wrote more flagged posts in the last days than in as many days before, by the rise.
// $days (integer, default 7): the length of each of the two periods
// $until (time, optional): when the later one ends, such as 2015-01-08T12:00, or else with the last post that has an author
// $limit (integer, default 20): the most rows to return
// Needs posts with authors and times, and flagged ones in the later period. Try more days, or an earlier end.
MATCH (accounts:Network {id: 'accounts'})
WITH coalesce($until, accounts.last_at).epochSeconds AS finish, $days * 86400 AS span
MATCH (a:Account)
WHERE a.flagged_posts > 0
MATCH (a)-[:POSTED]->(p:Post)
WITH a, p, span, finish - p.created_at.epochSeconds AS age
WHERE age >= 0 AND age < 2 * span AND NOT p.is_repost
WITH a, age < span AS late, p.threat_flagged OR p.extremism_flagged AS hit
WITH a, count(CASE WHEN late AND hit THEN 1 END) AS flagged_now, count(CASE WHEN late THEN 1 END) AS posts_now,
     count(CASE WHEN hit AND NOT late THEN 1 END) AS flagged_before, count(CASE WHEN NOT late THEN 1 END) AS posts_before
WHERE flagged_now > flagged_before
RETURN a.id AS account_id, a.name AS account, flagged_now, posts_now, flagged_before, posts_before,
       a.flagged_posts AS account_flagged, a.posts AS account_posts
ORDER BY flagged_now - flagged_before DESC, posts_now, account_id
LIMIT $limit
