// Whether the DetThr rule calls a sequence of tokens a threat.
// $tokens (list): the post's terms, in order, such as ["kill", "PRONOUNS"]
// $network (text, default "detthr"): the network to look them up in
// $verb_first (boolean, default true): whether an edge from the word before a target is enough
// Needs no posts, and always gives one row.
//
// The same rule as graphkit/networks/detthr.py: z is the token before a target, and x and y follow it.
UNWIND range(0, size($tokens) - 1) AS i
WITH CASE WHEN i > 0 THEN $tokens[i - 1] END AS z, $tokens[i] AS token, $tokens[i + 1] AS x, $tokens[i + 2] AS y
MATCH (target:Term {network: $network, text: token})
WHERE target.is_target
OPTIONAL MATCH (before:Term {network: $network, text: z})
OPTIONAL MATCH (next:Term {network: $network, text: x})
OPTIONAL MATCH (second:Term {network: $network, text: y})
WITH target, before, next, second
WHERE ($verb_first AND EXISTS { (before)-[:CO_OCCURS]->(target) })
   OR (
     (EXISTS { (next)<-[:CO_OCCURS]-(target) } OR EXISTS { (second)<-[:CO_OCCURS]-(target) })
     AND (
       size($tokens) = 2
       OR EXISTS {
         MATCH (next)-[:SYNONYM_OF*0..1]->(a:Term)
         MATCH (second)-[:SYNONYM_OF*0..1]->(b:Term)
         MATCH (a)-[:CO_OCCURS]-(b)
       }
       OR EXISTS { (before)-[:SYNONYM_OF*0..1]->(:Term)-[:CO_OCCURS]->(target) }
     )
   )
RETURN count(*) > 0 AS threat
