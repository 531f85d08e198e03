package ir

import "cmp"

// A graph needs a name for each variable and function, where a text in another language may have one name for two
// of them, or none. Messages should speak as the text does.

// ShownName returns what messages call v.
func (v *Var) ShownName() string { return cmp.Or(v.Shown, v.Name) }

// ShownName returns what messages call the function.
func (s *Signature) ShownName() string { return cmp.Or(s.Shown, s.Name) }

// Shown returns e as [Expr.String] does, but with the names for messages.
func (e *Expr) Shown() string { return e.withShownNames().String() }

func (e *Expr) withShownNames() *Expr {
	switch {
	case e.Op == OpVar && e.Var.Shown != "":
		return NewVar(e.Var.Shown, e.Type, -1).Ref
	case e.Callee != nil && e.Callee.Shown != "":
		made := *e.MapArgs((*Expr).withShownNames)
		made.Callee = &Signature{Name: e.Callee.Shown}
		return &made
	}
	return e.MapArgs((*Expr).withShownNames)
}
