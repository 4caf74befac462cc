-- Every statement can run again. An application whose tables change would use a
-- migration tool here; Belfry migrates its own schema either way.
SELECT pg_advisory_xact_lock(hashtext('tracker.migrate'));

CREATE SCHEMA IF NOT EXISTS tracker;

CREATE TABLE IF NOT EXISTS tracker.users (
    id       text PRIMARY KEY,
    name     text NOT NULL,
    email    text NOT NULL,
    is_admin boolean NOT NULL
);

CREATE TABLE IF NOT EXISTS tracker.phones (
    user_id text PRIMARY KEY REFERENCES tracker.users,
    number  text NOT NULL -- in E.164
);

CREATE TABLE IF NOT EXISTS tracker.projects (
    id           text PRIMARY KEY,
    name         text NOT NULL,
    team_channel text -- null if the team has none
);

CREATE TABLE IF NOT EXISTS tracker.members (
    project_id text REFERENCES tracker.projects,
    user_id    text REFERENCES tracker.users,
    PRIMARY KEY (project_id, user_id)
);

CREATE TABLE IF NOT EXISTS tracker.tasks (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id  text NOT NULL REFERENCES tracker.projects,
    title       text NOT NULL,
    assignee_id text NOT NULL REFERENCES tracker.users,
    due         timestamptz,
    done        boolean NOT NULL DEFAULT false,
    version     integer NOT NULL DEFAULT 1
);

CREATE TABLE IF NOT EXISTS tracker.comments (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id   bigint NOT NULL REFERENCES tracker.tasks ON DELETE CASCADE,
    author_id text NOT NULL REFERENCES tracker.users,
    body      text NOT NULL
);

CREATE TABLE IF NOT EXISTS tracker.invitations (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id text NOT NULL REFERENCES tracker.projects,
    email      text NOT NULL
);

CREATE TABLE IF NOT EXISTS tracker.resets (
    user_id    text PRIMARY KEY REFERENCES tracker.users,
    token_hash bytea NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL
);

-- The example has no sign-up, so its people and projects are fixed.
INSERT INTO tracker.users VALUES
    ('ada', 'Ada', 'ada@example.com', true),
    ('bob', 'Bob', 'bob@example.com', false),
    ('cleo', 'Cleo', 'cleo@example.com', false),
    ('dan', 'Dan', 'dan@example.com', false)
ON CONFLICT DO NOTHING;

INSERT INTO tracker.phones VALUES ('bob', '+14155550101'), ('cleo', '+14155550102')
ON CONFLICT DO NOTHING;

INSERT INTO tracker.projects VALUES ('website', 'Website', '#website'), ('payroll', 'Payroll', NULL)
ON CONFLICT DO NOTHING;

INSERT INTO tracker.members VALUES
    ('website', 'ada'), ('website', 'bob'), ('website', 'cleo'),
    ('payroll', 'ada'), ('payroll', 'dan')
ON CONFLICT DO NOTHING;
