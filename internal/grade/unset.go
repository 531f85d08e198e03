package grade

import (
	"context"

	"transcheck/ir"
)

// readsUnset returns the verdict on a program whose result depends on a variable that it has not set, or nil. The
// interpreter starts every variable at zero, and so would forgive a missing `= 0` that a compiler does not.
func (j *programJudge) readsUnset(ctx context.Context, program candidate) *verdict {
	if !j.original.Language.UnsetIsJunk {
		return nil
	}
	if _, fault := j.steps(ctx, candidate{graphs: withJunk(program.graphs)}); fault != nil {
		return earned(0, "incorrect: what it does depends on a variable that it reads before setting")
	}
	return nil
}

// withJunk returns a copy of a program in which no local number starts at zero.
func withJunk(prog *ir.Program) *ir.Program {
	const junk = 23
	prog = prog.Clone()
	for _, fn := range prog.Funcs {
		for _, v := range fn.Vars[len(fn.Params):] {
			value := ir.IntConst(junk)
			if v.Type.IsFloat() {
				value = ir.FloatConst(junk)
			} else if !v.Type.IsInteger() {
				continue
			}
			value.Type = v.Type
			n := fn.Insert(ir.Stmt{Kind: ir.Assign, Dst: v.Ref, Src: value}, fn.Entry, fn.Entry)
			fn.SetSucc(n, 0, fn.Entry.Succ[0])
			fn.SetSucc(fn.Entry, 0, n)
		}
	}
	return prog
}
