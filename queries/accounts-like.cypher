// The accounts most like one in what they post and whom they address. Being alike counts for nothing against them.
// $account (text): the account's id, or its name in any case, with or without @
// $limit (integer, default 20): the most rows to return
// Needs an account that wrote a post, and a run of `graphkit embed DIR` since posts were last added or erased.
MATCH (asked:Account)
WHERE asked.id = $account OR toLower($account) IN [toLower(asked.name), '@' + toLower(asked.name)]
MATCH (asked)-[near:SIMILAR_ACCOUNT]->(a:Account)
RETURN a.id AS account_id, a.name AS account, near.similarity AS similarity,
       a.flagged_posts AS account_flagged, a.posts AS account_posts
ORDER BY similarity DESC, account_id
LIMIT $limit
