-- +goose Up
-- The last good catalog, in one row.
CREATE TABLE catalog (
    generation BIGINT PRIMARY KEY,
    content    TEXT NOT NULL
);

-- The embedding models with which a sync has run to its end.
CREATE TABLE embedding_models (
    fingerprint TEXT PRIMARY KEY,
    whole_at    BIGINT NOT NULL
);

CREATE TABLE vectors (
    model  TEXT NOT NULL,
    hash   TEXT NOT NULL,
    vector BYTEA NOT NULL,
    PRIMARY KEY (hash, model)
);

CREATE TABLE examples (
    id          TEXT PRIMARY KEY,
    crew        TEXT NOT NULL,
    position    BIGINT NOT NULL,
    text        TEXT NOT NULL,
    description BIGINT NOT NULL,
    hash        TEXT NOT NULL
);

-- The last attempt to read each of the catalog's sources.
CREATE TABLE sources (
    crew     TEXT NOT NULL,
    location TEXT NOT NULL,
    tried_at BIGINT NOT NULL,
    failed   TEXT NOT NULL,
    message  TEXT NOT NULL,
    others   BIGINT NOT NULL,
    PRIMARY KEY (crew, location)
);

-- A curated document has no location. A skipped one has no passages.
CREATE TABLE documents (
    id        TEXT PRIMARY KEY,
    crew      TEXT NOT NULL,
    location  TEXT NOT NULL,
    source    TEXT NOT NULL,
    path      TEXT NOT NULL,
    version   TEXT NOT NULL,
    digest    TEXT NOT NULL,
    title     TEXT NOT NULL,
    link      TEXT NOT NULL,
    modified  BIGINT NOT NULL,
    skipped   TEXT NOT NULL,
    owner     TEXT NOT NULL,
    review_at BIGINT NOT NULL
);
CREATE INDEX documents_by_location ON documents (location, crew);

CREATE TABLE passages (
    id         TEXT PRIMARY KEY,
    document   TEXT NOT NULL REFERENCES documents (id),
    crew       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    generation BIGINT NOT NULL,
    position   BIGINT NOT NULL,
    headings   TEXT NOT NULL,
    place      TEXT NOT NULL,
    language   TEXT NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX passages_by_document ON passages (document, position);
CREATE INDEX passages_by_generation ON passages (generation);

-- What running processes must drop from their indexes.
CREATE TABLE removed_passages (
    id         TEXT PRIMARY KEY,
    generation BIGINT NOT NULL
);
CREATE INDEX removed_passages_by_generation ON removed_passages (generation);
