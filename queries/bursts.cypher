// The texts and links that the most accounts posted in one run, each within a minute of the last.
// $limit (integer, default 20): the most rows to return
// Needs posts with authors and times, and a text or link that two accounts posted within a minute.
MATCH (b:Burst)
RETURN b.id AS burst, b.shares AS shares, b.content AS content, b.accounts AS accounts,
       b.flagged_posts AS flagged_posts, b.posts AS posts, b.first_at AS first_at, b.seconds AS seconds
ORDER BY accounts DESC, posts DESC, burst
LIMIT $limit
