word: Hello World
count: 3
big: 143731057154
ratio: 0.25
"off": false
zero: 0
letters: [b, a, c, a]
nested: {a: {b: 1, c: two}, d: [1, 2], e: true}
other: {a: {b: 9, z: 0}, d: [3], e: false, f: new}
script: |
  line one
    line "two"
templated: "{{ .Values.word | upper }}-{{ include \"greet\" \"x\" }}"
people: [{name: a, age: 1}, {name: b, age: 2}]
