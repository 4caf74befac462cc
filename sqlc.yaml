version: "2"
sql:
  - engine: postgresql
    schema: [migrations/schema.sql, migrations/0*.sql]
    queries: queries
    gen:
      go:
        package: db
        out: internal/db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        query_parameter_limit: 1
        rename:
          ids: IDs
          actor_ids: ActorIDs
          decision_ids: DecisionIDs
          event_ids: EventIDs
          reserved_ids: ReservedIDs
          message_ids: MessageIDs
          parent_ids: ParentIDs
          new_parent_ids: NewParentIDs
          source_ids: SourceIDs
          tenant_ids: TenantIDs
          user_ids: UserIDs
          probe_ids: ProbeIDs
          content_actor_ids: ContentActorIDs
        overrides:
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: { type: Time, import: time, pointer: true }
