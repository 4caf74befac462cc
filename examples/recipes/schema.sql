CREATE TABLE account (id text PRIMARY KEY, tenant_id text NOT NULL, name text NOT NULL, email text NOT NULL, UNIQUE (tenant_id, email));
CREATE TABLE account_role (role text, account_id text REFERENCES account ON DELETE CASCADE, PRIMARY KEY (role, account_id));
CREATE TABLE token (tenant_id text, purpose text, subject text, value text NOT NULL, hash bytea NOT NULL UNIQUE,
                    expires_at timestamptz NOT NULL, PRIMARY KEY (tenant_id, purpose, subject));
CREATE TABLE customer (id text PRIMARY KEY, name text NOT NULL, app_url text NOT NULL, logo_url text NOT NULL, color text NOT NULL, slack_token text);
CREATE TABLE project_slack (tenant_id text, project_id text, channel_id text, PRIMARY KEY (tenant_id, project_id, channel_id));
