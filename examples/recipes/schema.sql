CREATE TABLE account (id text PRIMARY KEY, tenant_id text NOT NULL, name text NOT NULL, email text NOT NULL, UNIQUE (tenant_id, email));
CREATE TABLE account_role (role text, account_id text REFERENCES account ON DELETE CASCADE, PRIMARY KEY (role, account_id));
CREATE TABLE token (tenant_id text, purpose text, subject text, value text NOT NULL, hash bytea NOT NULL UNIQUE,
                    expires_at timestamptz NOT NULL, PRIMARY KEY (tenant_id, purpose, subject));
