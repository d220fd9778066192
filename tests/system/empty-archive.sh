#!/usr/bin/env bash
# Stands in for `ar` and `lib.exe`: creates an empty file for the library that is named.
for argument in "$@"; do
    case $argument in *.a | *.lib) : >"${argument#-out:}" ;; esac
done
