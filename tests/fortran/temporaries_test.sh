#!/bin/sh
# A program that would lend Keel a temporary does not compile.
set -eu
compiler=$1 modules=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

compiles() {
  cat >"$work/host.f90" <<PROGRAM
use keel
type(keel_solver) :: solver
type(keel_tensor) :: tensor
real, target :: lent(4)
real :: plain(4)
complex, target :: pairs(4)
$1
end
PROGRAM
  "$compiler" -fsyntax-only -I "$modules" "$work/host.f90" 2>"$work/errors"
}

for use in 'print *, keel_solver_set_input(solver, "a", @)' 'print *, keel_solver_stream_output(solver, "a", @)' \
  'tensor = keel_tensor_of(@)'; do
  compiles "${use%@*}lent${use#*@}" || { cat "$work/errors" >&2; exit 1; }
  for array in '2 * lent' '[1.0, 2.0]' 'lent([1, 3])' 'real(pairs)' plain; do
    ! compiles "${use%@*}$array${use#*@}" || { echo "$use takes $array" >&2; exit 1; }
  done
done
