-- Triggers that note what the end state would not show. They change nothing of Belfry's.

-- How far the module's clock is ahead, and when it last jumped.
CREATE TABLE app.clock AS SELECT 0 AS skew_seconds, clock_timestamp() AS jumped_at;

-- A lease that passed from one holder to another. It ran out by itself unless the clock has just jumped.
CREATE TABLE app.takeover (ran_out boolean NOT NULL);
CREATE FUNCTION app.note_takeover() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO app.takeover SELECT jumped_at < clock_timestamp() - interval '30 s' FROM app.clock;
    RETURN NULL;
END $$;
CREATE TRIGGER takeover AFTER UPDATE ON belfry.event_queue
    FOR EACH ROW WHEN (OLD.lease <> NEW.lease) EXECUTE FUNCTION app.note_takeover();
CREATE TRIGGER takeover AFTER UPDATE ON belfry.message
    FOR EACH ROW WHEN (OLD.lease <> NEW.lease) EXECUTE FUNCTION app.note_takeover();

-- Nobody holds a message that was sent, so only a stale worker could write to it.
CREATE TABLE app.reopened (message_id text NOT NULL);
CREATE FUNCTION app.note_reopened() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO app.reopened VALUES (OLD.id);
    RETURN NULL;
END $$;
CREATE TRIGGER reopened AFTER UPDATE ON belfry.message
    FOR EACH ROW WHEN (OLD.status = 'SENT') EXECUTE FUNCTION app.note_reopened();
