app_mode: safe
app_port: 80
