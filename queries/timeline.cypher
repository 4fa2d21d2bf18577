// How many posts were written and flagged in each hour, day or month that has any, in UTC.
// $by (hour|day|month, default "day"): the length of a period
// $task (text, default "harm"): threat, extremism, rumour, a trained task, or harm for either of the first two
// Needs posts with times.
MATCH (p:Post)
WHERE p.created_at IS NOT NULL
WITH datetime.truncate($by, p.created_at) AS period, p.is_repost AS repost,
     CASE $task WHEN 'harm' THEN p.threat_flagged OR p.extremism_flagged ELSE p[$task + '_flagged'] END AS hit,
     count(*) AS n
RETURN period,
       sum(CASE WHEN hit AND NOT repost THEN n ELSE 0 END) AS flagged_posts,
       sum(CASE WHEN repost THEN 0 ELSE n END) AS posts,
       sum(CASE WHEN hit AND repost THEN n ELSE 0 END) AS flagged_reposts,
       sum(CASE WHEN repost THEN n ELSE 0 END) AS reposts
ORDER BY period
