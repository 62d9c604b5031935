from_all: all
over_defaults: inventory
under_play: inventory
depth: all
merged: {a: 1}
