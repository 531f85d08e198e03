package interp

import (
	"fmt"

	"transcheck/ir"
)

// A stop is the reason why a run ends early. Its zero value says that the run goes on.
type stop struct {
	status Status
	bound  Bound
	cause  string
}

func (s *stop) stopped() bool { return s.status != OK }

// fault ends the run, unless it has ended. Like limit, it returns false, which its callers may pass on.
func (s *stop) fault(format string, args ...any) bool {
	if !s.stopped() {
		*s = stop{status: Fault, cause: fmt.Sprintf(format, args...)}
	}
	return false
}

func (s *stop) limit(bound Bound, cause string) bool {
	if !s.stopped() {
		*s = stop{Limit, bound, cause}
	}
	return false
}

func (s *stop) outOfMemory() bool {
	return s.limit(OutOfMemory, "the run needs more memory than it may have")
}

// blame puts the name of what has gone wrong before the cause.
func (s *stop) blame(name string) {
	if s.status == Fault || s.bound == CannotTell {
		s.cause = name + ": " + s.cause
	}
}

// trapped ends the run at an operation that gave no value.
func (s *stop) trapped(why trap, e *ir.Expr, operand uint64) {
	switch why {
	case noTrap:
	case trapOverflow:
		s.limit(Overflow, trapCauses[why])
	case trapBounds:
		s.fault("%s does not fit in %s", e, e.Type)
	case trapWithin:
		s.fault("%s is %s, which is not between %s and %s", e.Args[0], Value{e.Args[0].Type, operand}, e.Args[1], e.Args[2])
	default:
		s.fault("%s", trapCauses[why])
	}
}

func (s *stop) undeclared(array *ir.Var) {
	s.fault("the array %s is used before its `var`", array.Name)
}

func (s *stop) unset(v *ir.Var) { s.fault("%s is read before it is set", v.Name) }

// fit checks that the value of e can go to a place of type t.
func (s *stop) fit(e *ir.Expr, bits uint64, t *ir.Type) bool {
	return t.Fits(int64(bits)) || s.fault("%s is %d, which does not fit in %s", e, int64(bits), t)
}
