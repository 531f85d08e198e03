package rewrite

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest/restate"
)

// This file recognises new nodes as old ones with variables replaced, as unrolling replaces i by i + 1, and makes the
// same replacement in the old text. That reaches even the arguments of macros and code without a model.

// A substitution maps variables to the expressions that replace them.
type substitution map[*ir.Var]*ir.Expr

func simplify(e *ir.Expr) *ir.Expr { return bounds.Facts{}.Simplify(e) }

// isInt reports whether e is a mathematical integer. A call may have no type.
func isInt(e *ir.Expr) bool { return e.Type != nil && e.Type.Kind == ir.Int }

// difference returns x - y, simplified.
func difference(x, y *ir.Expr) *ir.Expr { return simplify(ir.Binary(ir.OpSub, x, y)) }

// turnsInto reports whether the substitution turns old into now, up to the simplification of sums.
func (values substitution) turnsInto(old, now *ir.Expr) bool {
	switch {
	case old == nil || now == nil:
		return old == now
	case values[old.Var] != nil && values[old.Var].Equal(now):
		return true
	case values[old.Var] == nil && old.SameHead(now) && slices.EqualFunc(old.Args, now.Args, values.turnsInto):
		return true
	}
	if !isInt(old) || !isInt(now) {
		return restate.Substitute(old, values).Equal(now)
	}
	return difference(bounds.Substitute(old, values), now).Equal(ir.IntConst(0)) ||
		difference(restate.Substitute(old, values), now).Equal(ir.IntConst(0))
}

// maxGuesses bounds the substitutions that are tried where sums have been simplified.
const maxGuesses = 8

// unify returns the substitution that turns olds into nodes, or nil if there is none or it is ambiguous. Only one
// that keeps the computed values counts: it gives an index the value that it has in some iteration, or replaces a
// variable by another or by a constant.
func (f *function) unify(olds, nodes []*ir.Node) substitution {
	guesses := []substitution{{}}
	var guess func(old, now *ir.Expr)
	guess = func(old, now *ir.Expr) {
		if old == nil || now == nil || old.Equal(now) {
			return
		}
		if v, value := replacedIn(old, now); v != nil && guesses[0][v] == nil && (v.Ref == old || f.indices[v]) {
			guesses[0][v] = value
		}
		old.Walk(func(e *ir.Expr) {
			if isInt(e) && isInt(old) && isInt(now) && len(guesses) < maxGuesses {
				if v, value := replacedIn(e, difference(now, ir.Binary(ir.OpSub, old, e))); f.indices[v] {
					guesses = append(guesses, substitution{v: value})
				}
			}
		})
		for i := 0; old.SameHead(now) && i < len(old.Args); i++ {
			guess(old.Args[i], now.Args[i])
		}
	}
	for i, old := range olds {
		guess(old.Dst, nodes[i].Dst)
		guess(old.Src, nodes[i].Src)
	}
	guesses = slices.DeleteFunc(guesses, func(values substitution) bool {
		return len(values) == 0 || !f.keepsValues(values, nodes) ||
			!slices.EqualFunc(olds, nodes, func(old, n *ir.Node) bool {
				return old.Kind == n.Kind && values.turnsInto(old.Dst, n.Dst) && values.turnsInto(old.Src, n.Src)
			})
	})
	// In `i + j + 1`, either index may have been replaced.
	if len(guesses) == 0 || slices.ContainsFunc(guesses, func(other substitution) bool {
		return !slices.Equal(slices.SortedFunc(maps.Keys(other), byID), slices.SortedFunc(maps.Keys(guesses[0]), byID))
	}) {
		return nil
	}
	return guesses[0]
}

// replacedIn returns the variable that old is, converts or follows, and the value of it with which old is now; or nils.
func replacedIn(old, now *ir.Expr) (*ir.Var, *ir.Expr) {
	isElement := now.Op == ir.OpIndex && len(now.Args) == 2 && isInt(now.Args[1])
	switch {
	case old.Op == ir.OpVar && old.Type.Wraps() && isInt(now):
		return old.Var, ir.Convert(old.Type, now)
	case old.Op == ir.OpVar && old.Type.IsScalar() && !isNamedConstant(old.Var):
		return old.Var, now
	case old.Op == ir.OpConvert && isInt(old) && old.Args[0].Op == ir.OpVar && old.Args[0].Type.Wraps() && !old.SameHead(now) && isInt(now):
		return old.Args[0].Var, ir.Convert(old.Args[0].Type, now)
	case old.Op == ir.OpDeref && isElement:
		return old.Args[0].Var, ir.Address(now)
	case old.Op == ir.OpIndex && isElement && old.Args[0].Type.Kind == ir.Pointer && isInt(old.Args[1]):
		return old.Args[0].Var, ir.Address(ir.Index(now.Args[0], difference(now.Args[1], old.Args[1])))
	}
	return nil, nil
}

func byID(a, b *ir.Var) int { return int(a.ID - b.ID) }

func (f *function) keepsValues(values substitution, nodes []*ir.Node) bool {
	present := variables(nodes...)
	for v, value := range values {
		if !f.indices[v] && len(value.Args) > 0 && !f.isCell(value) || value.Any(func(e *ir.Expr) bool {
			return e.Var != nil && (values[e.Var] != nil && !f.indices[e.Var] || !slices.Contains(present, e.Var))
		}) {
			return false
		}
	}
	return true
}

// substitutable reports whether replacing words in a span is right: no macro hides a variable, and none is captured.
func (f *function) substitutable(span tree.Span, values substitution) bool {
	for v, value := range values {
		name := f.inC(v).Name
		if name == "" || !span.Whole || f.file.Hides(span, name) || !f.inScopeAt(v, span.Start) ||
			f.declaresName(span, v) || f.isUnderSizeof(span, v) && v.Type.Kind != ir.Pointer ||
			value.Any(func(e *ir.Expr) bool { return e.Var != nil && f.declaresName(span, e.Var) }) {
			return false
		}
	}
	return true
}

// isUnderSizeof reports whether a span asks for the size of v, or of something that names it.
func (f *function) isUnderSizeof(span tree.Span, v *ir.Var) bool {
	return slices.ContainsFunc(f.inC(v).Objects, func(o *tree.Object) bool {
		return slices.ContainsFunc(o.Sizes, func(e *tree.Expr) bool { return span.Holds(e.Start) })
	})
}

// declaresName reports whether a span declares something with v's name.
func (f *function) declaresName(span tree.Span, v *ir.Var) bool {
	return slices.ContainsFunc(f.named[f.inC(v).Name], func(o *tree.Object) bool { return span.Holds(o.Scope.Start) })
}

// widenable reports whether a statement's text means the same if the index v is a `long`.
func widenable(s ir.Stmt, v *ir.Var) bool {
	if s.Kind == ir.Call || s.Kind == ir.Write {
		return !mentions(s, v)
	}
	return !s.Any(func(e *ir.Expr) bool {
		wraps := e.Type != nil && e.Type.Wraps() || slices.ContainsFunc(e.Args, madeUnsigned)
		return wraps && e.Op != ir.OpIndex && e.Mentions(v)
	})
}

// madeUnsigned reports whether e may be a negative operand that C converted to match an unsigned one, as in `-1 < i`.
func madeUnsigned(e *ir.Expr) bool {
	if e.Type.Kind != ir.Int {
		return false
	}
	if e.Op == ir.OpConvert {
		from := e.Args[0]
		return from.Type.IsUnsigned() && (from.Op == ir.OpConvert || from.Op == ir.OpConst)
	}
	return e.Op == ir.OpConst && e.Int() > math.MaxInt32
}

// replacements returns the text of each value, by the name of its variable and in that variable's old type.
func (p *printer) replacements(values substitution, olds ...*ir.Node) map[string]string {
	texts := map[string]string{}
	for _, v := range variables(olds...) {
		value, number := values[v], p.function.number(v)
		keepsType := slices.ContainsFunc(olds, func(old *ir.Node) bool {
			return !widenable(old.Stmt, v) || narrowsIfWide(old.Stmt, v)
		})
		if value == nil && p.wide[v] && keepsType {
			value = v.Ref
		}
		if value == nil {
			continue
		}
		var t csyntax.Expr
		if v.Type.Kind == ir.Pointer {
			t = p.pointerAs(value, nil, p.typeOfVariable(v))
		} else {
			t = p.fitted(value, nil, number).Expr
		}
		subscript := t
		if t.Number.Promoted() != number.Promoted() && (keepsType || t.Number != csyntax.Long) {
			t = retyped(t, value, number)
		}
		texts[p.name(v)] = t.Within(csyntax.PrecPostfix)
		if value == v.Ref { // a cast of an integer needs no parentheses
			texts[p.name(v)] = t.Text
		}
		if subscript.Number != csyntax.Long {
			subscript = t
		}
		texts["["+p.name(v)+"]"] = subscript.Text
	}
	return texts
}

// retyped returns the text of e in another type.
func retyped(t csyntax.Expr, e *ir.Expr, to csyntax.Number) csyntax.Expr {
	suffix := map[csyntax.Number]string{csyntax.UInt: "u", csyntax.Long: "L", csyntax.ULong: "ul"}[to]
	if e.Op == ir.OpConst && t.Text == strconv.FormatUint(e.Bits, 10) && suffix != "" && t.Number == csyntax.Int {
		return csyntax.Primary(t.Text+suffix, to)
	}
	return t.To(to)
}

// noLabel, as the text for a label, deletes it with its colon.
const noLabel = ":"

// substituted returns the text from start up to end with some words replaced. A key in brackets is for a word that
// is a whole subscript, and one with a colon for a label.
func (f *function) substituted(start, end int, texts map[string]string) string {
	tokens := f.codeIn(start, end)
	word := func(i int) string { return f.tokenText(tokens, i) }
	var made strings.Builder
	for i, token := range tokens {
		key := word(i)
		switch before, after := word(i-1), word(i+1); {
		case token.Kind != csyntax.Word || f.followsSelector(tokens, i):
			continue
		case before == "goto" || after == ":" && texts[key+":"] != "" && before != "?":
			key += ":"
		case before == "[" && after == "]":
			key = "[" + key + "]"
		}
		if text, ok := texts[key]; ok {
			made.WriteString(f.file.Text(start, token.Start))
			start = token.End
			if text != noLabel {
				made.WriteString(text)
			} else if word(i+1) == ":" {
				start = end - len(bytes.TrimLeft(f.text[tokens[i+1].End:end], " \t\r\n"))
			}
		}
	}
	return made.String() + f.file.Text(start, end)
}
