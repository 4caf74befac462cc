-- Runs before the numbered migrations, unless the schema exists. It is apart from
-- them so that they can run as a role that owns the schema and may create no other.
CREATE SCHEMA belfry;
