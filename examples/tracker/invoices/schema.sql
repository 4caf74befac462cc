-- Every statement can run again. Users are named by id alone: their table is another module's.
SELECT pg_advisory_xact_lock(hashtext('invoices.migrate'));

CREATE SCHEMA IF NOT EXISTS invoices;

CREATE TABLE IF NOT EXISTS invoices.roles (
    role    text,
    user_id text,
    PRIMARY KEY (role, user_id)
);

CREATE TABLE IF NOT EXISTS invoices.invoices (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    supplier     text NOT NULL,
    euros        integer NOT NULL,
    submitter_id text NOT NULL,
    status       text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'approved', 'rejected'))
);

-- The one rule of who sees an invoice, for the pages and for Belfry alike.
CREATE OR REPLACE VIEW invoices.readers AS
SELECT id AS invoice_id, submitter_id AS user_id FROM invoices.invoices
UNION ALL
SELECT i.id, r.user_id FROM invoices.invoices i, invoices.roles r;

INSERT INTO invoices.roles VALUES ('approver', 'bob'), ('approver', 'cleo'), ('controller', 'dan')
ON CONFLICT DO NOTHING;
