"""Random shell scripts, whole and damaged. They are only ever parsed."""

import re
from textwrap import indent

WORDS = (
    "a", "/data", "-p", "fi", "done", "then", "esac", "{}", "{a,b}", "}", "]]", "a#b", "\\(", '\\"',
    "\\'", "$#", "$$", "${#a[@]}", "${a//)/}", "$[1<<2]", "'it\"s'", '"it\'s"', "$'a\\'b'", "'(fi'",
    '"a\nb"', "'a\n}'", "\\\n b", "$((1 << 2))", "$(( (1+2) * 3 ))", "`ls`", '"\\$("', "2>&1",
    "> /f", "<<< x", '"${a:-"b c"}"', "${a:-'}'}", '"$a\'"',
)  # fmt: skip
TESTS = (
    "[ -f /a ]", "[[ $a == b && ( -n $c || $d < e ) ]]", "[[ $a =~ ^(#|b c;)[[:space:]]$ ]]",
    "(( a < 1 << 2 ))", "! ls", "[[ -n a &&\n -n b ]]",
)  # fmt: skip
STRUCTURE = re.compile(
    r"\b(?:if|then|else|fi|for|while|do|done|case|in|esac|END)\b|;;|\[\[|\]\]|[\"'`(){};\n]"
)
STRAYS = ('"', "'", "`", "\nfi\n", "\ndone\n", "\n}\n", ")", "(", "$(", "${", "\nesac\n", "\n{\n")


def script(random):
    return f"#!/bin/bash\n{_lines(random, 3)}\n"


def damaged(random, code):
    start, end = random.choice([*STRUCTURE.finditer(code, len("#!/bin/bash"))]).span()
    if random.random() < 0.7 and start > len("#!/bin/bash"):
        return code[:start] + code[end:]
    return code[:end] + random.choice(STRAYS) + code[end:]


def _lines(random, depth):
    return "\n".join(_statement(random, depth) for _ in range(random.randint(1, 3)))


def _word(random, depth):
    if depth == 0 or random.random() < 0.85:
        return random.choice(WORDS)
    return random.choice(("$( %s\n)", '"a $( %s\n) b"', "<( %s\n)")) % _lines(random, depth - 1)


def _simple(random, depth):
    words = (_word(random, depth) for _ in range(random.randint(0, 3)))
    return " ".join(["echo", *words])


def _statement(random, depth):
    if depth == 0 or random.random() < 0.45:
        form = random.choice((
            "%s", "%s", "%s", "%s # it's (", "%s && ls", "%s |\n sort", "%s &", "a=1 %s",
            "a=(b 'c d' # )\n e); %s", "a[1<<2]=b; %s", "{ %s; }", "(%s)", "f() { %s; }",
            "cat <<END\nit's fi (\nEND\n%s", "cat <<-'END' | sort\n\t\"$(\n\tEND\n%s",
        ))  # fmt: skip
        return form % _simple(random, depth)
    form = random.choice((
        "if TEST; then\n%s\nfi", "if TEST\nthen\n%s\nelif TEST; then\n%s\nelse\n%s\nfi",
        "for a in b do; do\n%s\ndone", "for a in ; do\n%s\ndone", "for a do\n%s\ndone",
        "for ((a=0; a<2; a++)) do\n%s\ndone", "for a in b; {\n%s\n}", "until TEST; do\n%s\ndone",
        "while TEST; do\n%s\ndone < /f", "case $a in\nb|fi)\n%s\n;;\n(*)\n%s\nesac",
        "case a in\n'b)')\n%s\n;&\nc) ;;\nesac", "f() {\n%s\n}", "function f {\n%s\n}",
        "function f() (\n%s\n)", "{ if TEST; then\n%s\nfi }", "(\n%s\n) > /f", "! {\n%s\n}",
        "((ls; ls) && ls)\n%s",
    )).replace("TEST", random.choice(TESTS))  # fmt: skip
    bodies = [_lines(random, depth - 1) for _ in range(form.count("%s"))]
    return form % tuple(one if "END" in one else indent(one, "  ") for one in bodies)
