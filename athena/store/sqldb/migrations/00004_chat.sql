-- +goose Up
-- Work to do, and for a while the keys of work done. River's jobs only point here.
CREATE TABLE tasks (
    id         BIGINT PRIMARY KEY,
    task_key   TEXT NOT NULL UNIQUE,
    queue      TEXT NOT NULL,
    lane       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    priority   BIGINT NOT NULL,
    payload    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at     BIGINT NOT NULL,
    attempts   BIGINT NOT NULL DEFAULT 0,
    lease      TEXT NOT NULL DEFAULT '',
    -- When the task is taken for abandoned and handed out again.
    watch_at   BIGINT NOT NULL DEFAULT 0,
    done_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX tasks_lane ON tasks (lane, id) WHERE done_at = 0;
CREATE INDEX tasks_open ON tasks (queue, owner) WHERE done_at = 0;

-- The ids that the names of admins, curators and channels first resolved to.
CREATE TABLE chat_pins (
    platform TEXT NOT NULL,
    name     TEXT NOT NULL,
    id       TEXT NOT NULL,
    PRIMARY KEY (platform, name)
);

CREATE TABLE chat_cursors (
    platform     TEXT PRIMARY KEY,
    caught_up_at BIGINT NOT NULL
);

-- Each part of each letter, and where it was posted.
CREATE TABLE chat_posts (
    platform   TEXT NOT NULL,
    letter     TEXT NOT NULL,
    part       BIGINT NOT NULL,
    lane       TEXT NOT NULL,
    person     TEXT NOT NULL,
    channel    TEXT NOT NULL DEFAULT '',
    thread     TEXT NOT NULL DEFAULT '',
    post       TEXT NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL,
    PRIMARY KEY (platform, letter, part)
);
CREATE INDEX chat_posts_post ON chat_posts (post);

-- Threads in which the asker needs no new mention, from since until quiet_at.
CREATE TABLE chat_threads (
    platform TEXT NOT NULL,
    channel  TEXT NOT NULL,
    thread   TEXT NOT NULL,
    person   TEXT NOT NULL,
    since    BIGINT NOT NULL,
    quiet_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (platform, channel, thread)
);

-- One row for each message that asked something.
CREATE TABLE chat_questions (
    id         TEXT PRIMARY KEY,
    platform   TEXT NOT NULL,
    person     TEXT NOT NULL,
    channel    TEXT NOT NULL,
    thread     TEXT NOT NULL,
    language   TEXT NOT NULL,
    -- JSON: the text, and what was shown for each question in it.
    detail     TEXT NOT NULL,
    asked_at   BIGINT NOT NULL,
    replied_at BIGINT NOT NULL
);
CREATE INDEX chat_questions_person ON chat_questions (platform, person, asked_at);
CREATE INDEX chat_questions_asked ON chat_questions (asked_at);
