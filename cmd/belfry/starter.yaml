# Belfry's settings. Secrets stay in the environment. Run `belfry check` after a change.
# To try a setting that is commented out, delete the "#" before it.

listen: 127.0.0.1:8080

# Callers send a JWT that is signed with the secret in BELFRY_JWT_KEY.
auth:
  algorithm: HS256

# Who may read a record? With "everyone", any user can follow anything and be told of it.
# If some records are private, put the URL at which your application answers that here,
# such as https://app.example.com/belfry/access, and set BELFRY_CALLBACK_SECRET.
access: everyone

# Or answer by type of record, about many records in one call. members lists a group, such as a role.
# Then delete "access: everyone", or every type that has no readers here stays open to all.
#sources:
#  task:
#    readers: https://app.example.com/belfry/tasks/readers
#    describe: https://app.example.com/belfry/tasks/describe
#  role:
#    members: https://app.example.com/belfry/roles/members

# Your sites whose pages show <belfry-inbox>.
#trustedOrigins: [https://app.example.com]

# Nothing is deleted unless this is set.
#retention: 90d

# To send email, Belfry asks your application for addresses, and signs its unsubscribe
# links with BELFRY_LINK_SECRET. baseUrl is where users' browsers reach this server.
#directory: https://app.example.com/belfry/directory
#baseUrl: https://notifications.example.com
#channels:
#  email:
#    type: email
#    addr: smtp.example.com:587
#    from: Tracker <notify@example.com>
#    username: tracker
#    passwordEnv: SMTP_PASSWORD

catalog:
  - key: tasks
    name: Tasks
    channels:
      - inbox
#      - email
#    timing:
#      email: {delay: 5m, unlessRead: true}
    events:
      - key: task.assigned
        title: "{{.Actor.Name}} assigned {{.Data.title}}"
        body: '{{default "" .Data.note}}'
        url: "https://app.example.com/tasks/{{pathescape .SourceID}}"
        # Followers read the title above. A recipient with the reason "assigned", or with none, reads "you".
        byReason:
          assigned: &you
            title: "{{.Actor.Name}} assigned you {{.Data.title}}"
          direct: *you
        translations:
          fr:
            title: "{{.Actor.Name}} a assigné {{.Data.title}}"
            byReason:
              assigned: &vous
                title: "{{.Actor.Name}} vous a assigné {{.Data.title}}"
              direct: *vous
        example:
          title: Fix login
