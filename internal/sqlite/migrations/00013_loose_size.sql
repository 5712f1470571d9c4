-- +goose Up

-- The size of a content that was replaced or deleted, and 0 for an upload.
ALTER TABLE blob_loose ADD size INTEGER NOT NULL DEFAULT 0;
