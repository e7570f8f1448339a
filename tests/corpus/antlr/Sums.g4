grammar Sums;

program: (NAME '=' term ';')* EOF;
term
    : <assoc=right> term '^' term
    | '-' term
    | term ('*' | '/') term
    | term ('+' | '-') term
    | NAME '(' term (',' term)* ')'
    | '(' term ')'
    | NAME
    | NUMBER
    ;

NAME: [\p{Letter}]+;
NUMBER: [0-9]+;
SPACE: [ \t\r\n]+ -> skip;
