package syntax

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"transcheck/ir"
)

// Fingerprint returns a hash of all that decides where the rule matches and what it does there. Macros count by their
// expansions and metavariables by their slots. Names, layout, `witness` and `choose` do not count, so a copy of a
// rule has the fingerprint of the original, and is sound if that is.
func (r *Rule) Fingerprint() string {
	const kept = 16 // bytes
	var e encoder
	encodeEach(&e, r.Cases, e.ruleCase)
	sum := sha256.Sum256(e.bytes)
	return hex.EncodeToString(sum[:kept])
}

// An encoder writes trees so that different ones give different bytes: each list starts with its length, and each
// optional part with whether it is there.
type encoder struct{ bytes []byte }

func (e *encoder) number(n int) { e.bytes = binary.AppendVarint(e.bytes, int64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	e.bytes = append(e.bytes, s...)
}

// flag writes b, and returns it.
func (e *encoder) flag(b bool) bool {
	if b {
		e.number(1)
	} else {
		e.number(0)
	}
	return b
}

func encodeEach[T any](e *encoder, list []T, encode func(T)) {
	e.number(len(list))
	for _, item := range list {
		encode(item)
	}
}

func (e *encoder) ruleCase(c *Case) {
	encodeEach(e, c.Metas, e.meta)
	encodeEach(e, c.Defaults, e.expr)
	encodeEach(e, c.Actions, e.action)
	e.formula(c.If)
}

func (e *encoder) meta(v *ir.Var) {
	if e.flag(v != nil) {
		e.number(int(v.Meta))
		e.number(int(v.ID))
	}
}

func (e *encoder) typ(t *ir.Type) {
	if e.flag(t != nil) {
		e.number(int(t.Kind))
		e.number(int(t.Bits))
		e.text(t.Name)
		e.expr(t.Extent)
		e.typ(t.Elem)
	}
}

func (e *encoder) expr(x *ir.Expr) {
	if !e.flag(x != nil) {
		return
	}
	e.number(int(x.Op))
	e.bytes = binary.AppendUvarint(e.bytes, x.Bits)
	e.typ(x.Type)
	e.meta(x.Var)
	if e.flag(x.Callee != nil) {
		e.text(x.Callee.Name)
	}
	if e.flag(x.Field != nil) {
		e.text(x.Field.Name)
	}
	encodeEach(e, x.Args, e.expr)
}

func (e *encoder) action(a *Action) {
	e.number(int(a.Kind))
	e.number(int(a.Edge))
	e.meta(a.Node)
	e.meta(a.To)
	encodeEach(e, a.Old, e.stmt)
	encodeEach(e, a.New, e.stmt)
	e.expr(a.OldExpr)
	e.expr(a.NewExpr)
}

func (e *encoder) stmt(s *Stmt) {
	if !e.flag(s != nil) {
		return
	}
	e.number(int(s.Form))
	e.number(int(s.Stmt.Kind))
	e.flag(s.Down)
	e.flag(s.Signed)
	encodeEach(e, []*ir.Var{s.Var, s.Head, s.Of}, e.meta)
	exprs := []*ir.Expr{s.Stmt.Dst, s.Stmt.Src, s.From, s.To, s.Step, s.AlsoFrom, s.AlsoTo}
	if s.Like != nil {
		exprs = append(exprs, s.Like)
	}
	encodeEach(e, exprs, e.expr)
	encodeEach(e, s.Body, e.stmt)
	e.flag(s.Else != nil)
	encodeEach(e, s.Else, e.stmt)
	encodeEach(e, s.Substitutions, func(sub Substitution) {
		e.meta(sub.Var)
		e.expr(sub.With)
	})
}

func (e *encoder) formula(f *Formula) {
	for f != nil && f.Macro != nil {
		f = f.Body
	}
	if !e.flag(f != nil) {
		return
	}
	e.number(int(f.Op))
	e.number(int(f.Edge))
	e.text(f.Name)
	e.meta(f.Var)
	e.stmt(f.Stmt)
	e.typ(f.Type)
	encodeEach(e, f.Terms, e.expr)
	encodeEach(e, f.Args, e.formula)
	if e.flag(f.Dep != nil) {
		encodeEach(e, f.Dep.Levels, e.level)
		e.formula(f.Dep.From)
		e.formula(f.Dep.To)
	}
}

func (e *encoder) level(l DepLevel) {
	e.meta(l.Loop)
	e.meta(l.Sibling)
	e.flag(l.Less)
	e.flag(l.Equal)
	e.flag(l.Greater)
	e.expr(l.Within)
}
