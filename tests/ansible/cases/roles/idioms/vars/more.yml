rung: included
pairs: {b: 2}
