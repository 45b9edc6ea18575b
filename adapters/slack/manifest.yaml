display_information:
  name: Athena
  description: Answers questions from the company's documents.
features:
  bot_user:
    display_name: athena
    always_online: true
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  shortcuts:
    - name: Save as answer
      type: message
      callback_id: save_as_answer
      description: Teach Athena this reply (curators)
  slash_commands:
    - command: /athena
      description: Ask in a new thread that this channel can read
      usage_hint: "QUESTION, or: private QUESTION"
      should_escape: true
      {{- with .URL}}
      url: {{printf "%q" .}}
      {{- end}}
    - command: /athena-gaps
      description: Questions that Athena could not answer (curators)
      usage_hint: "[TEAM | stats | export | help]"
      should_escape: true
      {{- with .URL}}
      url: {{printf "%q" .}}
      {{- end}}
oauth_config:
  scopes:
    bot:
      {{- range .Scopes}}
      - {{printf "%-17s" .Name}} # {{.Use}}
      {{- end}}
settings:
  socket_mode_enabled: {{not .URL}}
  event_subscriptions:
    {{- with .URL}}
    request_url: {{printf "%q" .}}
    {{- end}}
    bot_events: [app_mention, message.channels, message.groups, message.im, message.mpim, user_change]
  interactivity:
    is_enabled: true
    {{- with .URL}}
    request_url: {{printf "%q" .}}
    {{- end}}
  org_deploy_enabled: false
  token_rotation_enabled: false
