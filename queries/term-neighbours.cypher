// The terms that come shortly before or after a term in a network, the weightiest first.
// $term (text): a lemma such as kill, or a target class such as PRONOUNS
// $network (text, default "thrnet"): thrnet, extnet, rumnet or detthr, or a task for the project's own network
// $limit (integer, default 20): the most rows to return
// Needs a term of that network: a lemma in lower case, or a target class in capitals.
MATCH (term:Term {network: $network, text: $term})-[pair:CO_OCCURS]-(other:Term)
WITH DISTINCT term, pair, other
RETURN other.text AS neighbour, CASE WHEN startNode(pair) = term THEN 'after' ELSE 'before' END AS position,
       pair.count AS count, pair.weight AS weight
ORDER BY weight DESC, neighbour, position
LIMIT $limit
