"""Each post's place in its tree of replies."""

import numpy as np
import polars as pl


def reply_trees(posts: pl.DataFrame, replies: pl.DataFrame) -> pl.DataFrame:
    """Each `post` with its root as `thread`, its `depth`, and whether it or a reply below it is flagged.

    Each round doubles the steps that a post has taken towards its root, so a chain of any length takes few rounds.
    """
    posts = posts.select("post", "created_at", "flagged").sort("created_at", "post", nulls_last=True)
    rows = posts.select("post").with_row_index("row")
    steps = replies.join(rows, left_on="source", right_on="post").join(rows, left_on="target", right_on="post")
    everyone, rounds = np.arange(posts.height, dtype=np.int32), range(steps.height.bit_length())
    parent = everyone.copy()
    parent[steps["row"].to_numpy()] = steps["row_right"].to_numpy()

    # Every climb ends in a ring, if only a root's ring of one. Its earliest post becomes the root.
    above, earliest = parent, everyone
    for _ in rounds:
        earliest, above = np.minimum(earliest, earliest[above]), above[above]
    parent[earliest[above]] = earliest[above]

    above, depth = parent, (parent != everyone).astype(np.int64)
    leads_to_flag = posts["flagged"].to_numpy().copy()
    for _ in rounds:
        leads_to_flag[above[leads_to_flag]] = True
        depth, above = depth + depth[above], above[above]
    return posts.select("post", thread=posts["post"].gather(above), depth=depth, leads_to_flag=leads_to_flag)
