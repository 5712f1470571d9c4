-- The first $1 rows that no failed row holds back, as far as they weigh $3 together. Of a row that is
-- larger than $2, only the size is read. For a round that passes over destinations, pendingQuery puts more
-- SQL in the place of the two comments below.
SELECT id, substr(CAST(version AS text), 1, 20), substr(ordering_key, 1, 257), size,
    CASE WHEN size <= $2 THEN event_id END,
    CASE WHEN size <= $2 THEN target END,
    CASE WHEN size <= $2 THEN destination END,
    CASE WHEN size <= $2 THEN kind END,
    CASE WHEN size <= $2 THEN payload END,
    CASE WHEN size <= $2 THEN CAST(metadata AS text) END,
    CASE WHEN size <= $2 THEN traceparent END,
    CASE WHEN size <= $2 THEN tracestate END
FROM (
    SELECT *, sum(CASE WHEN size <= $2 THEN size ELSE 0 END + 2048) OVER (ORDER BY id) AS weight
    FROM (
        SELECT o.*, CAST(coalesce(octet_length(payload), 0) AS bigint) + octet_length(event_id) + octet_length(target) + octet_length(destination)
            + coalesce(octet_length(kind), 0) + coalesce(octet_length(CAST(metadata AS text)), 0)
            + coalesce(octet_length(traceparent), 0) + coalesce(octet_length(tracestate), 0) AS size
        FROM kiln_outbox o /* skipped keys */
        WHERE state = 'pending' AND NOT EXISTS (
            SELECT 1 FROM kiln_outbox f WHERE f.state = 'failed' AND f.ordering_key = o.ordering_key AND f.ordering_key <> '' AND f.id < o.id)
            /* not skipped */
        ORDER BY id LIMIT $1
    ) AS oldest
) AS weighed
WHERE weight <= $3 ORDER BY id
