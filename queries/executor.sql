-- name: SetUpExecutor :exec
-- For this transaction alone. The queues swing between empty and huge faster than
-- statistics follow, so the planner is held to index lookups and plans each query
-- once. The time-outs free the locks of a process that has stalled, and so does
-- EndStalledTransactions, which knows it by its name.
SELECT set_config('application_name', 'belfry executor', true),
       set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
       set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
       set_config('enable_material', 'off', true), set_config('enable_memoize', 'off', true),
       set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
       set_config('statement_timeout', '15s', true), set_config('idle_in_transaction_session_timeout', '15s', true),
       CASE WHEN NOT @durable::boolean THEN set_config('synchronous_commit', 'off', true) END;

-- name: YieldToHosts :exec
-- For a transaction that writes rows which a caller may have locked. It gives up
-- before the server would look for a deadlock, and perhaps abort the caller.
SELECT set_config('lock_timeout', '200ms', true);
