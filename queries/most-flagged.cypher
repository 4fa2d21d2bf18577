// The accounts that wrote the most flagged posts, out of all that they wrote, with their reposts apart.
// $task (text, default "harm"): threat, extremism, a trained task, or harm for either of the first two
// $limit (integer, default 20): the most rows to return
// Needs flagged posts with authors. A rumour counts for nothing against an account.
MATCH (a:Account)
WITH a, a[CASE $task WHEN 'harm' THEN 'flagged_posts' ELSE $task + '_flagged_posts' END] AS account_flagged
WHERE account_flagged > 0
WITH a, account_flagged ORDER BY account_flagged DESC, a.posts, a.id LIMIT $limit
RETURN a.id AS account_id, a.name AS account, account_flagged, a.posts AS account_posts,
       COUNT {
         MATCH (a)-[:POSTED]->(p:Post)
         WHERE p.is_repost
           AND CASE $task WHEN 'harm' THEN p.threat_flagged OR p.extremism_flagged ELSE p[$task + '_flagged'] END
       } AS flagged_reposts,
       a.reposts AS reposts
ORDER BY account_flagged DESC, account_posts, account_id
