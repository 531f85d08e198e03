package syntax

import (
	"slices"
	"strings"

	"transcheck/ctl"
	"transcheck/ir"
)

// opWords spells each operator. The two letters of an until or a since stand apart: E[p U q].
var opWords = ctl.Words()

// How tightly the forms bind, loosest first.
const (
	bindsLoosest = iota
	bindsImplies
	bindsOr
	bindsAnd
	bindsAt
	bindsPrefix
)

func (f *Formula) binding() int {
	switch f.Op {
	case ctl.Exists, ctl.Forall, ctl.FollowedBy, ctl.PrecededBy:
		return bindsLoosest
	case ctl.Implies:
		return bindsImplies
	case ctl.Or:
		return bindsOr
	case ctl.And:
		return bindsAnd
	case ctl.At:
		return bindsAt
	}
	return bindsPrefix
}

// written returns f without the quantifiers that stand for the `_` among an atom's arguments.
func (f *Formula) written() *Formula {
	for f.Op == ctl.Exists && f.Var.Name == Wildcard.Name {
		f = f.Args[0]
	}
	return f
}

func (f *Formula) within(least int) string {
	if f.written().binding() < least {
		return "(" + f.String() + ")"
	}
	return f.String()
}

// String returns f on one line. Inside a macro, the arguments stand in place of the parameters.
func (f *Formula) String() string {
	f = f.written()
	word := opWords[f.Op]
	switch {
	case f.Op == ctl.Atom:
		return f.atomText()
	case f.Op == ctl.True || f.Op == ctl.False:
		return word
	case f.Op == ctl.At:
		return f.Args[0].within(bindsAt) + " @ " + f.Var.Name
	case f.Op == ctl.Exists || f.Op == ctl.Forall:
		return word + " " + f.Var.Name + ": " + f.Var.Meta.String() + ". " + f.Args[0].String()
	case f.Op.IsUntil():
		return word[:1] + "[" + f.Args[0].String() + " " + word[1:] + " " + f.Args[1].String() + "]"
	case f.Op.IsPrefix():
		if kind := slices.Index(edges[:], f.Edge); kind >= 0 {
			word += "." + ir.EdgeKind(kind).String()
		}
		return word + " " + f.Args[0].within(bindsPrefix)
	}
	least := f.binding() + 1
	if f.binding() == bindsLoosest {
		least = bindsAt
	}
	return join(f.Args, " "+word+" ", func(arg *Formula) string { return arg.within(least) })
}

func (f *Formula) atomText() string {
	switch {
	case f.Stmt != nil:
		return "stmt(" + f.Stmt.String() + ")"
	case f.Dep != nil:
		return "dep(" + f.Dep.String() + ")"
	case f.Type != nil:
		return "type(" + f.Terms[0].String() + ", " + f.Type.String() + ")"
	case f.IsComparison():
		return join(f.Terms, " "+f.Name+" ", operandText)
	case len(f.Terms) == 0:
		return f.Name
	}
	return f.Name + "(" + join(f.Terms, ", ", (*ir.Expr).String) + ")"
}

// IsComparison reports whether f is a comparison or an `is`.
func (f *Formula) IsComparison() bool {
	return f.Op == ctl.Atom && f.Macro == nil && (f.Name == "is" || strings.ContainsAny(f.Name, "<=>"))
}

// operandText keeps the operators of a comparison's operand from being read as the formula's.
func operandText(e *ir.Expr) string {
	if e.Op == ir.OpHole || e.Op == ir.OpNot || e.Op.IsBinary() && e.Op.Precedence() < ir.OpAdd.Precedence() {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func (d *Dep) String() string {
	text := join(d.Levels, ", ", DepLevel.String)
	if d.From != nil {
		text += ", from: " + d.From.String()
	}
	if d.To != nil {
		text += ", to: " + d.To.String()
	}
	return strings.TrimPrefix(text, ", ")
}

// directions gives the meaning of each direction that `dep` can name.
var directions = map[string]struct{ less, equal, greater bool }{
	"<": {less: true}, "=": {equal: true}, ">": {greater: true}, "*": {true, true, true},
	"<=": {less: true, equal: true}, ">=": {equal: true, greater: true}, "!=": {less: true, greater: true},
}

func (l DepLevel) String() string {
	text := l.Loop.Name
	if l.Sibling != nil {
		text += " ~ " + l.Sibling.Name
	}
	for word, d := range directions {
		if d.less == l.Less && d.equal == l.Equal && d.greater == l.Greater {
			text += ": " + word
		}
	}
	return text + optional(" within ", l.Within)
}

func optional(prefix string, e *ir.Expr) string {
	if e == nil {
		return ""
	}
	return prefix + e.String()
}

// String returns s on one line.
func (s *Stmt) String() string {
	var header string
	switch s.Form {
	case Simple:
		if s.Like != nil {
			extents := join(s.Stmt.Src.Args, "", func(e *ir.Expr) string { return "[" + e.String() + "]" })
			return strings.TrimSpace("var "+s.Stmt.Dst.String()+": "+extents) + " like " + s.Like.String()
		}
		return s.Stmt.String()
	case Named:
		if len(s.Substitutions) == 0 {
			return s.Var.Name
		}
		return s.Var.Name + "[" + join(s.Substitutions, ", ", Substitution.String) + "]"
	case For:
		header = "for " + s.rangeText()
	case While:
		header = "while " + s.Stmt.Src.String()
	case If:
		header = "if " + s.Stmt.Src.String()
	case Copies:
		if s.Of != nil {
			header = "each " + s.Var.Name + " in " + s.Of.Name
		} else {
			header = "each " + s.rangeText()
		}
	}
	if s.Head != nil {
		header += " as " + s.Head.Name
	}
	if s.Else != nil {
		return header + " { " + sequenceText(s.Body) + " } else { " + sequenceText(s.Else) + " }"
	}
	return header + " { " + sequenceText(s.Body) + " }"
}

func (s *Stmt) rangeText() string {
	to, step := " to ", " step "
	if s.Down {
		to = " downto "
	}
	if s.Signed {
		step = " by "
	}
	return s.Var.Name + " := " + s.From.String() + optional(" and ", s.AlsoFrom) +
		to + s.To.String() + optional(" and ", s.AlsoTo) + optional(step, s.Step)
}

func (s Substitution) String() string { return s.Var.Name + " -> " + s.With.String() }

func sequenceText(list []*Stmt) string { return join(list, "; ", (*Stmt).String) }

// actionWords names the actions that are written as calls.
var actionWords = [...]string{
	AddEdge: "add_edge", RemoveEdge: "remove_edge", SplitEdge: "split_edge", BeforeLoop: "before_loop",
	Inline: "inline", Restart: "restart", MarkParallel: "mark_parallel",
}

// String returns a on one line.
func (a *Action) String() string {
	switch a.Kind {
	case Replace:
		return a.Node.Name + ": " + sequenceText(a.Old) + " => " + sequenceText(a.New)
	case ReplaceIn:
		return "in " + a.Node.Name + ": " + a.OldExpr.String() + " => " + a.NewExpr.String()
	case Remove:
		return "remove " + a.Node.Name
	}
	text := actionWords[a.Kind] + "(" + a.Node.Name
	if a.To != nil {
		text += ", " + a.To.Name + ", " + a.Edge.String()
	}
	if a.New != nil {
		text += ", " + sequenceText(a.New)
	}
	return text + ")"
}

func (w *Witness) String() string {
	switch {
	case w.State != nil:
		return w.State.String()
	case w.Unaliased != nil:
		return "unaliased(" + w.Unaliased.Name + ")"
	}
	return "same except " + join(w.SameExcept, ", ", func(v *ir.Var) string { return v.Name })
}

func join[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}
