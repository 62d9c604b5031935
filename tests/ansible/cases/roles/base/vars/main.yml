over_play: role
under_task: role
