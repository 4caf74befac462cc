# Every key that the file has. The tests put their own servers in place of the example hosts.
listen: 127.0.0.1:0
baseUrl: https://notifications.example.com
trustedOrigins: [https://app.example.com]
multiTenant: true
retention: 90d
language: en
auth:
  algorithm: HS256
  issuer: tracker
  audience: belfry
access: https://backend.example.com/access
sources:
  invoice: {readers: https://backend.example.com/readers, describe: https://backend.example.com/describe}
  role: {members: https://backend.example.com/members}
directory: https://backend.example.com/directory

channels:
  email:
    type: email
    addr: smtp.example.com:587
    from: Tracker <notify@example.com>
    security: noTls
    inboxUrl: https://app.example.com/inbox
    strings:
      fr: {open: Voir le détail, unsubscribe: Se désabonner, summary: "{n} nouveautés"}
    limits:
      concurrency: 4
      perSecond: 50.5
      timeout: 30s
      throttle: {messages: 10, per: 1h}
  slack:
    type: slack
    baseUrl: https://backend.example.com/slack
    tokenEnv: SLACK_TOKEN
    tenantTokenEnv: {acme: ACME_SLACK_TOKEN}
  teams:
    type: teams
    allowPrivate: true
    endpoints:
      - {address: ops, tenant: acme, urlEnv: TEAMS_URL}
  discord:
    type: discord
    allowPrivate: true
    endpoints:
      - {address: ops, tenant: acme, urlEnv: DISCORD_URL}
  webhook:
    type: webhook
    allowPrivate: true
    endpoints:
      - {address: crm, tenant: acme, urlEnv: CRM_URL, secretEnv: CRM_SECRET}

catalog:
  - key: tasks
    name: Tasks
    description: Work that concerns you
    translations:
      fr: {name: Tâches, description: Ce qui vous concerne}
    channels: [inbox, email]
    optIn: [slack]
    timing:
      slack: {delay: 5m, window: 1h30m, unlessRead: true}
    events:
      - key: task.assigned
        title: "{{.Actor.Name}} assigned you {{.Data.title}}"
        body: |
          Hello,
          {{default "no note" .Data.note}}
        url: "https://app.example.com/tasks/{{pathescape .SourceID}}"
        sourceName: "{{.Data.title}}"
        expires: 2h
        categoryByReason: {mentioned: security}
        translations:
          fr:
            title: "{{.Actor.Name}} vous a assigné {{.Data.title}}"
        example: {title: Café}
  - key: security
    required: true
    events:
      - key: member.removed
        title: "You were removed on {{.Data.day}}"
        audience: hintedOnly
        notifyActor: true
        body: "**{{date .Data.day}}**"
        markdown: true
        expose: [day]
        actions:
          - {key: ask, label: Ask why, url: /support}
        byReason:
          owner: {actions: [{key: ask, label: Undo}]}
        example: {day: 2030-01-01, seats: {1: ada}}
