-- +goose Up

-- The size of a content that was replaced or deleted, and 0 for an upload.
ALTER TABLE kiln.blob_loose ADD size bigint NOT NULL DEFAULT 0;
