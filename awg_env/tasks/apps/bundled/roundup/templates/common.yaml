repeatable: true
restart_for_worlds: false
ignore: {}
