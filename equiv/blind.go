package equiv

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// Runs say nothing of what the interpreter has no model for: a stub does not read the arguments that va_arg would, does
// not follow an integer that becomes a pointer, and never calls back. A thorough comparison is then unknown unless it
// is proved. A quick one is left as it is, since it only checks the work of rules.

// blindSpot says why the runs of a function that has no proof could not have shown a difference, if so.
func (s *search) blindSpot(t *target) string {
	name := t.Funcs[Old].Name
	switch {
	case !s.options.Thorough || t.Changed == 0:
		return ""
	case t.unmodelled != nil && t.Reached == 0:
		return "there is no proof for " + name + ", and its runs pass through code that has no model: " + t.unmodelled.Opaque
	case t.wrappedAt != nil:
		return fmt.Sprintf("there is no proof for %s, and an unsigned difference at line %d of the new version may wrap to more than runs can count",
			name, t.wrappedAt.Line)
	case t.otherMath:
		return "there is no proof for " + name + ", and on some inputs only one of its versions runs an operation that may set errno"
	case s.setsErrnoAlone(t, Old) || s.setsErrnoAlone(t, New):
		return "there is no proof for " + name + ", and only one of its versions assigns to errno"
	case t.exposedStatic != nil:
		return "there is no proof for " + name + ", and no run tries a call from another file that comes back and uses " +
			t.exposedStatic.Name
	}
	return ""
}

// stopsAtWrappedSize reports whether a run has come to the interpreter's limit where a loop takes its index from an
// unsigned difference, such as `n - 1` with n zero.
func stopsAtWrappedSize(run *interp.Result) bool {
	return run.Status == interp.Limit && run.Bound == interp.Overflow && run.Node != nil && run.Node.Any(func(e *ir.Expr) bool {
		return e.Op == ir.OpConvert && e.Type.Kind == ir.Int && e.Args[0].Op == ir.OpSub && e.Args[0].Type.Kind == ir.U64
	})
}

// setsErrnoAlone reports whether one version assigns to errno, which the other program does not name.
func (s *search) setsErrnoAlone(t *target, side int) bool {
	errno := s.progs[side].Global(libc.Errno)
	return errno != nil && s.progs[1-side].Global(libc.Errno) == nil && slices.ContainsFunc(t.Funcs[side].Nodes, func(n *ir.Node) bool {
		return n.Dst != nil && n.Dst.Var != nil && n.Dst.Var.Global == errno
	})
}

// staticAcrossCall returns a static that a call back into the file may use while the changed code of s runs, or nil.
// It takes the changed nodes from s's target, so it must precede the runs.
func (sc *scope) staticAcrossCall(s *symbol, callsOut []bool) (static *ir.Var) {
	isStatic := func(e *ir.Expr) bool {
		if e.Op == ir.OpVar && e.Var.Global != nil && e.Var.Global.Linkage == ir.Internal && !e.Var.Global.Const {
			static = e.Var
		}
		return static != nil
	}
	if !callsOut[s.id] {
		return nil
	}
	for side, changed := range s.target.Missed {
		if slices.ContainsFunc(changed, func(n *ir.Node) bool { return n.Kind == ir.Call && !n.Src.Callee.Library }) {
			changed = slices.Collect(s.funcs[side].All())
		}
		if slices.ContainsFunc(changed, func(n *ir.Node) bool { return n.Any(isStatic) }) {
			break
		}
	}
	return static
}
