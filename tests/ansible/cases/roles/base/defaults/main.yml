over_defaults: default
only_default: default
label: unlabelled
