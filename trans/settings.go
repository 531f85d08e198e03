package trans

import (
	"fmt"
	"maps"
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A setting fixes each metavariable of one name, as Options.Set asks.
type setting struct {
	name, text string
	// expr is the text as a pattern over names, which each function binds to its own variables; nil if it is none.
	expr  *ir.Expr
	names []*ir.Var
}

// readSettings checks that each setting suits the metavariables that it names, in some function.
func readSettings(set map[string]string, s *syntax.Strategy, prog *ir.Program) (settings []setting, err error) {
	if len(set) == 0 {
		return nil, nil
	}
	var metas []*ir.Var
	var names []string
	s.Walk(func(s *syntax.Strategy) bool {
		metas = append(metas, s.Metas...)
		if s.Rule != nil {
			for _, c := range s.Rule.Cases {
				metas = append(metas, c.Metas...)
			}
		}
		return true
	})
	for _, meta := range metas {
		names = append(names, meta.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		one := newSetting(name, set[name])
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("cannot set `%s`: no rule here has such a metavariable%s", name, ir.DidYouMean(name, names))
		}
		suits := func(meta *ir.Var) bool {
			return meta.Name == name && slices.ContainsFunc(prog.Funcs, func(fn *ir.Func) bool { return one.value(meta.Meta, fn) != nil })
		}
		if !slices.ContainsFunc(metas, suits) {
			kind := metas[slices.Index(names, name)].Meta
			return nil, fmt.Errorf("cannot set `%s`: its kind is %s, and `%s` is no %[2]s of this program", name, kind, one.text)
		}
		settings = append(settings, one)
	}
	return settings, nil
}

func newSetting(name, source string) setting {
	s := setting{name: name, text: source}
	p := text.NewParser(&ir.Source{Name: name, Text: []byte(source)})
	p.Resolve = func(word text.Token) *ir.Var {
		v := ir.NewVar(word.Text, nil, int32(len(s.names)))
		v.Meta, s.names = ir.MetaVar, append(s.names, v)
		return v
	}
	var e *ir.Expr
	if p.Try(func() { p.Next(); e = p.Expr(); p.SkipLines() }) == nil && p.Tok.Kind == text.TokEOF {
		s.expr = e
	}
	return s
}

// value returns what the setting means in fn to a metavariable of some kind, or nil.
func (s setting) value(kind ir.MetaKind, fn *ir.Func) any {
	switch {
	case kind == ir.MetaNode:
		return lookUp(fn, kind, s.text)
	case kind == ir.MetaOp:
		if op := operatorNamed(s.text); op.IsBinary() {
			return op
		}
	case s.expr != nil:
		env := make([]any, len(s.names))
		for i, v := range s.names {
			env[i] = lookUp(fn, ir.MetaVar, v.Name)
		}
		e := pattern.Typed(s.expr, env)
		if kind == ir.MetaConst {
			e = constant(e)
		}
		if e != nil && pattern.Suits(kind, e) {
			return e
		}
	}
	return nil
}

// preset returns the values that a strategy, a setting or a default, in that order, gives some metavariables.
// It returns nil if one of them cannot take the value that it is given.
func (r *run) preset(fn *ir.Func, metas []*ir.Var, defaults []*ir.Expr, fixed Bindings) []any {
	values := make([]any, len(metas))
	for slot, meta := range metas {
		outer := slices.IndexFunc(fixed.Metas, func(v *ir.Var) bool { return v.Name == meta.Name })
		set := slices.IndexFunc(r.settings, func(s setting) bool { return s.name == meta.Name })
		switch {
		case outer >= 0:
			values[slot] = fixed.Values[outer]
			if e, isExpr := values[slot].(*ir.Expr); fixed.Metas[outer].Meta != meta.Meta && (!isExpr || !pattern.Suits(meta.Meta, e)) {
				return nil
			}
		case set >= 0:
			values[slot] = r.settings[set].value(meta.Meta, fn)
			if values[slot] == nil {
				return nil
			}
		case defaults != nil && defaults[slot] != nil:
			values[slot] = defaults[slot]
		}
	}
	return values
}
