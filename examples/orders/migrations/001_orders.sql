CREATE TABLE products (
    name  text PRIMARY KEY,
    cents bigint NOT NULL,
    stock bigint NOT NULL CHECK (stock >= 0)
);
INSERT INTO products VALUES ('mug', 1200, 100), ('vase', 4500, 5);

CREATE TABLE orders (
    id       text PRIMARY KEY,
    customer text NOT NULL,
    product  text NOT NULL REFERENCES products,
    quantity bigint NOT NULL,
    cents    bigint NOT NULL
);
CREATE INDEX orders_customer ON orders (customer);

CREATE TABLE receipts (
    order_id text NOT NULL REFERENCES orders,
    body     text NOT NULL
);
CREATE INDEX receipts_order ON receipts (order_id);
