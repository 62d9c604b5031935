depth: web files
merged: {b: 2}
