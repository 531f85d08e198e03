package syntax

import (
	"transcheck/ir"
)

// A role is a way in which a rule mentions one of its metavariables.
type role uint8

const (
	inPattern role = 1 << iota
	inCondition
	underNot
	inReplacement
	inChoose
	inWitness
)

// roles returns how c mentions each metavariable, by identity.
func (c *Case) roles() map[*ir.Var]role {
	roles := map[*ir.Var]role{}
	as := func(r role) func(*ir.Var) { return func(v *ir.Var) { roles[v] |= r } }
	for _, a := range c.Actions {
		visitVars(as(inPattern), a.Node)
		visitStmts(as(inPattern), a.Old)
		visitExprs(as(inPattern), a.OldExpr)
		visitVars(as(inReplacement), a.To)
		visitStmts(as(inReplacement), a.New)
		visitExprs(as(inReplacement), a.NewExpr)
		if a.Kind == RemoveEdge || a.Kind == SplitEdge { // the edge must exist, which binds its end
			visitVars(as(inPattern), a.To)
		}
	}
	c.If.eachMeta(false, func(v *ir.Var, negated bool) {
		if negated {
			roles[v] |= underNot
		} else {
			roles[v] |= inCondition
		}
	})
	c.Choose.eachMeta(false, func(v *ir.Var, _ bool) { roles[v] |= inChoose })
	if w := c.Witness; w != nil {
		visitExprs(as(inWitness), w.State)
		visitVars(as(inWitness), w.Unaliased)
		visitVars(as(inWitness), w.SameExcept...)
	}
	return roles
}

// checkBindings reports the first metavariable of c to which nothing gives a value. The names in fixed get
// theirs from a `match` strategy.
func (c *Case) checkBindings(fixed map[string]bool) error {
	roles := c.roles()
	for slot, v := range c.Metas {
		fail := func(format string) *ir.Error { return c.Source.Errorf(v.Pos, format, v.Name, v.Meta) }
		switch r := roles[v]; {
		case r == 0 && c.Reused: // only the original's `choose` used it
		case r == 0:
			return fail("`%s: %s` is declared and never used")
		case r&(inPattern|inCondition) != 0 || c.Defaults[slot] != nil || fixed[v.Name]:
		case r&inReplacement != 0 && v.Meta == ir.MetaVar:
			return fail("nothing binds `%[1]s`, which a replacement uses; for a new variable, add `fresh(%[1]s)`" +
				" to the condition")
		case r&inReplacement != 0 && v.Meta == ir.MetaConst:
			return fail("nothing binds `%[1]s`, which a replacement uses; compute it with `%[1]s is …`, or give it"+
				" a default: `%[1]s: const = 1`").MendedBy(ir.OptionSet, "")
		case r&inReplacement != 0:
			return fail("nothing binds `%[1]s`, which a replacement uses; name it in a pattern or in the condition")
		case r&underNot != 0:
			return fail("`%[1]s` occurs only under `not`, so any %[2]s that fails the test would do;" +
				" did you mean `not exists %[1]s: %[2]s. …`?")
		case r&inChoose != 0:
			return fail("`%[1]s` occurs only in `choose`, which binds nothing; did you mean `exists %[1]s: %[2]s. …`?")
		default:
			return fail("`%[1]s` occurs only in the witness, which binds nothing")
		}
	}
	return nil
}

// fixedNames records, for each rule, the metavariables that some `match` strategy fixes for it.
type fixedNames map[*Rule]map[string]bool

// add records what a `match` strategy fixes, and checks that each rule under it agrees on the kinds.
func (names fixedNames) add(match *Strategy) error {
	for _, r := range match.Rules() {
		if names[r] == nil {
			names[r] = map[string]bool{}
		}
		for _, v := range match.Metas {
			names[r][v.Name] = true
			for _, c := range r.Cases {
				if own := findVar(c.Metas, v.Name); own != nil && own.Meta != v.Meta {
					return match.Source.Errorf(v.Pos, "`%s` is %s here, but %s in rule `%s`",
						v.Name, aKind(v.Meta), aKind(own.Meta), r.Name)
				}
			}
		}
	}
	return nil
}

func findVar(vars []*ir.Var, name string) *ir.Var {
	for _, v := range vars {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// aKind returns a kind's name after its article.
func aKind(k ir.MetaKind) string {
	switch k {
	case ir.MetaAny:
		return "a wildcard"
	case ir.MetaExpr, ir.MetaOp:
		return "an " + k.String()
	}
	return "a " + k.String()
}
