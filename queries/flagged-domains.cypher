// The domains that flagged posts link to, out of all the posts that link there.
// $task (text, default "harm"): threat, extremism, rumour, a trained task, or harm for either of the first two
// $limit (integer, default 20): the most rows to return
// Needs flagged posts with links.
MATCH (u:Url)<-[:LINKS_TO]-(p:Post)
WHERE u.domain IS NOT NULL
WITH DISTINCT u.domain AS domain, p
WITH domain, p.is_repost AS repost,
     CASE $task WHEN 'harm' THEN p.threat_flagged OR p.extremism_flagged ELSE p[$task + '_flagged'] END AS hit
WITH domain, count(CASE WHEN hit AND NOT repost THEN 1 END) AS flagged_posts,
     count(CASE WHEN NOT repost THEN 1 END) AS posts, count(CASE WHEN hit AND repost THEN 1 END) AS flagged_reposts
WHERE flagged_posts + flagged_reposts > 0
RETURN domain, flagged_posts, posts, flagged_reposts
ORDER BY flagged_posts DESC, flagged_reposts DESC, posts, domain
LIMIT $limit
