over_play_vars: file
