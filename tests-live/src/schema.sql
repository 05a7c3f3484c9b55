-- The tables of every scratch database, in SQL that all engines take. A semicolon ends each statement.
CREATE TABLE customer (
    id INTEGER NOT NULL PRIMARY KEY,
    name VARCHAR(40) NOT NULL,
    email VARCHAR(80),
    country VARCHAR(2) DEFAULT 'NL',
    CONSTRAINT customer_email UNIQUE (email)
);
CREATE TABLE invoice (
    id INTEGER NOT NULL PRIMARY KEY,
    customer_id INTEGER NOT NULL,
    total DECIMAL(10, 2) NOT NULL,
    CONSTRAINT invoice_customer FOREIGN KEY (customer_id) REFERENCES customer (id)
);
CREATE INDEX invoice_by_total ON invoice (total, customer_id);
-- Composite keys, in another order than their columns.
CREATE TABLE invoice_line (
    line_no INTEGER NOT NULL,
    invoice_id INTEGER NOT NULL,
    product VARCHAR(40) NOT NULL,
    PRIMARY KEY (invoice_id, line_no),
    CONSTRAINT line_invoice FOREIGN KEY (invoice_id) REFERENCES invoice (id)
);
CREATE TABLE shipment (
    id INTEGER NOT NULL PRIMARY KEY,
    of_line INTEGER NOT NULL,
    of_invoice INTEGER NOT NULL,
    CONSTRAINT shipment_line FOREIGN KEY (of_invoice, of_line) REFERENCES invoice_line (invoice_id, line_no)
);
CREATE VIEW large_invoice AS SELECT id, total FROM invoice WHERE total > 50;
CREATE TABLE one_row (n INTEGER NOT NULL);
-- 1 to 2048.
CREATE TABLE numbers (n INTEGER NOT NULL PRIMARY KEY);

INSERT INTO customer VALUES (1, 'Ada', 'ada@example.com', 'GB');
INSERT INTO customer VALUES (2, 'Bram', NULL, 'NL');
INSERT INTO customer VALUES (3, 'O''Neil', 'oneil@example.com', 'IE');
INSERT INTO invoice VALUES (10, 1, 19.99);
INSERT INTO invoice VALUES (11, 1, 80.25);
INSERT INTO invoice VALUES (12, 3, 5.5);
INSERT INTO invoice_line VALUES (1, 10, 'Kettle');
INSERT INTO invoice_line VALUES (1, 11, 'Lamp');
INSERT INTO invoice_line VALUES (2, 11, 'Bulb');
INSERT INTO shipment VALUES (100, 2, 11);
INSERT INTO one_row VALUES (1);
INSERT INTO numbers VALUES (1);
INSERT INTO numbers VALUES (2);
INSERT INTO numbers SELECT 2 * a.n + b.n FROM numbers a, numbers b WHERE a.n = 1;
INSERT INTO numbers SELECT 4 * a.n + b.n FROM numbers a, numbers b WHERE a.n < 4;
INSERT INTO numbers SELECT 16 * a.n + b.n FROM numbers a, numbers b WHERE a.n < 16;
INSERT INTO numbers SELECT 256 * a.n + b.n FROM numbers a, numbers b WHERE a.n < 8;
