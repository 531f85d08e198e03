package rewrite

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
)

// This file edits the text of an old expression into that of a new one. If the two differ only in operands that have
// text of their own, just those are replaced, so the macros, casts and spacing around them stay.

// editSpelling returns e as the least edit of like, the text that stood in its place.
func (p *printer) editSpelling(e *ir.Expr, like *lower.Spelling) (term, bool) {
	trusted := p.sameValue(like.Expr, e)
	if like.Expr.Equal(e) && p.keepsMeaning(like) && (p.runsAsBefore || p.fitsAsWritten(like)) {
		return p.written(like, p.file.TextOf(like.Span), e), true
	}
	if len(like.Kids) > 0 && !p.isWide(like) && (trusted || p.safeInPlace(e, like)) {
		if text, ok := p.splice(like, ir.Stmt{Src: like.Expr}, ir.Stmt{Src: e}); ok {
			return p.term(textOf(like, text), e), true
		}
	}
	hidden := slices.ContainsFunc(like.Kids, func(kid *lower.Spelling) bool { return !kid.Whole })
	if trusted && hidden && p.values != nil && p.substitutable(like.Span, p.values) {
		made := textOf(like, p.substituted(like.Start, like.End, p.replacements(p.values, p.original)))
		return p.term(made, e), true
	}
	return term{}, false
}

// safeInPlace reports whether the operator of a spelling gives e's value, on e's operands in the old ones' types.
func (p *printer) safeInPlace(e *ir.Expr, like *lower.Spelling) bool {
	if like.Expr.Op.IsPlace() || like.Expr.Op == ir.OpAddr {
		return true
	}
	// Where an int met an unsigned type, the reader may have left out a conversion that its old range made needless.
	unsigned, mathematical := like.Number.IsUnsigned(), false
	for _, kid := range like.Kids {
		unsigned = unsigned || kid.Number.Promoted().IsUnsigned()
		mathematical = mathematical || isInt(kid.Expr)
	}
	return (!unsigned || !mathematical) && (e.Type.Kind != ir.Int || p.env.Of(e).Fits(like.Number))
}

// A newOperand is what now stands for one of a spelling's operands.
type newOperand struct {
	value       *ir.Expr
	isSubscript bool
}

// matchOperands walks old and now together, and fills in bound with what now has in the place of each of kids. It
// reports whether they differ nowhere else.
func matchOperands(kids []*lower.Spelling, bound []newOperand, old, now *ir.Expr, isSubscript bool) bool {
	if old == nil || now == nil {
		return old == now
	}
	found := false
	for i, kid := range kids {
		if kid.Expr == old {
			if bound[i].value != nil && !bound[i].value.Equal(now) {
				return false
			}
			bound[i] = newOperand{now, isSubscript}
			found = true
		}
	}
	if found || !old.SameHead(now) {
		return found
	}
	for i, arg := range old.Args {
		if !matchOperands(kids, bound, arg, now.Args[i], old.Op == ir.OpIndex) {
			return false
		}
	}
	return true
}

// splice returns the text of a spelling with new operands, if old and now differ in no more than those.
func (p *printer) splice(s *lower.Spelling, old, now ir.Stmt) (string, bool) {
	bound := make([]newOperand, len(s.Kids))
	if !matchOperands(s.Kids, bound, old.Dst, now.Dst, false) || !matchOperands(s.Kids, bound, old.Src, now.Src, false) {
		return "", false
	}
	before, at := len(p.overflows), s.Start
	var text strings.Builder
	for i, kid := range s.Kids {
		if bound[i].value == nil && (kid.Expr.Op == ir.OpConst || isDecayedArray(kid.Expr)) {
			continue
		}
		operand, ok := p.operand(s, kid, bound[i])
		if !ok || kid.Start < at {
			p.overflows = p.overflows[:before]
			return "", false
		}
		if between := p.file.Text(at, kid.Start); strings.HasSuffix(between, operand[:1]) &&
			strings.Contains("+-", operand[:1]) {
			operand = " " + operand
		}
		text.WriteString(p.file.Text(at, kid.Start) + operand)
		at = kid.End
	}
	return text.String() + p.file.Text(at, s.End), true
}

// isDecayedArray reports whether e is `&a[0]`, which C writes as the name of the array or as a string.
func isDecayedArray(e *ir.Expr) bool {
	if e.Op != ir.OpAddr || e.Args[0].Op != ir.OpIndex {
		return false
	}
	args := e.Args[0].Args
	return len(args) == 2 && args[0].Op == ir.OpVar && args[0].Type.Kind == ir.Array && args[1].Equal(ir.IntConst(0))
}

// operand returns what takes the place of one operand of a spelling, and has its type.
func (p *printer) operand(s, kid *lower.Spelling, now newOperand) (string, bool) {
	if now.value == nil || !kid.Whole || isInt(now.value) && kid.Expr.Type != nil && kid.Expr.Type.Kind == ir.Pointer {
		return "", false
	}
	if from, to := kid.Expr.Type, now.value.Type; from != nil && to != nil && from.Kind == ir.Pointer && to.IsInteger() {
		return "", false
	}
	if kid.Expr.Op == ir.OpCall {
		made, ok := p.editedCall(kid, now.value)
		return made.Text, ok
	}
	if kid.Expr.Type.Kind == ir.Pointer && !kid.Expr.Equal(now.value) && !isAssignedTo(s, kid, p.original.Stmt) {
		return p.pointerAs(now.value, kid, kid.Type).Within(loosestFor(s, kid)), true
	}
	inBrackets := now.isSubscript && p.isBracketed(kid)
	if inBrackets && !p.sameValue(kid.Expr, now.value) {
		return p.fitted(now.value, kid, csyntax.Long).Expr.Within(csyntax.PrecAssign), true
	}
	t := p.expr(now.value, kid)
	if s.Expr != nil && now.value.Op == ir.OpVar && !isNamedConstant(now.value.Var) && len(kid.Expr.Args) > 0 &&
		t.Text == "("+p.name(now.value.Var)+")" {
		t.Text = p.name(now.value.Var)
	}
	switch {
	case inBrackets:
		return t.Expr.Within(csyntax.PrecAssign), true
	case t.Number.Promoted() == kid.Number.Promoted():
	case p.sameValue(kid.Expr, now.value) && !isAssignedTo(s, kid, p.original.Stmt):
		t.Expr = retyped(t.Expr, now.value, kid.Number)
		p.uncast = false
	default:
		return "", false
	}
	return t.Expr.Within(loosestFor(s, kid)), true
}

// loosestFor returns how tightly an operand of a spelling must bind. The old one may have bound more tightly.
func loosestFor(s, kid *lower.Spelling) csyntax.Precedence {
	switch {
	case s.Expr == nil || s.Expr == kid.Expr && s.Precedence == csyntax.PrecPostfix,
		s.Expr.Op == ir.OpCall && kid.Start > s.Start+1 && !s.Expr.Callee.Indirect:
		return min(kid.Precedence, csyntax.PrecAssign)
	case s.Precedence == csyntax.PrecUnary && len(s.Kids) == 1 && kid.End == s.End:
		return min(kid.Precedence, csyntax.PrecUnary)
	case s.Precedence <= csyntax.PrecChoice || s.Precedence >= csyntax.PrecUnary || len(s.Kids) != 2:
		return kid.Precedence
	case kid == s.Kids[0] && s.Precedence >= csyntax.PrecSum:
		return s.Precedence
	}
	return min(kid.Precedence, s.Precedence+1)
}

// isBracketed reports whether a spelling is a whole subscript.
func (p *printer) isBracketed(s *lower.Spelling) bool {
	before := strings.TrimRight(p.file.Text(max(s.Start-16, 0), s.Start), " \t")
	return strings.HasSuffix(before, "[")
}

// isAssignedTo reports whether an operand is the target of the statement that s spells.
func isAssignedTo(s, kid *lower.Spelling, old ir.Stmt) bool {
	return s.Expr == nil && kid == s.Kids[0] && kid.Expr == old.Dst
}
