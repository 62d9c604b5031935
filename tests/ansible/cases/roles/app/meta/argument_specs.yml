argument_specs:
  main:
    short_description: An application
    options:
      app_mode: {type: str, choices: [fast, safe]}
      app_port: {type: int, required: true}
