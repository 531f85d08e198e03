package depend

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// This file puts a verdict into one line.

func (a *Analysis) spell(e *ir.Expr) string { return a.summaries.limits.Notation.Spell(e) }

// whereIs says where a node stands. call, if not nil, is the call by which its function is reached.
func whereIs(n, call *ir.Node) string {
	if call != nil {
		return fmt.Sprintf("in %s at line %d", callText(call.Src), call.Line)
	}
	return fmt.Sprintf("at line %d", n.Line)
}

// describe returns the reason of a Parallel or a Conditional verdict.
func (j *judgement) describe() string {
	var parts, conditions []string
	var apart []Condition
	for _, c := range j.Conditions {
		if c.Kind == Apart {
			apart = append(apart, c)
		} else if !slices.Contains(conditions, c.Text) {
			conditions = append(conditions, c.Text)
		}
	}
	if conditions = append(conditions, describeApart(apart)...); len(conditions) > 0 {
		parts = append(parts, "if "+strings.Join(conditions, ", and "))
	}
	for _, r := range j.Reductions {
		if text := j.in.spell(r.Target) + " is a " + r.noun(); !r.Target.Type.IsFloat() && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	var private []string
	for _, p := range j.Private {
		if p.Last || p.Var.Global != nil || !p.Var.Type.IsScalar() && !j.in.deadAt(p.Var, j.loop.Head) {
			private = append(private, p.Var.ShownName())
		}
	}
	for _, pointer := range j.Scratch {
		private = append(private, j.in.spell(pointer)+"[…]")
	}
	if len(private) > 0 {
		parts = append(parts, "each iteration has its own "+list(private))
	}
	if len(parts) == 0 {
		return "no iteration touches what another writes"
	}
	return strings.Join(parts, "; ")
}

// describeApart names each written range once, with all that it must not overlap.
func describeApart(conditions []Condition) (parts []string) {
	if len(conditions) == 1 {
		return []string{conditions[0].Text}
	}
	var written []string
	others := map[string][]string{}
	for _, c := range conditions {
		x, y := c.Ranges[0].Name, c.Ranges[1].Name
		if others[x] == nil {
			written = append(written, x)
		}
		if !slices.Contains(others[x], y) {
			others[x] = append(others[x], y)
		}
	}
	for _, name := range written {
		if rest := others[name]; len(rest) == 1 {
			parts = append(parts, name+" does not overlap "+rest[0])
		} else {
			parts = append(parts, name+" overlaps none of "+strings.Join(rest, ", "))
		}
	}
	return parts
}

func list(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// noun returns what kind of reduction r is, as "signed sum".
func (r Reduction) noun() string {
	noun := map[ir.Op]string{
		ir.OpAdd: "sum", ir.OpMul: "product", ir.OpMin: "minimum", ir.OpMax: "maximum",
		ir.OpBitAnd: "bitwise and", ir.OpBitOr: "bitwise or", ir.OpBitXor: "bitwise xor",
	}[r.Op]
	switch t := r.Target.Type; {
	case t.IsFloat():
		return "float " + noun
	case t.IsBounded() && (r.Op == ir.OpAdd || r.Op == ir.OpMul):
		return "signed " + noun
	}
	return noun
}

func (j *judgement) describeRounding(r Reduction) string {
	text := "the " + r.noun() + " " + j.in.spell(r.Target)
	if r.Op == ir.OpMin || r.Op == ir.OpMax {
		return text + " may differ for NaN and -0.0"
	}
	return text + " may round differently"
}

// describeEvent says why a statement that may read, write or never return keeps the loop from being parallel.
func (j *judgement) describeEvent(n *ir.Node) string {
	if n.Kind != ir.Call {
		return "it has input or output " + j.where(n)
	}
	callee, name := n.Src.Callee, calleeName(n.Src)
	switch {
	case endsProgram(n):
		return "the program may end " + j.where(n)
	case isInputOrOutput(n):
		return fmt.Sprintf("it calls `%s` %s, whose order matters", name, j.where(n))
	case callee.Indirect:
		return fmt.Sprintf("it calls through the pointer `%s` %s", j.in.spell(n.Src.Args[0]), j.where(n))
	case callee.Identity != "":
		return fmt.Sprintf("it has code without a model %s: %s", j.where(n), callee.Opaque)
	case callee.Pure:
		return fmt.Sprintf("it calls `%s` %s, which is pure but has no model", name, j.where(n))
	case callee.Opaque != "":
		return fmt.Sprintf("it calls `%s` %s, whose body is not known", name, j.where(n))
	}
	return fmt.Sprintf("it calls `%s` %s, which may have input or output", name, j.where(n))
}

// blockedBy gives a dependence as the reason why no verdict is reached, unless it is nil. It reports whether it is.
func (j *judgement) blockedBy(d *Dependence) bool {
	if d == nil {
		return true
	}
	j.Blocker = d
	source, sink := &d.ends[0], &d.ends[1]
	j.isHopeless = d.Medium == Scalar && !source.Var.Type.Wraps() && !j.values.Aliases().Exposed(source.Var)
	for _, t := range []*access{source, sink} {
		if t.Form == effects.Anything {
			return j.fail("it calls `%s` %s, which is recursive or too large to follow", calleeName(t.call), j.where(t.node))
		}
	}
	second := sink.verb()
	if sink.name() != source.name() {
		second += " as `" + sink.name() + "`"
	}
	j.Reason = fmt.Sprintf("`%s` is %s %s, and a later iteration may have it %s %s",
		source.name(), source.verb(), j.where(source.node), second, j.where(sink.node))
	switch e := d.inexact; {
	case d.Undecided != "":
		j.Reason += ": " + d.Undecided
	case d.Medium == Element && e != nil && e.Op != ir.OpConst && e.Op != ir.OpCall && e.Op != ir.OpVar && e.Type.IsInteger():
		j.Reason += ": the test cannot follow `" + j.in.spell(e) + "`"
	}
	return false
}
