#!/bin/bash
set -uo pipefail
toy=$PWD/examples/toy/toy
trees=$(sed 's/(trees 18)//' examples/toy/trees.toy)
cd "$TEST_TMPDIR" || exit
status=0

# prints OUTPUT PROGRAM [FLAG...]: both heaps print these words, and then any error.
prints() {
  local heap actual
  printf '%s' "$2" >program.toy
  "$toy" "${@:3}" program.toy >output 2>errors
  for heap in generational concurrent; do
    actual=$(sed -nE "/: done/d; s/^($heap|program.toy): //p" output errors | paste -sd ' ')
    [[ $actual == "$1" ]] && continue
    echo "line ${BASH_LINENO[0]}: $heap printed \"$actual\", not \"$1\"" && cat errors
    status=1
  done
}

# An old list whose every pair is given a new, young car again and again.
mutation='
(define (list n rest) (if (< n 1) rest (list (- n 1) (cons (cons n nil) rest))))
(define (bump l) (if l (do (set-car! l (cons (+ 1 (car (car l))) l)) (bump (cdr l))) nil))
(define (sum l total) (if l (sum (cdr l) (+ total (car (car l)))) total))
(define (again n l) (if (< n 1) (sum l 0) (do (bump l) (again (- n 1) (set-cdr! l (cdr l))))))'
stress=(-XX:+VerifyHeap -XX:GCStressInterval=499)
prints '1023 7936 8128 8176 511' "$trees (trees 8)" "${stress[@]}"
prints 550500 "$mutation (print (again 50 (list 1000 nil)))" "${stress[@]}"
prints 20020100000 "$mutation (print (again 100 (list 200000 nil)))"
(($(grep -c 'done, after [1-9]' output) == 2)) || { echo "a heap was never collected" && status=1; }
prints 'out of memory' '(define (grow l) (grow (cons l l))) (grow nil)'

prints '-3 1' $'\xef\xbb\xbf; Grüße\r\n\r\n(define (π x) (- 0 x))\r\n(print (π 3)) (print (< 1 2)) ; end'
prints '1 car needs a pair' '(car (print 1))'
prints '+ needs integers' '(+ 1 nil)'
prints 'stack overflow' '(define (f) (do (f) 1)) (f)'
prints 'line 2: `g` is not a function' $'1\n(g)'
prints 'line 1: `f` has the wrong number of arguments' '(define (f x) x) (f)'
prints 'line 1: `x` is not a parameter, a 32-bit integer or nil' '(print x)'
prints 'line 2: the end is not `)`' '(print 1'
prints 'line 1: `(` is nested too deeply' "$(printf '(car %.0s' {1..2000})"
exit "$status"
