package depend

import (
	"fmt"
	"strconv"
	"strings"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
)

// Explain returns the lines with which a refusal describes d:
//
//	a[i] is written at line 4 when i = 1, and read as a[i - 1] at line 4 when i = 2 (n = 3)
//	flow dependence, direction (<), distance (1)
func (d *Dependence) Explain() []string {
	if d.ends[0].node == nil {
		return []string{d.Undecided}
	}
	lines := []string{d.describeEnds(), d.classification()}
	if remark := d.Remark(); remark != "" {
		lines = append(lines, remark)
	}
	return lines
}

// Names returns what each end accesses: a reference, or the statement if it has none to show.
func (d *Dependence) Names() (from, to string) {
	name := func(t *access) string {
		switch {
		case t.medium == Progress && !t.writes():
			return "what follows"
		case t.kind == ir.Call && (t.medium == Events || t.medium == Progress):
			return callText(t.expr())
		case t.byCallee():
			return t.name() + " in " + callText(t.expr())
		case t.medium == Progress && t.kind == ir.Cond:
			return "if " + t.spell(t.Ref)
		case t.medium == Events || t.medium == Progress:
			return strings.TrimSpace(ir.Stmt{Kind: t.kind}.String())
		}
		return t.name()
	}
	return name(&d.ends[0]), name(&d.ends[1])
}

// Summary returns d in a few words, as `flow from a[i] to a[i - 1]`.
func (d *Dependence) Summary() string {
	from, to := d.Names()
	switch d.Medium {
	case Events:
		return "the order of input and output"
	case Progress:
		return fmt.Sprintf("line %d may keep later iterations from running", d.stoppingEnd().node.Line)
	}
	return fmt.Sprintf("%s from %s to %s", d.Kind, from, to)
}

// stoppingEnd returns the end of a control dependence that may stop the loop.
func (d *Dependence) stoppingEnd() *access {
	if d.ends[0].writes() {
		return &d.ends[0]
	}
	return &d.ends[1]
}

// describeEnds says which statements access what, and in which iterations.
func (d *Dependence) describeEnds() string {
	source, sink := &d.ends[0], &d.ends[1]
	at := [2]string{fmt.Sprintf("at line %d", d.From.Line), fmt.Sprintf("at line %d", d.To.Line)}
	var inputs string
	if w := d.Witness(); w != nil {
		for side, values := range [][]Value{w.From, w.To} {
			if len(values) > 0 && values[0].Var == nil {
				at[side] += " in " + ListValues(values)
			} else if len(values) > 0 {
				at[side] += " when " + ListValues(values)
			}
		}
		if params := ListValues(w.Params); params != "" {
			inputs = " (" + params + ")"
		}
	}
	switch {
	case d.Medium == Events:
		return fmt.Sprintf("%s %s, and %s %s%s", source.event(), at[0], sink.event(), at[1], inputs)
	case d.Medium == Progress && source.writes():
		return fmt.Sprintf("%s %s, before the statement %s%s", source.stop(), at[0], at[1], inputs)
	case d.Medium == Progress:
		return fmt.Sprintf("%s %s, after the statement %s%s", sink.stop(), at[1], at[0], inputs)
	}
	second := sink.verb()
	if !sink.whole && sink.name() != source.name() {
		second += " as " + sink.name()
	} else if sink.verb() == source.verb() {
		second += " again"
	}
	first := "is"
	if source.byCallee() {
		first = "may be"
	} else if !d.Exact {
		second = "may be " + second
	}
	return fmt.Sprintf("%s %s %s %s, and %s %s%s", source.name(), first, source.verb(), at[0], second, at[1], inputs)
}

// calleeName returns what a call runs, as the subject of a sentence.
func calleeName(call *ir.Expr) string {
	switch callee := call.Callee; {
	case callee.Indirect:
		return call.Args[0].Shown()
	case callee.Identity != "" && callee.Shown != "":
		return "`" + callee.Shown + "`"
	}
	return call.Callee.ShownName()
}

// callText returns a call without its arguments, or the text for which it stands.
func callText(call *ir.Expr) string {
	if call.Callee.Identity != "" && call.Callee.Shown != "" {
		return calleeName(call)
	}
	return calleeName(call) + "(…)"
}

// name returns what t accesses, as the subject of a sentence.
func (t *access) name() string {
	switch {
	case t.whole && t.Var != nil:
		return t.Var.ShownName()
	case t.Form == effects.Errno:
		return libc.Errno
	case t.byCallee() && t.Form == effects.Block && t.Ref.Op == ir.OpAddr:
		return t.spell(t.Ref.Args[0]) + "…"
	case t.byCallee() && t.Form == effects.Block:
		return t.spell(t.Ref) + "[…]"
	case t.byCallee():
		return "some cell"
	}
	return t.spell(t.Ref)
}

// verb returns what happens to the place, as a participle.
func (t *access) verb() string {
	verb := "read"
	if t.writes() {
		verb = "written"
	}
	switch {
	case !t.whole:
		return verb
	case t.addresses:
		return "put under `&`"
	case t.Mode == effects.Free:
		return "freed"
	case t.kind == ir.Declare:
		return "declared"
	case !t.byCallee():
		return verb
	}
	return verb + " by " + calleeName(t.expr())
}

func (t *access) event() string {
	switch t.kind {
	case ir.Read:
		return "input is read"
	case ir.Write:
		return "output is written"
	}
	if t.call.Callee.Library {
		return calleeName(t.call) + " writes output"
	}
	return calleeName(t.call) + " may read or write"
}

func (t *access) stop() string {
	switch t.kind {
	case ir.Cond:
		return "`" + t.spell(t.Ref) + "` may end the loop"
	case ir.Call:
		return calleeName(t.expr()) + " may never return"
	}
	return "input or output may go on for ever"
}

func (d *Dependence) classification() string {
	text := d.Kind.String() + " dependence"
	if d.Medium == Events {
		text = "dependence through the order of input and output"
	}
	if len(d.Direction) == 0 {
		return text
	}
	text += ", direction " + d.DirectionText()
	for k, distance := range d.Distance() {
		if distance.Fixed && d.Direction[k] != Equal {
			return text + ", distance " + d.DistanceText()
		}
	}
	return text
}

// DirectionText returns the direction vector as `(<, =)`.
func (d *Dependence) DirectionText() string { return tuple(d.Direction, Direction.String) }

// DistanceText returns the distance vector as `(1, *)`, with a star where it varies.
func (d *Dependence) DistanceText() string {
	return tuple(d.Distance(), func(distance Distance) string {
		if !distance.Fixed {
			return "*"
		}
		return strconv.FormatInt(distance.Value, 10)
	})
}

func tuple[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for k, item := range items {
		parts[k] = text(item)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// Remark says why d is only assumed, or whether its updates of one reduction may be reordered. It may be empty.
func (d *Dependence) Remark() string {
	source, sink := &d.ends[0], &d.ends[1]
	for _, t := range []*access{source, sink} {
		if t.kind == ir.Call && (t.byCallee() || t.medium == Progress) && t.expr().Callee.Opaque != "" && !t.expr().Callee.Library {
			return "assumed: " + t.expr().Callee.Opaque
		}
	}
	isUpdate := source.update != 0 && source.update == sink.update && !d.Reduction
	switch {
	case d.Undecided != "":
		return "assumed: " + d.Undecided
	case d.liveOut:
		return d.Var.ShownName() + " is read after the loop, so its last write must stay last"
	case isUpdate && d.Exact && source.Ref.Type.IsFloat():
		return "a float reduction must keep its order"
	case isUpdate && d.Exact && source.Ref.Type.Kind == ir.Int:
		return "a signed reduction must keep its order, or it could overflow"
	case d.Reduction && d.inexact == nil:
		return "the two updates may run in either order"
	case d.inexact == nil:
		return ""
	case d.inexact == affine.TooComplex:
		return "assumed: the control flow around it is too intricate to follow"
	case d.inexact.Op == ir.OpCall:
		return "assumed: the test knows what " + calleeName(d.inexact) + " may touch, but not where or when"
	case d.Testable:
		a, b := source.baseName(), sink.baseName()
		return fmt.Sprintf("assumed: `%s` and `%s` may overlap", min(a, b), max(a, b))
	case d.Medium == Cell && (d.inexact == source.Ref || d.inexact == sink.Ref):
		a, b := source.name(), sink.name()
		return fmt.Sprintf("assumed: `%s` and `%s` may be one cell", min(a, b), max(a, b))
	}
	return "assumed: the test cannot follow `" + source.spell(d.inexact) + "`"
}

// ListValues returns the values that matter as `i = 1, j = 2`.
func ListValues(values []Value) string {
	var parts []string
	for _, v := range values {
		switch {
		case v.Var == nil:
			parts = append(parts, fmt.Sprintf("pass %d of the loop at line %d", v.Value+1, v.Loop.Line))
		case v.Matters && v.Var.Type == ir.BoolType:
			parts = append(parts, v.Var.ShownName()+" = "+strconv.FormatBool(v.Value != 0))
		case v.Matters && v.Var.Type.Kind == ir.U64:
			parts = append(parts, v.Var.ShownName()+" = "+strconv.FormatUint(uint64(v.Value), 10))
		case v.Matters:
			parts = append(parts, v.Var.ShownName()+" = "+strconv.FormatInt(v.Value, 10))
		}
	}
	return strings.Join(parts, ", ")
}
