// The path between two terms, a row a step: the shortest of up to five steps, and of those the most seen.
// $from (text): a lemma such as kill, or a target class such as PRONOUNS
// $to (text): another
// $network (text, default "thrnet"): thrnet, extnet, rumnet or detthr, or a task for the project's own network
// Needs two different terms of that network, at most five steps apart.
//
// shortestPath() would pick any one of the shortest, and not the same on both engines.
MATCH (a:Term {network: $network, text: $from})
MATCH (b:Term {network: $network, text: $to})
WHERE a <> b
MATCH path = allShortestPaths((a)-[:CO_OCCURS*..5]-(b))
WITH [term IN nodes(path) | term.text] AS terms, [pair IN relationships(path) | coalesce(pair.count, 0)] AS counts
ORDER BY reduce(least = counts[0], n IN counts | CASE WHEN n < least THEN n ELSE least END) DESC,
         reduce(total = 0, n IN counts | total + n) DESC, terms, counts
LIMIT 1
UNWIND range(1, size(counts)) AS step
RETURN step, $network AS network, terms[step - 1] AS term, terms[step] AS next_term, counts[step - 1] AS count
ORDER BY step
