repeatable: true
restart_for_worlds: false
manifest: roundup
ignore: {}
