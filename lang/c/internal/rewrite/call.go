package rewrite

import (
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file prints calls. Each argument gets the C type that it had, since a prototype may not say what that is.

// call returns a call statement whose own text could not be edited.
func (p *printer) call(n *ir.Node) string {
	var like *lower.Spelling
	if p.original.Kind == ir.Call && p.original.Src.Callee == n.Src.Callee {
		like = p.spellingOf(p.original.Src)
	}
	made, ok := p.editedCall(like, n.Src)
	if !ok {
		made = p.builtCall(like, n.Src)
	}
	if n.Dst == nil {
		return made.Text
	}
	if v := n.Dst.Var; p.isInferred(v) && v.Type.Kind == ir.Int {
		p.noteAssigned(v, typeRange(csyntax.NumberOf(n.Src.Type)))
	} else if n.Dst.Type.Kind == ir.Int && !typeRange(csyntax.NumberOf(n.Src.Type)).Fits(p.number(v)) &&
		(p.original.Dst == nil || p.original.Dst.Var != v) {
		p.tooNarrow = append(p.tooNarrow, v)
	}
	return p.variable(n.Dst.Var).Text + " = " + made.Within(csyntax.PrecAssign)
}

// editedCall returns the text of an old call, which may be nil, with its arguments as they are now.
func (p *printer) editedCall(s *lower.Spelling, call *ir.Expr) (csyntax.Expr, bool) {
	if s == nil || !s.Whole || !s.Expr.SameHead(call) || p.mayHoldOtherNodes(s) {
		return csyntax.Expr{}, false
	}
	if s.Expr.Callee.Identity == "" {
		if text, ok := p.splice(s, ir.Stmt{Src: s.Expr}, ir.Stmt{Src: call}); ok {
			return textOf(s, text), true
		}
	}
	old, now := &ir.Node{Stmt: ir.Stmt{Kind: ir.Call, Src: s.Expr}}, &ir.Node{Stmt: ir.Stmt{Kind: ir.Call, Src: call}}
	values := substitution{}
	if !old.Equal(now.Stmt) {
		values = p.unify([]*ir.Node{old}, []*ir.Node{now})
	}
	for v := range p.wide {
		if values != nil && values[v] == nil && call.Mentions(v) {
			values[v] = v.Ref
		}
	}
	if values == nil || !p.substitutable(s.Span, values) {
		return csyntax.Expr{}, false
	}
	return textOf(s, p.substituted(s.Start, s.End, p.replacements(values, old))), true
}

// mayHoldOtherNodes reports whether the text of the original's call may also do the work of earlier nodes, as that of
// `f(++i)` and `f(g(x))` does.
func (p *printer) mayHoldOtherNodes(call *lower.Spelling) bool {
	site := p.old.Sites[p.original.ID]
	return site.Own == nil && call.Expr.Callee.Identity == "" && p.original.ID != site.Part.First
}

// builtCall returns a call made from its callee and its arguments. If like is not nil, it is the old call.
func (p *printer) builtCall(like *lower.Spelling, call *ir.Expr) csyntax.Expr {
	callee := call.Callee
	if callee.Identity != "" {
		p.refuseAt(p.node, "this has no model (%s), and its text cannot be changed as the rewrite needs", callee.Opaque)
	}
	args := make([]csyntax.Expr, len(call.Args))
	for i, arg := range call.Args {
		var old *ir.Expr
		if like != nil && len(like.Expr.Args) == len(call.Args) {
			old = like.Expr.Args[i]
		}
		var was *lower.Spelling
		if old != nil && len(like.Kids) == len(call.Args) && like.Kids[i].Expr == old {
			was = like.Kids[i]
		} else if old != nil {
			was = p.spellingOf(old)
		}
		if old != nil && len(like.Kids) == len(call.Args) && isPassedAsBits(old, like.Kids[i]) {
			arg, old, was = signedValue(arg), like.Kids[i].Expr, like.Kids[i]
		}
		args[i] = p.argument(arg, old, was)
	}
	if text, ok := p.withArguments(like, args); ok {
		return textOf(like, text)
	}
	var made csyntax.Expr
	if callee.Indirect {
		made = csyntax.Call(args[0].Within(csyntax.PrecPostfix), 0, args[1:]...)
	} else {
		made = csyntax.Call(p.calleeName(callee), 0, args...)
	}
	if call.Type != nil {
		made.Number = csyntax.NumberOf(call.Type)
	}
	return made
}

// isPassedAsBits reports whether an argument is a u64 for the text of a long, as one without a parameter is.
func isPassedAsBits(arg *ir.Expr, text *lower.Spelling) bool {
	return arg.Type.Kind == ir.U64 && text.Number == csyntax.Long && text.Expr.Type.Kind == ir.Int &&
		(arg.Op == ir.OpConvert && arg.Args[0] == text.Expr || arg.Op == ir.OpConst && text.Expr.Op == ir.OpConst)
}

// signedValue undoes the conversion of a long to a u64.
func signedValue(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.OpConst:
		return ir.IntConst(e.Int())
	case e.Op == ir.OpConvert && e.Args[0].Type.Kind == ir.Int:
		return e.Args[0]
	}
	return e
}

// withArguments returns the text of an old call, which may be nil, with other arguments, if each had text of its own.
func (p *printer) withArguments(call *lower.Spelling, args []csyntax.Expr) (string, bool) {
	if call == nil || !call.Whole || len(call.Kids) != len(args) || call.Expr.Callee.Indirect || p.mayHoldOtherNodes(call) {
		return "", false
	}
	var text strings.Builder
	at := call.Start
	for i, kid := range call.Kids {
		if !kid.Whole || kid.Start < at || withoutConversions(call.Expr.Args[i]) != withoutConversions(kid.Expr) {
			return "", false
		}
		text.WriteString(p.file.Text(at, kid.Start) + args[i].Within(csyntax.PrecAssign))
		at = kid.End
	}
	return text.String() + p.file.Text(at, call.End), true
}

func withoutConversions(e *ir.Expr) *ir.Expr {
	for e.Op == ir.OpConvert {
		e = e.Args[0]
	}
	return e
}

// argument returns e in the place of an old argument and its spelling, each of which may be nil.
func (p *printer) argument(e, old *ir.Expr, was *lower.Spelling) csyntax.Expr {
	number := csyntax.NumberOf(e.Type)
	switch {
	case e.Type.Kind == ir.Pointer:
		var want *tree.Type
		if was != nil {
			want = was.Type
		} else if old != nil {
			want = p.typeOf(old)
		}
		return p.pointerAs(e, was, want)
	case number == 0:
		return p.expr(e, was).Expr
	case was != nil:
		number = was.Number
	case old != nil && old.Op != ir.OpConst:
		number = csyntax.NumberOf(old.Type)
	case e.Op == ir.OpConst:
		return csyntax.Literal(e)
	}
	t := p.expr(e, was)
	if e.Type.Kind == ir.Int && (old == nil || !p.standsFor(old, e)) && !t.Fits(number) {
		p.overflows = append(p.overflows, e)
	}
	if t.Number.Promoted() == number.Promoted() {
		return t.Expr
	}
	return retyped(t.Expr, e, number)
}

func (p *printer) calleeName(callee *ir.Signature) string {
	name := p.unit.Callees[callee]
	if name == "" {
		p.refuseAt(p.node, "the rewrite needs a name for a function that has none in C")
	}
	return name
}
