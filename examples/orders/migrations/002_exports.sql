CREATE TABLE exports (
    id        text PRIMARY KEY,
    remaining bigint NOT NULL,
    report    text
);

CREATE TABLE export_parts (
    export_id text NOT NULL REFERENCES exports,
    customer  text NOT NULL,
    orders    bigint NOT NULL,
    cents     bigint NOT NULL,
    error     text NOT NULL,
    PRIMARY KEY (export_id, customer)
);
