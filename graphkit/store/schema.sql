CREATE TABLE project (
    id TEXT NOT NULL,
    revision TEXT NOT NULL,  -- Random, and new after every change.
    secret BLOB NOT NULL,  -- The key of the pseudonyms and of the marks in `erased`.
    pseudonymous INTEGER NOT NULL  -- Whether posts are stored under pseudonyms.
);

CREATE TABLE imports (
    digest TEXT PRIMARY KEY,  -- Of the posts, so that a renamed or zipped copy is recognised.
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    posts INTEGER NOT NULL,
    model TEXT NOT NULL,
    imported_at TEXT NOT NULL
);

CREATE TABLE posts (
    key INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    source_id TEXT NOT NULL,  -- With its prefix, so that it is unique within the source.
    fingerprint INTEGER NOT NULL,  -- Tells apart two posts that claim one id.
    claim INTEGER NOT NULL DEFAULT 1,  -- 2 for the second post to claim it.
    native_id TEXT,  -- Without the prefix, where there is one.
    platform TEXT,
    text TEXT NOT NULL,
    created_at INTEGER,  -- Microseconds since 1970, UTC.
    author_id TEXT,
    author_name TEXT,
    reply_to TEXT,  -- These three are source ids within the same source.
    repost_of TEXT,  -- Empty where the original was erased.
    quote_of TEXT,
    extra TEXT,  -- rows.Extra as JSON.
    redacted INTEGER NOT NULL,  -- Erasure changed it, so no import may complete it.
    model TEXT,  -- The version that scored it. Null until one has.
    UNIQUE (source, source_id, fingerprint)
);

CREATE TABLE assessments (
    post INTEGER NOT NULL REFERENCES posts,
    task TEXT NOT NULL,
    score REAL NOT NULL,
    flagged INTEGER NOT NULL,
    status TEXT NOT NULL,
    detail TEXT,  -- Assessment.to_dict() as JSON, for posts that are flagged, reported or given a class.
    PRIMARY KEY (post, task)
) WITHOUT ROWID;

CREATE TABLE networks (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    data BLOB NOT NULL
);

CREATE TABLE thresholds (
    task TEXT PRIMARY KEY,
    score REAL NOT NULL  -- From which the model in use flags.
);

CREATE TABLE reviews (
    post INTEGER NOT NULL REFERENCES posts,
    task TEXT,  -- Null for a note, which is about the whole post.
    said TEXT NOT NULL,  -- The note, or yes, no or unsure. The last row counts, and the others are its history.
    reviewer TEXT NOT NULL,
    reviewed_at INTEGER NOT NULL  -- Microseconds since 1970, UTC.
);

CREATE INDEX reviews_of_posts ON reviews (post);

CREATE TABLE erased (
    mark BLOB PRIMARY KEY,  -- A keyed hash of a name or an id.
    words INTEGER NOT NULL  -- How many words to look for in a text, or 0.
) WITHOUT ROWID;

CREATE TABLE queues (
    digest TEXT PRIMARY KEY  -- Of a review queue's file that holds nothing which the record lacks.
) WITHOUT ROWID;

CREATE TABLE post_vectors (
    post INTEGER PRIMARY KEY REFERENCES posts,
    has_words INTEGER NOT NULL,  -- Beside handles and links. Posts with none all have one vector.
    vector BLOB NOT NULL  -- Little-endian float16.
);

CREATE TABLE results (
    name TEXT NOT NULL,  -- Of a table in vectors.RESULTS.
    part BLOB NOT NULL  -- Some of its rows as Parquet, which reads millions of neighbours in a moment.
);

CREATE TABLE account_model (
    data BLOB NOT NULL  -- As embedding.model writes it. There is one row at most.
);
