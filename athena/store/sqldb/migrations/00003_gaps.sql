-- +goose Up

-- Every finished question. Only answered ones and gaps keep text and detail.
CREATE TABLE asked (
    id                TEXT PRIMARY KEY,
    asker             TEXT NOT NULL,
    asked_at          BIGINT NOT NULL,
    outcome           TEXT NOT NULL,
    crew              TEXT NOT NULL,
    prompt_tokens     BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    money             DOUBLE PRECISION NOT NULL,
    detail            TEXT NOT NULL
);
CREATE INDEX asked_by_time ON asked (asked_at);

CREATE TABLE asked_sources (
    question TEXT NOT NULL REFERENCES asked (id) ON DELETE CASCADE,
    source   TEXT NOT NULL,
    PRIMARY KEY (question, source)
);

CREATE TABLE votes (
    question TEXT NOT NULL REFERENCES asked (id) ON DELETE CASCADE,
    person   TEXT NOT NULL,
    helpful  BIGINT NOT NULL,
    reason   TEXT NOT NULL,
    PRIMARY KEY (question, person)
);

-- Every crew ever seen, so that a removed one keeps its audience.
CREATE TABLE gap_crews (
    name       TEXT PRIMARY KEY,
    definition TEXT NOT NULL
);

CREATE TABLE curated_answers (
    id         BIGINT PRIMARY KEY,
    version    BIGINT NOT NULL,
    crew       TEXT NOT NULL,
    question   TEXT NOT NULL,
    answer     TEXT NOT NULL,
    file       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    owner_name TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    review_at  BIGINT NOT NULL,
    passage    TEXT NOT NULL
);

-- What an answer's owner has yet to be told. An empty source is the review date.
CREATE TABLE curated_alerts (
    answer BIGINT NOT NULL REFERENCES curated_answers (id) ON DELETE CASCADE,
    source TEXT NOT NULL,
    crew   TEXT NOT NULL,
    title  TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (answer, source)
);

-- A wording that leads to a curated answer, or else to a passage.
CREATE TABLE lessons (
    id       BIGINT PRIMARY KEY,
    answer   BIGINT REFERENCES curated_answers (id) ON DELETE CASCADE,
    passage  TEXT NOT NULL,
    question TEXT NOT NULL,
    asker    TEXT NOT NULL,
    teacher  TEXT NOT NULL,
    curator  BIGINT NOT NULL,
    wording  TEXT NOT NULL,
    model    TEXT NOT NULL,
    vector   BYTEA NOT NULL
);
CREATE INDEX lessons_by_answer ON lessons (answer);
CREATE INDEX lessons_by_question ON lessons (question);

-- A group is open while one of its gaps is.
CREATE TABLE gap_groups (
    id         BIGINT PRIMARY KEY,
    version    BIGINT NOT NULL,
    crew       TEXT NOT NULL,
    reply      TEXT NOT NULL DEFAULT '',
    closing    BIGINT NOT NULL DEFAULT 0,
    undo_until BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX gap_groups_by_undo ON gap_groups (undo_until);

CREATE TABLE gaps (
    id        BIGINT PRIMARY KEY,
    question  TEXT NOT NULL UNIQUE REFERENCES asked (id) ON DELETE CASCADE,
    group_id  BIGINT NOT NULL REFERENCES gap_groups (id),
    state     TEXT NOT NULL,
    asker     TEXT NOT NULL,
    private   BIGINT NOT NULL,
    wording   TEXT NOT NULL,
    opened_at BIGINT NOT NULL,
    -- Counts the changes nearby since the gap was last tested.
    stale     BIGINT NOT NULL,
    -- Gaps that were closed in one step share a closing.
    closing   BIGINT NOT NULL DEFAULT 0,
    closed_at BIGINT NOT NULL DEFAULT 0,
    answer    BIGINT NOT NULL DEFAULT 0,
    result    TEXT NOT NULL DEFAULT '',
    -- When the asker is to be told, or zero.
    tell_at   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX gaps_by_group ON gaps (group_id, state, asker, opened_at);
CREATE INDEX gaps_to_tell ON gaps (tell_at) WHERE tell_at > 0;
CREATE INDEX gaps_to_test ON gaps (id) WHERE stale > 0;

-- Apart from gaps, so that listing does not read vectors.
CREATE TABLE gap_vectors (
    id      BIGINT PRIMARY KEY REFERENCES gaps (id) ON DELETE CASCADE,
    wording TEXT NOT NULL,
    model   TEXT NOT NULL,
    vector  BYTEA NOT NULL
);

CREATE TABLE audit (
    id         BIGINT PRIMARY KEY,
    done_at    BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    action     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    detail     TEXT NOT NULL
);
CREATE INDEX audit_by_subject ON audit (subject);

-- What chat remembers about each curator: a step that waits for their yes.
CREATE TABLE curators (
    id          TEXT PRIMARY KEY,
    digested_at BIGINT NOT NULL,
    pending     TEXT NOT NULL DEFAULT '',
    pending_at  BIGINT NOT NULL DEFAULT 0
);
