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

-- Who took each lease. Every worker connects under a name of its own.
CREATE TABLE app.holder (lease bigint PRIMARY KEY, worker text NOT NULL);
CREATE FUNCTION app.note_holder() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO app.holder VALUES (NEW.lease, current_setting('application_name')) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER holder AFTER INSERT OR UPDATE OF lease ON belfry.event_queue
    FOR EACH ROW WHEN (NEW.lease IS NOT NULL) EXECUTE FUNCTION app.note_holder();
CREATE TRIGGER holder AFTER INSERT OR UPDATE OF lease ON belfry.message
    FOR EACH ROW WHEN (NEW.lease IS NOT NULL) EXECUTE FUNCTION app.note_holder();

-- An outcome that was written by a worker who did not hold the row. A query is known by the name that sqlc puts first.
CREATE TABLE app.stale_outcome (query text NOT NULL);
CREATE FUNCTION app.note_stale_outcome() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO app.stale_outcome
    SELECT query FROM split_part(left(current_query(), 50), ' ', 3) query
    WHERE query = ANY (TG_ARGV)
      AND NOT EXISTS (SELECT FROM app.holder WHERE lease = OLD.lease AND worker = current_setting('application_name'));
    RETURN NULL;
END $$;
CREATE TRIGGER stale_outcome AFTER UPDATE OR DELETE ON belfry.event_queue
    FOR EACH ROW EXECUTE FUNCTION app.note_stale_outcome('WriteEvents', 'ReleaseEvents');
CREATE TRIGGER stale_outcome AFTER UPDATE OR DELETE ON belfry.message
    FOR EACH ROW EXECUTE FUNCTION app.note_stale_outcome('RecordOutcomes');
