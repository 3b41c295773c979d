#!/usr/bin/env bash
# The baseline for one student: builds and runs their program, and judges nothing.
# usage: loop.sh ASSIGNMENT FOLDER
set -e
built=$(mktemp -d)
trap 'rm -r "$built"' EXIT
cd "$2"

case $1 in
gettysburg-5)
    g++ -o "$built/game" ./*.cpp
    for _ in {1..8}; do
        printf '%s\n' H T H T H T H T H n | "$built/game"
    done
    ;;
mercenary-7)
    javac -d "$built" ./*.java
    main=$(grep -l 'void main' -- *.java)
    for _ in {1..6}; do
        printf '%s\n' 1500 6 900 3 4 5 400 2 100 5 12 13 | java -cp "$built" "${main%.java}" Ada Bram
    done
    ;;
mastermind)
    g++ -o "$built/game" ./*.cpp
    ;;
esac >/dev/null
