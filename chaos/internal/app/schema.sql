CREATE SCHEMA app;

CREATE TABLE app.member (tenant_id text, project_id text, user_id text, PRIMARY KEY (tenant_id, project_id, user_id));

-- The business row that commits with each event. stopped is set by a cancel that came in time.
CREATE TABLE app.change (n integer PRIMARY KEY, stopped boolean NOT NULL DEFAULT false);
