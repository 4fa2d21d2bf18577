// The threads with the most flagged replies, each with the post that began it.
// $task (text, default "harm"): threat, extremism, rumour, a trained task, or harm for either of the first two
// $limit (integer, default 20): the most rows to return
// Needs flagged replies whose parents are in the project.
MATCH (p:Post)
WHERE CASE $task WHEN 'harm' THEN p.threat_flagged OR p.extremism_flagged ELSE p[$task + '_flagged'] END
  AND p.depth > 0 AND NOT p.is_repost
WITH p.thread AS thread, count(*) AS flagged_replies
ORDER BY flagged_replies DESC, thread LIMIT $limit
MATCH (root:Post {id: thread})
RETURN root.id AS post, flagged_replies, root.thread_posts - 1 AS replies, root.thread_accounts AS accounts,
       root.text AS text
ORDER BY flagged_replies DESC, post
